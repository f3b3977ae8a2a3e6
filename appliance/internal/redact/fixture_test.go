package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/cardstore/card"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

type fixture struct {
	card.Card
	t     tester
	blobs card.MemoryBlobs
}

func newFixture(t tester) *fixture {
	return &fixture{t: t, Card: card.Card{URL: "https://app.test/"}}
}

func (f *fixture) put(text string) *card.Blob {
	b, err := card.PutBytes(&f.blobs, []byte(text))
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	return b
}

func (f *fixture) read(b *card.Blob) string {
	data, err := card.ReadBlob(&f.blobs, b)
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	return string(data)
}

// post adds a request with a body and returns its index.
func (f *fixture) post(path, contentType, body string) int {
	f.Exchanges = append(f.Exchanges, card.Exchange{
		Kind: card.KindFetch, Ending: card.EndComplete,
		Request:  card.Request{Method: "POST", URL: "https://app.test" + path, Header: http.Header{"Content-Type": {contentType}}, Body: f.put(body)},
		Response: &card.Response{Status: 200, Header: http.Header{}},
	})
	return len(f.Exchanges) - 1
}

// get adds a request with an answer and returns its index.
func (f *fixture) get(kind card.Kind, path, contentType, body string) int {
	f.Exchanges = append(f.Exchanges, card.Exchange{
		Kind: kind, Ending: card.EndComplete,
		Request:  card.Request{Method: "GET", URL: "https://app.test" + path, Header: http.Header{}},
		Response: &card.Response{Status: 200, Header: http.Header{"Content-Type": {contentType}}, Body: f.put(body)},
	})
	return len(f.Exchanges) - 1
}

func (f *fixture) sent(i int) string     { return f.read(f.Exchanges[i].Request.Body) }
func (f *fixture) received(i int) string { return f.read(f.Exchanges[i].Response.Body) }

// typePassword adds a fill as the engine records it on a password field.
func (f *fixture) typePassword(value string) {
	f.Journey = append(f.Journey, card.Step{Action: card.Fill, Element: card.Element{Selector: "#second"}, Value: &value})
	f.Redactions = append(f.Redactions, card.Redaction{Kind: "password", Name: "step " + string(rune('0'+len(f.Journey)))})
}

func (f *fixture) redact(rules redact.Rules, known ...redact.Secret) redact.Redacted {
	f.t.Helper()
	review, err := redact.Card(&f.Card, &f.blobs, rules, known)
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	return review
}

// contents is all text of the card and its blobs.
func (f *fixture) contents() string {
	var all strings.Builder
	encoder := json.NewEncoder(&all)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(f.Card); err != nil {
		f.t.Fatalf("%v", err)
	}
	for i, x := range f.Exchanges {
		all.WriteString(f.sent(i) + "\n" + f.received(i) + "\n")
		for _, m := range x.Messages {
			all.WriteString(f.read(m.Binary))
		}
	}
	for _, file := range f.Files {
		all.WriteString(f.read(&file))
	}
	return all.String()
}

func (f *fixture) equal(what, got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func jwt(claims, signature string) string {
	part := base64.RawURLEncoding.EncodeToString
	return part([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + part([]byte(claims)) + "." + signature
}
