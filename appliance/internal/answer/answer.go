package answer

import (
	"io"
	"net/http"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Request is what the page asked for.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
	Kind   card.Kind
	// At is the page time and the step in which it was sent.
	At card.Moment
}

// Answer is the plan for one request.
type Answer struct {
	From evidence.Answerer
	// Exchange is the index of the recorded exchange that answers, if one does.
	Exchange *int
	// Miss explains From == FromMiss.
	Miss *evidence.Miss
	// Quiet keeps the request out of the evidence: it is a dev server's own.
	Quiet bool

	// Status is 0 when no answer ever begins.
	Status int
	Header http.Header
	// Encoded is set when the page may read that the body came compressed. Parts are never so.
	Encoded *card.Encoded
	// Parts are delivered in order. The status and headers go with the first.
	// An answer without parts leaves the request waiting for ever.
	Parts []Part
	// Delivered, when not nil, is called once the first part has been sent.
	Delivered func()
	// Socket is set when the request is a WebSocket that gets accepted; Parts
	// then holds the handshake alone.
	Socket Socket
}

// Timing says when something is due.
type Timing struct {
	// DelayMS is page time since the request was sent; for a socket message,
	// since the event that called it up.
	DelayMS float64
	// HeldMS is the part of that delay for which the capture may have held it back, while the page was busy.
	HeldMS float64
	// Recorded is its place in the capture, which orders it among other
	// answers and steps. It is nil for what has no place there: an exchange
	// used once more, a file that is new in the app, a delayed overlay, a miss.
	Recorded *card.Moment
}

// Part is one piece of an answer.
type Part struct {
	Timing
	Size int64
	// Open yields the part's Size bytes. It is nil when Size is 0.
	Open func() (io.ReadCloser, error)
	// Ending is what follows the bytes: EndOpen for more or for nothing,
	// EndComplete for the end of the answer, EndFailed for a dropped connection.
	Ending card.Ending
}

// Socket is the server's side of one WebSocket.
type Socket interface {
	// Opened returns what the server says before the client has said anything.
	Opened() []Message
	// Heard returns what the server says after this message from the client,
	// or the miss when the capture has no such message.
	Heard(data []byte, binary bool) ([]Message, *evidence.Miss)
}

// Message is something that the server sends on a socket.
type Message struct {
	Timing
	Data   []byte
	Binary bool
	// Close is a close frame's status code, with Data as its reason. Code 1006
	// drops the connection.
	Close int

	respell func() []byte
}

// Payload is what to send: Data, with the values that the page has minted since
// the message was planned.
func (m Message) Payload() []byte {
	if m.respell == nil {
		return m.Data
	}
	return m.respell()
}
