package match

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

const site = "https://shop.test"

var start = time.Date(2026, 3, 4, 10, 20, 30, 123e6, time.UTC)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// countingBlobs counts the bytes of the blobs that were opened.
type countingBlobs struct {
	card.MemoryBlobs
	opened int64
}

func (c *countingBlobs) Open(b card.Blob) (io.ReadCloser, error) {
	c.opened += b.Size
	return c.MemoryBlobs.Open(b)
}

// capture builds a card whose exchanges are 100 ms apart and take 10 ms each.
type capture struct {
	t      tester
	card   card.Card
	blobs  countingBlobs
	minted Ledger
	step   int
}

func newCapture(t tester) *capture {
	c := &capture{t: t, card: card.Card{Source: card.SourceCapture, StartTime: start}}
	c.minted.Add(Minted{Clock: []int64{start.UnixMilli()}})
	return c
}

// request reads "METHOD /path body", and headers as "Name: value".
func request(line string, headers ...string) Request {
	parts := strings.SplitN(line, " ", 3)
	r := Request{Method: parts[0], URL: parts[1], Header: http.Header{}, Kind: card.KindFetch}
	if r.URL[0] == '/' {
		r.URL = site + r.URL
	}
	if len(parts) == 3 {
		r.Body = []byte(parts[2])
	}
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		r.Header.Add(name, value)
	}
	return r
}

func (c *capture) put(text string) *card.Blob {
	blob, err := card.PutBytes(&c.blobs, []byte(text))
	if err != nil {
		c.t.Fatalf("%v", err)
	}
	return blob
}

// add returns the exchange, which is valid until the next one is added.
func (c *capture) add(line string, headers ...string) *card.Exchange {
	r, n := request(line, headers...), len(c.card.Exchanges)
	at := func(ms int) card.Moment { return card.Moment{MS: float64(100*n + ms), Step: c.step} }
	c.card.Exchanges = append(c.card.Exchanges, card.Exchange{
		Kind: card.KindFetch, Start: at(0), End: at(10), Ending: card.EndComplete,
		Request:  card.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: c.put(string(r.Body))},
		Response: &card.Response{At: at(5), Status: http.StatusOK, Header: http.Header{}, Body: c.put("answer " + strconv.Itoa(n))},
	})
	return &c.card.Exchanges[n]
}

func (c *capture) addAll(lines ...string) *capture {
	for _, line := range lines {
		c.add(line)
	}
	return c
}

func (c *capture) click() {
	c.card.Journey = append(c.card.Journey, card.Step{Action: card.Click})
	c.step++
}

// run sends a request every 100 ms, and has each answer before the next.
type run struct {
	t tester
	*Matcher
	minted Ledger
	at     card.Moment
}

func (c *capture) replay() *run { return c.replayFrom(false) }

func (c *capture) replayFrom(state bool) *run {
	if c.card.Source != card.SourceImport {
		if err := MarkMinted(c.card.Exchanges, &c.blobs, &c.minted); err != nil {
			c.t.Fatalf("%v", err)
		}
	}
	r := &run{t: c.t}
	r.Matcher = New(&c.card, &c.blobs, &r.minted, state)
	return r
}

// begin sends a request, and lets no time pass.
func (r *run) begin(req Request) *Result {
	r.t.Helper()
	req.At = r.at
	result, err := r.Match(req)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	return result
}

func (r *run) send(req Request) *Result {
	r.t.Helper()
	result := r.begin(req)
	result.Delivered()
	r.at.MS += 100
	return result
}

func (r *run) expect(result *Result, exchange int) *Result {
	r.t.Helper()
	if result.Miss != nil {
		r.t.Fatalf("missed (%s), want exchange %d", result.Miss.Reason, exchange)
	}
	if got := result.Picks[0].Exchange; got != exchange {
		r.t.Fatalf("got exchange %d, want %d", got, exchange)
	}
	return result
}

func (r *run) gets(exchange int, line string, headers ...string) *Result {
	r.t.Helper()
	return r.expect(r.send(request(line, headers...)), exchange)
}

// misses checks the reason unless it is empty.
func (r *run) misses(reason, line string, headers ...string) *Miss {
	r.t.Helper()
	result := r.send(request(line, headers...))
	if result.Miss == nil {
		r.t.Fatalf("%s got exchange %d, want a miss", line, result.Picks[0].Exchange)
	}
	if result.Miss.Reason == "" || reason != "" && result.Miss.Reason != reason {
		r.t.Fatalf("reason %q, want %q", result.Miss.Reason, reason)
	}
	return result.Miss
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}
