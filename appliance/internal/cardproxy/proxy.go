// Package cardproxy answers from a card on the wall clock, for a browser that
// the appliance does not drive.
package cardproxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// maxMisses bounds the list of a page that retries for hours.
const maxMisses = 1000

// Proxy is sealed as a replay's is: only the app and the routes are ever dialled.
type Proxy struct {
	// TrustedKey is the base64 SHA-256 of the key with which it speaks for every host.
	TrustedKey string

	wire    *intercept.Proxy
	source  *answer.Source
	server  *seal.Server
	kinds   kinds
	started time.Time
	// origin is the page time at the start, in a step after the journey's last:
	// nothing tells which step a foreign browser is at.
	origin card.Moment

	mu      sync.Mutex
	traffic Traffic
}

// Traffic is what a proxy has been asked so far.
type Traffic struct {
	Requests int
	// Missed may exceed len(Misses), which holds each miss once.
	Missed       int
	Misses       []evidence.Miss
	Overlays     []evidence.Delivery
	UnusedRoutes []string
	// Err is the first failure of the app, a route, an overlay or the card.
	Err error
}

// New starts a proxy. Its error is an option that does not fit the card.
func New(config answer.Config) (*Proxy, error) {
	config.Ledger = match.UnwitnessedLedger()
	source, err := answer.New(config)
	if err != nil {
		return nil, err
	}
	identity, err := intercept.NewIdentity()
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		TrustedKey: identity.TrustedKey, source: source, kinds: kindsOf(config.Card),
		started: time.Now(), origin: card.Moment{Step: len(config.Card.Journey) + 1},
	}
	if config.Run.State {
		p.origin.MS = config.Card.Final.AtMS
	}
	if p.wire, err = intercept.Listen(identity); err != nil {
		return nil, err
	}
	p.wire.Bound(intercept.NewAllowance(intercept.ReplayAllowance(config.Card), func() {
		p.fail(errors.New("the browser sent more than the limit replay_memory allows; look for a request in a loop"))
	}), nil)
	p.wire.Handle(p.serve)
	return p, nil
}

// Seal starts the app's own server, if there is one, with the card to answer its calls.
func (p *Proxy) Seal(ctx context.Context, server *seal.Server, c *card.Card) error {
	p.server = server
	return server.Replay(ctx, c, p.source)
}

// Admit serves one connection of a browser.
func (p *Proxy) Admit(conn net.Conn) { p.wire.Admit(conn) }

// Close ends all connections.
func (p *Proxy) Close() { p.wire.Close() }

// Traffic tells what has happened so far.
func (p *Proxy) Traffic(ctx context.Context) Traffic {
	var served evidence.Run
	err := p.server.Traffic(ctx, &served, false)
	p.mu.Lock()
	defer p.mu.Unlock()
	traffic := p.traffic
	traffic.Misses, traffic.Overlays, traffic.UnusedRoutes = slices.Clone(traffic.Misses), p.source.Overlays(), p.source.Unused()
	traffic.Misses, traffic.Missed, traffic.Err = append(traffic.Misses, served.Misses...), traffic.Missed+len(served.Misses), cmp.Or(err, traffic.Err)
	return traffic
}

func (p *Proxy) serve(call intercept.Call) {
	if intercept.ServeBlank(call) {
		return
	}
	held := intercept.Hold(call)
	ctx, sent := call.Request.Context(), time.Now()
	request := answer.Request{
		Method: call.Request.Method, URL: call.URL, Header: call.Request.Header, Body: held.Body, Kind: p.kinds.of(call),
		At: card.Moment{Step: p.origin.Step, MS: p.origin.MS + float64(sent.Sub(p.started).Microseconds())/1000},
	}
	plan, err := p.source.Answer(ctx, request)
	if err != nil {
		if ctx.Err() == nil {
			p.fail(err)
		}
		call.Drop()
	}
	if !plan.Quiet && !isBrowsersOwn(call) {
		p.change(func(t *Traffic) { t.Requests++ })
		p.note(plan.Miss)
	}
	if plan.Miss != nil && request.Kind == card.KindDocument {
		head, body := intercept.ErrorPage("This page is not in the card", plan.Miss.URL+": "+plan.Miss.Reason)
		call.Writer.Header()["Content-Type"] = head.Header["Content-Type"]
		call.Writer.WriteHeader(head.Status)
		_, _ = call.Writer.Write(body)
		return
	}
	ctx, over := context.WithCancel(ctx)
	defer over()
	go p.deliver(ctx, held, plan, sent)
	held.Serve()
}

// deliver sends each part after its recorded delay.
func (p *Proxy) deliver(ctx context.Context, held *intercept.Held, plan *answer.Answer, sent time.Time) {
	for i, part := range plan.Parts {
		if !awaitDue(ctx, sent, part.Timing) {
			return
		}
		if i == 0 && plan.Delivered != nil {
			plan.Delivered()
		}
		if plan.Socket != nil {
			p.converse(ctx, held, plan)
			return
		}
		var head *intercept.Head
		if i == 0 && plan.Status != 0 {
			head = &intercept.Head{Status: plan.Status, Header: plan.Header}
		}
		held.Send(head, part, io.Discard, p.fail)
	}
}

func (p *Proxy) note(miss *evidence.Miss) {
	if miss == nil {
		return
	}
	miss.Step = 0
	p.change(func(t *Traffic) {
		t.Missed++
		known := slices.ContainsFunc(t.Misses, func(m evidence.Miss) bool {
			return m.Method == miss.Method && m.URL == miss.URL && m.Reason == miss.Reason
		})
		if !known && len(t.Misses) < maxMisses {
			t.Misses = append(t.Misses, *miss)
		}
	})
}

func (p *Proxy) fail(err error) {
	p.change(func(t *Traffic) {
		if t.Err == nil {
			t.Err = err
		}
	})
}

func (p *Proxy) change(change func(*Traffic)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.traffic)
}

func dueAt(since time.Time, timing answer.Timing) time.Time {
	return since.Add(time.Duration(timing.DelayMS * float64(time.Millisecond)))
}

// awaitDue reports whether the time came before ctx ended.
func awaitDue(ctx context.Context, since time.Time, timing answer.Timing) bool {
	select {
	case <-time.After(time.Until(dueAt(since, timing))):
		return true
	case <-ctx.Done():
		return false
	}
}
