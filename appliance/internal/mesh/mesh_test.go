package mesh

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"testing"
	"testing/iotest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pair returns two nodes on one NATS server.
func pair(t *testing.T) (a, b *Mesh) {
	t.Parallel()
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true})
	check(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	join := func(id string) *Mesh {
		conn, err := nats.Connect("", nats.InProcessServer(s), nats.ReconnectWait(time.Millisecond), nats.ReconnectJitter(0, 0), nats.ReconnectBufSize(-1))
		check(t, err)
		t.Cleanup(conn.Close)
		m, err := Join(t.Context(), conn, Member{ID: id})
		check(t, err)
		return m
	}
	return join("a"), join("b")
}

// connect returns the dialled end, and the end that the offering node holds.
func connect(t *testing.T, from, to *Mesh) (near, far net.Conn) {
	far, offered := net.Pipe()
	_, err := to.Offer("pipe", func(context.Context, string) (net.Conn, error) { return offered, nil })
	check(t, err)
	near, err = from.Dial(t.Context(), "pipe", "")
	check(t, err)
	return near, far
}

func TestBytesArriveWholeAndInOrderAcrossAReconnect(t *testing.T) {
	a, b := pair(t)
	near, far := connect(t, a, b)
	sent := make([]byte, 3<<20)
	_, _ = rand.Read(sent)
	go func() { _, _ = near.Write(sent) }()
	go func() {
		_, _ = io.CopyN(far, far, int64(len(sent)))
		_ = far.Close()
	}()
	first := make([]byte, 1<<20)
	_, err := io.ReadFull(near, first)
	check(t, err)
	check(t, a.conn.ForceReconnect())
	rest, err := io.ReadAll(near)
	if err != nil || !bytes.Equal(append(first, rest...), sent) {
		t.Errorf("%d of %d bytes came back, then %v", len(first)+len(rest), len(sent), err)
	}
}

func TestClosingReachesTheOtherEnd(t *testing.T) {
	a, b := pair(t)
	near, far := connect(t, a, b)
	check(t, near.Close())
	if _, err := far.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestADeadNodeIsNoEndOfFile(t *testing.T) {
	a, b := pair(t)
	near, _ := connect(t, a, b)
	b.conn.Close()
	if _, err := io.ReadAll(near); !errors.Is(err, errBroken) {
		t.Errorf("got %v", err)
	}
}

type failing struct{ net.Conn }

func (failing) Read(p []byte) (int, error) {
	return iotest.ErrReader(errors.New("the tunnel fell")).Read(p)
}

func TestErrorsCrossOver(t *testing.T) {
	a, b := pair(t)
	withdraw, err := b.Offer("any text *.>", func(_ context.Context, argument string) (net.Conn, error) {
		if conn, _ := net.Pipe(); argument == "" {
			return failing{conn}, nil
		}
		return nil, errors.New("no " + argument)
	})
	check(t, err)
	if _, err := a.Dial(t.Context(), "any text *.>", "entry"); !errors.As(err, new(*RefusedError)) || err.Error() != "no entry" {
		t.Errorf("a refusal: %v", err)
	}
	conn, err := a.Dial(t.Context(), "any text *.>", "")
	check(t, err)
	if _, err := io.ReadAll(conn); err == nil || err.Error() != "the tunnel fell" {
		t.Errorf("a failed read: %v", err)
	}
	withdraw()
	check(t, b.conn.Flush())
	if _, err := a.Dial(t.Context(), "any text *.>", ""); !errors.Is(err, ErrNotOffered) {
		t.Errorf("a withdrawn offer: %v", err)
	}
}
