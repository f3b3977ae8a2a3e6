package mesh

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	"github.com/nats-io/nats.go"
)

// A stream's message is a kind, a sequence number and a payload. The next is
// sent when this one has been taken, so a slow reader slows its writer. One that
// is not answered is sent again, since NATS drops what is under way in an outage.
const (
	kindData = iota
	// kindEnd carries the text of the error that ended the sender's reading, if one did.
	kindEnd

	headerSize  = 9
	payloadSize = 64 << 10
	resendAfter = 3 * time.Second
	pingEvery   = 2 * time.Second
	// pingSuffix names a second subject, which answers while a write blocks the first.
	pingSuffix = ".ping"
)

var errBroken = errors.New("the connection to another node of the fleet broke")

// stream joins a local connection to one on another node.
type stream struct {
	conn  *nats.Conn
	local net.Conn
	inbox string
	// life ends with io.EOF when the stream ends in order.
	life context.Context
	end  context.CancelCauseFunc
	// received is the last sequence number that was taken.
	received uint64
}

// newStream takes over local, also when it fails.
func (m *Mesh) newStream(local net.Conn) (*stream, error) {
	s := &stream{conn: m.conn, local: local, inbox: m.conn.NewInbox()}
	s.life, s.end = context.WithCancelCause(m.life)
	context.AfterFunc(s.life, func() { _ = local.Close() })
	for subject, hear := range map[string]nats.MsgHandler{
		s.inbox:              s.receive,
		s.inbox + pingSuffix: func(ping *nats.Msg) { _ = ping.Respond(nil) },
	} {
		subscription, err := m.conn.Subscribe(subject, hear)
		if err != nil {
			s.end(err)
			return nil, err
		}
		context.AfterFunc(s.life, func() { _ = subscription.Unsubscribe() })
	}
	return s, nil
}

func (s *stream) start(peer string) {
	go s.pump(peer)
	go s.watch(peer)
}

func (s *stream) receive(m *nats.Msg) {
	if len(m.Data) < headerSize {
		return
	}
	kind, sequence, payload := m.Data[0], binary.BigEndian.Uint64(m.Data[1:]), m.Data[headerSize:]
	if sequence > s.received && kind == kindData {
		s.received = sequence
		_, _ = s.local.Write(payload) // A local end that is closed ends the pump.
	}
	_ = m.Respond(nil)
	switch {
	case kind != kindEnd:
	case len(payload) > 0:
		s.end(errors.New(string(payload)))
	default:
		s.end(io.EOF)
	}
}

func (s *stream) pump(peer string) {
	message := make([]byte, headerSize+payloadSize)
	var sequence uint64
	send := func(kind byte, size int) bool {
		sequence++
		message[0] = kind
		binary.BigEndian.PutUint64(message[1:], sequence)
		return s.deliver(peer, message[:headerSize+size])
	}
	for {
		n, err := s.local.Read(message[headerSize:])
		if n > 0 && !send(kindData, n) {
			return
		}
		if errors.Is(err, io.EOF) {
			send(kindEnd, 0)
		} else if err != nil {
			send(kindEnd, copy(message[headerSize:], err.Error()))
		}
		if err != nil {
			s.end(err)
			return
		}
	}
}

// deliver reports whether the other end took a message before the stream ended.
func (s *stream) deliver(peer string, message []byte) bool {
	for s.life.Err() == nil {
		if s.ask(peer, message) == nil {
			return true
		}
		s.pause(250 * time.Millisecond)
	}
	return false
}

// watch ends the stream when the other end has been silent for too long, or when
// nobody listens for it twice in a row, which is how a node that has died looks.
func (s *stream) watch(peer string) {
	heard, unheard := time.Now(), 0
	for s.pause(pingEvery); s.life.Err() == nil; s.pause(pingEvery) {
		switch err := s.ask(peer+pingSuffix, nil); {
		case err == nil:
			heard, unheard = time.Now(), 0
		case errors.Is(err, nats.ErrNoResponders):
			unheard++
		}
		if unheard >= 2 || time.Since(heard) > patience {
			s.end(errBroken)
		}
	}
}

func (s *stream) ask(subject string, message []byte) error {
	ctx, cancel := context.WithTimeout(s.life, resendAfter)
	defer cancel()
	_, err := s.conn.RequestWithContext(ctx, subject, message)
	return err
}

func (s *stream) pause(d time.Duration) {
	select {
	case <-s.life.Done():
	case <-time.After(d):
	}
}

// dialled is the caller's end of a stream.
type dialled struct {
	net.Conn
	stream *stream
}

func (d dialled) Read(p []byte) (int, error) {
	n, err := d.Conn.Read(p)
	if errors.Is(err, io.EOF) {
		err = context.Cause(d.stream.life)
	}
	return n, err
}
