package answer

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// calls is the sealed server's side of a run.
type calls struct {
	// source shares the run's routes, remaps and overlays, and sees only what the server asked in the capture.
	source *Source
	ledger *match.Ledger

	mu sync.Mutex
	// cause is the page's latest request to the server. Page time stands while the server works on it.
	cause Request
	held  float64
	// While trying is set, calls are only counted.
	trying   bool
	tried    int
	requests []evidence.Request
	misses   []evidence.Miss
}

func newCalls(page *Source, c Config) *calls {
	matcher := match.ForServer(c.Card, c.Bodies, c.Ledger, c.Run.State)
	matcher.Follow(page.rules)
	return &calls{ledger: c.Ledger, source: &Source{
		card: page.card, bodies: page.bodies, now: page.now, layouts: page.layouts, routes: page.routes, client: page.client,
		pages:  pages{byPath: func() map[string][]int { return nil }},
		remaps: page.remaps, overlays: page.overlays, matcher: matcher,
	}}
}

func (c *calls) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	apply()
}

func (c *calls) count() (n int) {
	c.change(func() { n = len(c.requests) })
	return n
}

// heldMS is how long overlays have held the server's calls so far.
func (c *calls) heldMS() (ms float64) {
	c.change(func() { ms = c.held })
	return ms
}

// Call is a request that the app's sealed server sent.
type Call struct {
	Request
	// Cause is the method and path of the request that the server was answering, if it says so.
	Cause  string
	Minted match.Minted
}

// AnswerCall answers the sealed server as [Source.Answer] does the page. All parts are due at
// once, since the page's answer takes the time that they took. Only an overlay holds a call.
func (s *Source) AnswerCall(ctx context.Context, call Call) (*Answer, error) {
	c, r := s.calls, call.Request
	var cause Request
	var trying bool
	c.change(func() {
		if cause, trying = c.cause, c.trying; trying {
			c.tried++
		}
	})
	if trying {
		return &Answer{Parts: []Part{{Ending: card.EndFailed}}}, nil
	}
	if c.ledger != nil {
		c.ledger.Add(call.Minted)
	}
	r.Kind, r.At = card.KindServer, cause.At
	r.URL, r.Body, r.Header = string(s.asInCapture([]byte(r.URL))), s.asInCapture(r.Body), eachValue(r.Header, s.asInCapture)
	a, err := c.source.Answer(ctx, r)
	if err != nil {
		return nil, err
	}
	request := evidence.Request{Method: r.Method, URL: r.URL, Kind: r.Kind, Step: r.At.Step, From: a.From, Exchange: a.Exchange, Status: a.Status, StartMS: r.At.MS}
	if method, path, told := strings.Cut(call.Cause, " "); told {
		request.CausedBy = method + " " + s.app.origin + string(s.secrets.conceal([]byte(path)))
	} else if cause.URL != "" {
		request.CausedBy = cause.Method + " " + cause.URL
	}
	if a.Exchange != nil && len(s.card.Redactions) > 0 {
		// The server's own key may stand where the card has a stand-in.
		request.URL = s.card.Exchanges[*a.Exchange].Request.URL
	}
	var held float64
	for _, o := range s.overlaysFor(r, a.Exchange) {
		held += float64(o.DelayMS)
	}
	if last := len(a.Parts) - 1; last >= 0 && a.Parts[last].Ending != card.EndOpen {
		request.EndMS, request.Failed = new(r.At.MS+held), a.Parts[last].Ending == card.EndFailed
	}
	c.change(func() {
		c.held, c.requests = c.held+held, append(c.requests, request)
		if a.Miss != nil {
			a.Miss.Data = !framework.IsOptional(r.URL)
			c.misses = append(c.misses, *a.Miss)
		}
	})
	s.secrets.revealAnswer(a)
	if a.Delivered != nil {
		a.Delivered()
	}
	// The server's own time-outs run on the real clock.
	select {
	case <-time.After(time.Duration(held) * time.Millisecond):
	case <-ctx.Done():
	}
	return a, nil
}

// asInCapture puts back the address that the server had then, as in an OAuth redirect_uri, and the stand-ins.
func (s *Source) asInCapture(text []byte) []byte {
	now, then := weburl.OriginOf(s.app.server), s.app.origin
	for _, spell := range []func(string) string{strings.Clone, url.QueryEscape} {
		for _, after := range []string{spell("/"), `"`, "&"} {
			text = bytes.ReplaceAll(text, []byte(spell(now)+after), []byte(spell(then)+after))
		}
	}
	return s.secrets.conceal(text)
}

// Calls lists what the sealed server has asked so far. Calls that it made side by side come in a fixed order.
func (s *Source) Calls() (requests []evidence.Request, misses []evidence.Miss) {
	s.calls.change(func() { requests, misses = slices.Clone(s.calls.requests), slices.Clone(s.calls.misses) })
	slices.SortStableFunc(requests, func(a, b evidence.Request) int {
		return cmp.Or(cmp.Compare(a.StartMS, b.StartMS), cmp.Compare(*cmp.Or(a.Exchange, new(-1)), *cmp.Or(b.Exchange, new(-1))), cmp.Compare(a.URL, b.URL))
	})
	return requests, misses
}
