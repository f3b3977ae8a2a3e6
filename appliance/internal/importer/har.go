package importer

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// The types of HAR 1.2, with the extensions (_name) that tools agree on.

type harEntry struct {
	Started      string           `json:"startedDateTime"`
	Time         number           `json:"time"`
	Request      harRequest       `json:"request"`
	Response     harResponse      `json:"response"`
	Cache        struct{}         `json:"cache"`
	Timings      harTimings       `json:"timings"`
	ResourceType text             `json:"_resourceType,omitempty"`
	Messages     []harMessage     `json:"_webSocketMessages,omitempty"`
	Events       []harServerEvent `json:"_eventSourceMessages,omitempty"`
	Own          *harOwn          `json:"_reprobox,omitempty"`
}

// harOwn is what HAR has no field for.
type harOwn struct {
	Kind        card.Kind    `json:"kind"`
	Ending      card.Ending  `json:"ending"`
	BodyMissing bool         `json:"body_missing,omitempty"`
	Chunks      []card.Chunk `json:"chunks,omitempty"`
	Minted      []string     `json:"minted,omitempty"`
}

type harRequest struct {
	Method      string       `json:"method"`
	URL         string       `json:"url"`
	HTTPVersion text         `json:"httpVersion"`
	Cookies     []jsonCookie `json:"cookies"`
	Headers     []harPair    `json:"headers"`
	QueryString []harPair    `json:"queryString"`
	PostData    *harContent  `json:"postData,omitempty"`
	HeadersSize number       `json:"headersSize"`
	BodySize    number       `json:"bodySize"`
}

type harResponse struct {
	Status           number       `json:"status"`
	StatusText       text         `json:"statusText"`
	HTTPVersion      text         `json:"httpVersion"`
	Cookies          []jsonCookie `json:"cookies"`
	Headers          []harPair    `json:"headers"`
	Content          harContent   `json:"content"`
	RedirectURL      string       `json:"redirectURL"`
	HeadersSize      number       `json:"headersSize"`
	BodySize         number       `json:"bodySize"`
	Error            text         `json:"_error,omitempty"`
	FailureText      text         `json:"_failureText,omitempty"`
	ViaServiceWorker bool         `json:"_fetchedViaServiceWorker,omitempty"`
}

// harContent is an answer's content or a request's postData.
type harContent struct {
	Size     *number   `json:"size,omitempty"`
	MimeType string    `json:"mimeType"`
	Text     *string   `json:"text,omitempty"`
	Encoding string    `json:"encoding,omitempty"`
	Params   []harPair `json:"params,omitempty"`
	File     string    `json:"_file,omitempty"`
	// SHA1 names the side file in a Playwright trace.
	SHA1 string `json:"_sha1,omitempty"`
}

type harPair struct {
	Name        text `json:"name"`
	Value       text `json:"value"`
	FileName    text `json:"fileName,omitempty"`
	ContentType text `json:"contentType,omitempty"`
}

type harTimings struct {
	Send    number `json:"send"`
	Wait    number `json:"wait"`
	Receive number `json:"receive"`
}

type harMessage struct {
	Type   string `json:"type"`
	Time   number `json:"time"`
	Opcode number `json:"opcode"`
	Data   string `json:"data"`
}

// The opcodes of WebSocket frames.
const (
	opText   = 1
	opBinary = 2
	opClose  = 8
)

type harServerEvent struct {
	Time number `json:"time"`
	Name string `json:"eventName"`
	ID   text   `json:"eventId"`
	Data string `json:"data"`
}

// number also takes a number in quotes; anything else is 0.
type number float64

func (n *number) UnmarshalJSON(data []byte) error {
	const largest = 1e15
	if value, err := strconv.ParseFloat(strings.Trim(string(data), `" `), 64); err == nil && math.Abs(value) < largest {
		*n = number(value)
	}
	return nil
}

// text also takes a number or a boolean.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(t))
	case 'n', '{', '[':
	default:
		*t = text(data)
	}
	return nil
}
