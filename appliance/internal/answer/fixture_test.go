package answer

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

const site = "https://shop.test"

var start = time.Date(2026, 3, 4, 10, 20, 30, 0, time.UTC)

// fixture builds a card whose exchanges are 100 ms apart, begin their answer after 5 ms and end after 10.
type fixture struct {
	t *testing.T
	Config
	blobs  card.MemoryBlobs
	source *Source
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	f.Config = Config{
		Card: &card.Card{Source: card.SourceCapture, URL: site + "/", Origin: site, StartTime: start}, Bodies: &f.blobs,
		Ledger: &match.Ledger{}, Now: func() time.Time { return start.AddDate(1, 0, 0) },
	}
	return f
}

func headerOf(lines []string) http.Header {
	header := http.Header{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	return header
}

// request reads "METHOD /path body".
func request(kind card.Kind, line string, headers ...string) Request {
	parts := append(strings.SplitN(line, " ", 3), "")
	if parts[1][0] == '/' {
		parts[1] = site + parts[1]
	}
	return Request{Method: parts[0], URL: parts[1], Body: []byte(parts[2]), Kind: kind, Header: headerOf(headers)}
}

func (f *fixture) put(text string) *card.Blob {
	blob, err := card.PutBytes(&f.blobs, []byte(text))
	must(f.t, err)
	return blob
}

// add returns the exchange, which is valid until the next one is added. The headers are the response's.
func (f *fixture) add(kind card.Kind, line, body string, headers ...string) *card.Exchange {
	r, n := request(kind, line), len(f.Card.Exchanges)
	at := func(ms int) card.Moment { return card.Moment{MS: float64(100*n + ms)} }
	f.Card.Exchanges = append(f.Card.Exchanges, card.Exchange{
		Kind: kind, Start: at(0), End: at(10), Ending: card.EndComplete,
		Request:  card.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: f.put(string(r.Body))},
		Response: &card.Response{At: at(5), Status: http.StatusOK, Header: headerOf(headers), Body: f.put(body)},
	})
	return &f.Card.Exchanges[n]
}

func (f *fixture) try(kind card.Kind, line string, headers ...string) (*Answer, error) {
	f.t.Helper()
	if f.source == nil {
		var err error
		f.source, err = New(f.Config)
		must(f.t, err)
	}
	return f.source.Answer(f.t.Context(), request(kind, line, headers...))
}

func (f *fixture) ask(kind card.Kind, line string, headers ...string) *Answer {
	f.t.Helper()
	a, err := f.try(kind, line, headers...)
	must(f.t, err)
	return a
}

func (f *fixture) fetch(line string, headers ...string) *Answer {
	f.t.Helper()
	return f.ask(card.KindFetch, line, headers...)
}

func (f *fixture) read(p Part) string {
	if p.Open == nil {
		return ""
	}
	r, err := p.Open()
	must(f.t, err)
	defer r.Close()
	data, err := io.ReadAll(r)
	must(f.t, err)
	equal(f.t, int64(len(data)), p.Size)
	return string(data)
}

// told is who answered, and with what body.
func (f *fixture) told(a *Answer) string {
	text := string(a.From) + ":"
	for _, p := range a.Parts {
		text += f.read(p)
	}
	return text
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}
