package intercept

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Held is a request that waits to be answered, a part at a time. Its Send
// methods only queue their work, which Serve carries out in order.
type Held struct {
	Call
	Body []byte

	mu     sync.Mutex
	queue  []func() (done bool)
	queued chan struct{}
	// socket is set once a WebSocket has been accepted.
	socket *websocket.Conn
	// encoder is set for an answer that is sent compressed.
	encoder contentcoding.Writer
	life    context.Context
	end     context.CancelFunc
}

// Hold reads the request's body. The caller must then call Serve.
func Hold(call Call) *Held {
	body, err := call.memory.readAll(call.Request.Body, call.Request.ContentLength)
	if err != nil {
		call.Drop()
	}
	h := &Held{Call: call, Body: body, queued: make(chan struct{}, 1)}
	h.life, h.end = context.WithCancel(call.Request.Context())
	return h
}

// Gone reports whether the request is over, for either side.
func (h *Held) Gone() bool { return h.life.Err() != nil }

// Serve returns when the answer has ended or the browser has given up.
func (h *Held) Serve() {
	defer h.end()
	defer func() {
		if h.socket != nil {
			_ = h.socket.CloseNow()
		}
	}()
	for {
		select {
		case <-h.life.Done():
			// Returning would tell a browser that still listens that the answer is whole.
			h.Drop()
		case <-h.queued:
		}
		h.mu.Lock()
		queue := h.queue
		h.queue = nil
		h.mu.Unlock()
		for _, work := range queue {
			if work() {
				return
			}
		}
	}
}

func (h *Held) enqueue(work func() bool) {
	h.mu.Lock()
	h.queue = append(h.queue, work)
	h.mu.Unlock()
	select {
	case h.queued <- struct{}{}:
	default:
	}
}

// Head is the start of an answer.
type Head struct {
	Status int
	Header http.Header
	// Encoded, when not nil, has the body compressed again, so that the page reads the server's headers.
	Encoded *card.Encoded
}

// Send delivers a part, after head if that is not nil. The part's bytes also go
// to tap, and failed is told when they cannot be read.
func (h *Held) Send(head *Head, part answer.Part, tap io.Writer, failed func(error)) {
	h.enqueue(func() bool {
		if head != nil {
			maps.Copy(h.Writer.Header(), head.Header)
			h.encoder = encodeAs(head.Encoded, h.Call)
			h.Writer.WriteHeader(head.Status)
		}
		var out io.Writer = h.Writer
		if h.encoder != nil {
			out = h.encoder
		}
		if part.Open != nil {
			body, err := part.Open()
			if err != nil {
				failed(err)
				h.Drop()
			}
			defer body.Close()
			source := sourceReader{Reader: body}
			if _, _ = io.Copy(out, io.TeeReader(&source, tap)); source.err != nil {
				failed(source.err)
				h.Drop()
			}
		}
		// A write fails when the browser has left, or wants no body.
		if h.encoder != nil && part.Ending == card.EndComplete {
			_ = h.encoder.Close()
		} else if h.encoder != nil && part.Open != nil {
			_ = h.encoder.Flush()
		}
		switch part.Ending {
		case card.EndComplete:
			return true
		case card.EndFailed:
			h.Drop()
		case card.EndOpen:
		}
		return http.NewResponseController(h.Writer).Flush() != nil
	})
}

// sourceReader keeps a body's own error apart from that of a browser that has left.
type sourceReader struct {
	io.Reader
	err error
}

func (r *sourceReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// AcceptSocket completes a WebSocket handshake, and then calls heard with each
// message from the page.
func (h *Held) AcceptSocket(header http.Header, heard func(data []byte, binary bool)) {
	h.enqueue(func() bool {
		socket, err := acceptSocket(h.Call, header)
		if err != nil {
			return true
		}
		h.socket = socket
		go func() {
			defer h.end()
			for {
				kind, message, err := socket.Reader(h.life)
				if err != nil {
					return
				}
				data, err := h.memory.readAll(message, -1)
				if err != nil || h.memory.spend(messageCost) != nil {
					return
				}
				heard(data, kind == websocket.MessageBinary)
			}
		}()
		return false
	})
}

// SendMessage delivers one message of an accepted WebSocket.
func (h *Held) SendMessage(m answer.Message) {
	h.enqueue(func() bool {
		if m.Close != 0 {
			closeSocket(h.socket, m.Close, string(m.Data))
			return true
		}
		kind := websocket.MessageText
		if m.Binary {
			kind = websocket.MessageBinary
		}
		return h.socket.Write(h.life, kind, m.Payload()) != nil
	})
}
