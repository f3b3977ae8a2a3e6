package card

import "net/http"

// Exchange is one request and what came back. A card lists exchanges in the
// order the page sent them; each hop of a redirect is its own exchange.
type Exchange struct {
	Kind    Kind    `json:"kind"`
	Start   Moment  `json:"start"`
	Request Request `json:"request"`
	// Response is nil when no answer had begun by the end.
	Response *Response `json:"response,omitempty"`
	// Messages are a WebSocket's, in both directions.
	Messages []Message `json:"messages,omitempty"`
	Ending   Ending    `json:"ending"`
	// End is when the exchange ended; it is zero for EndOpen.
	End Moment `json:"end,omitzero"`
	// Error is why an exchange failed.
	Error string `json:"error,omitempty"`
	// CausedBy is the method and URL of the page's request for which the app's
	// server made this call, where that is known.
	CausedBy string `json:"caused_by,omitempty"`
	// Minted lists the parts of the request and of the client's messages that
	// the page made from its clock or from random numbers.
	Minted []string `json:"minted,omitempty"`
}

// Moment places an event in the capture.
type Moment struct {
	MS float64 `json:"ms"`
	// Step is the last step that had begun. It is NoStep where that is not
	// known, as in an import.
	Step int `json:"step"`
}

// NoStep marks a moment that is not tied to the journey.
const NoStep = -1

// Kind is what the page wanted a request for.
type Kind string

// The kinds of request.
const (
	KindDocument    Kind = "document"
	KindScript      Kind = "script"
	KindStylesheet  Kind = "stylesheet"
	KindImage       Kind = "image"
	KindFont        Kind = "font"
	KindMedia       Kind = "media"
	KindFetch       Kind = "fetch"
	KindXHR         Kind = "xhr"
	KindEventSource Kind = "eventsource"
	KindWebSocket   Kind = "websocket"
	KindPreflight   Kind = "preflight"
	KindBeacon      Kind = "beacon"
	// KindSourceMap was fetched by the capture, not by the page.
	KindSourceMap Kind = "sourcemap"
	KindOther     Kind = "other"
)

// IsCode reports whether the kind is a document, a script or a style sheet.
func (k Kind) IsCode() bool { return k == KindDocument || k == KindScript || k == KindStylesheet }

// Ending is how an exchange ended.
type Ending string

// The ends of an exchange.
const (
	EndComplete Ending = "complete"
	// EndOpen was still going when the capture stopped or the page gave up on
	// it. A replay delivers what had arrived and leaves it open.
	EndOpen Ending = "open"
	// EndFailed lost its connection, before or during the answer.
	EndFailed Ending = "failed"
)

// Request is what the page sent. A WebSocket's URL begins with ws or wss.
type Request struct {
	Method string      `json:"method"`
	URL    string      `json:"url"`
	Header http.Header `json:"headers,omitempty"`
	Body   *Blob       `json:"body,omitempty"`
}

// Response is what the server sent. The body is decoded, so Header holds no
// Content-Encoding.
type Response struct {
	At     Moment      `json:"at"`
	Status int         `json:"status"`
	Header http.Header `json:"headers,omitempty"`
	// Body is nil when it is empty or missing.
	Body *Blob `json:"body,omitempty"`
	// BodyMissing is set when the server sent a body that was not kept.
	BodyMissing bool `json:"body_missing,omitempty"`
	// Chunks cut a streamed Body into the parts that arrived; their sizes add
	// up to its size. Without them the body arrives whole at the exchange's End.
	Chunks []Chunk `json:"chunks,omitempty"`
	// Encoded is set when the server compressed the body.
	Encoded *Encoded `json:"encoded,omitempty"`
}

// Encoded holds the headers of a compressed answer, which a page can read.
type Encoded struct {
	// Coding is the Content-Encoding.
	Coding string `json:"coding"`
	// Size is the Content-Length, or 0 when there was none.
	Size int64 `json:"size,omitempty"`
}

// Chunk is one part of a streamed body.
type Chunk struct {
	At   Moment `json:"at"`
	Size int64  `json:"size"`
}

// Message is one WebSocket message. It has Text, Binary or Close.
type Message struct {
	At         Moment `json:"at"`
	FromClient bool   `json:"from_client,omitempty"`
	Text       string `json:"text,omitempty"`
	Binary     *Blob  `json:"binary,omitempty"`
	// Close is a close frame's status code; Text is then its reason.
	Close int `json:"close,omitempty"`
}

// Remap answers requests that fit a pattern with one recorded exchange. It is
// a person's or an agent's statement that two requests mean the same.
type Remap struct {
	Pattern string `json:"pattern"`
	// Exchange is an index into the card's exchanges.
	Exchange int `json:"exchange"`
	// To names the exchange by a pattern, in place of Exchange. A card holds only the index.
	To string `json:"to,omitempty"`
}
