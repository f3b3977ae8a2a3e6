package replay

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// appFetches is how many files are fetched from the app at once.
const appFetches = 8

// decide finds the answers to the loads and socket messages that have begun. It
// runs once the barrier is clear, in the page's own order, because an answer
// depends on the writes before it.
func (p *Player) decide(ctx context.Context) error {
	p.hearSockets()
	// A service worker may answer a load itself, so only the proxy can tell.
	aheadOfProxy := !p.clock.last.serviceWorker
	p.decideLoads(ctx, func(l *load) bool { return l.held != nil || (aheadOfProxy && l.plannedAhead() && !l.answered) })
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

func (p *Player) decideLoads(ctx context.Context, which func(*load) bool) {
	var loads []*load
	var requests []answer.Request
	p.mu.Lock()
	for _, l := range p.open {
		if !l.decided && !l.urgent && which(l) {
			l.decided, l.nativeMS = true, p.furthest()
			loads, requests = append(loads, l), append(requests, l.request())
		}
	}
	p.mu.Unlock()

	var fetches errgroup.Group
	fetches.SetLimit(appFetches)
	for i, l := range loads {
		plan := func() error {
			plan := p.plan(ctx, requests[i])
			p.change(func() { l.adopt(plan) })
			return nil
		}
		if p.Source.IsCode(requests[i]) {
			fetches.Go(plan)
		} else {
			_ = plan()
		}
	}
	_ = fetches.Wait()
}

func (p *Player) plan(ctx context.Context, request answer.Request) *answer.Answer {
	plan, err := p.Source.Answer(ctx, request)
	if err != nil {
		p.fail(err)
		return &answer.Answer{Quiet: true, Parts: []answer.Part{{Ending: card.EndFailed}}}
	}
	if plan.Exchange != nil {
		p.change(func() { p.usedExchanges[*plan.Exchange] = true })
	}
	return plan
}

func (p *Player) hearSockets() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.open {
		for _, heard := range l.socket.heard {
			replies, miss := l.plan.Socket.Heard(heard.data, heard.binary)
			p.post(l, replies)
			if miss != nil {
				miss.Step = p.now.Step
				p.socketMisses = append(p.socketMisses, *miss)
			}
		}
		l.socket.heard = nil
	}
}

func (p *Player) post(l *load, messages []answer.Message) {
	for _, message := range messages {
		l.socket.outbox = append(l.socket.outbox, outgoing{message, p.now})
	}
}

// answerStray answers a request of which DevTools has told nothing.
func (p *Player) answerStray(held *intercept.Held, kind card.Kind) {
	started := browser.LoadStarted{Method: held.Request.Method, URL: held.URL, Kind: kind}
	l := &load{LoadStarted: started, at: p.now, held: held, urgent: true, excused: true}
	p.loads = append(p.loads, l)
	p.answerNow(l)
}

func (p *Player) answerUrgent() {
	// Backwards, so that a service worker's request is not taken by the page's that caused it.
	for _, l := range slices.Backward(p.open) {
		if l.urgent && l.held == nil && !l.answered && p.claim(l) {
			p.answerNow(l)
		}
	}
}

// answerNow answers on a goroutine of its own, with no page time passing.
func (p *Player) answerNow(l *load) {
	l.decided = true
	p.deciding++
	request := l.request()
	go func() {
		if l.TopLevel {
			p.decideLastWrites()
		}
		plan := p.plan(p.life, request)
		if l.TopLevel {
			plan = withErrorPage(plan)
		}
		p.change(func() {
			p.deciding--
			l.adopt(plan)
			// Only a tab's document can be taken in a part at a time.
			for l.sent < len(l.plan.Parts) && (l.sent == 0 || !l.TopLevel || l.plan.Parts[l.sent-1].Size == 0) {
				p.release(l)
			}
		})
	}()
}

// decideLastWrites lets the writes that a page sent as it left count for the next document.
func (p *Player) decideLastWrites() {
	isWrite := func(l *load) bool { return l.Method != http.MethodGet && !l.urgent && !l.answered && !l.excused }
	for begun := time.Now(); time.Since(begun) < navigationPatience && p.life.Err() == nil; time.Sleep(time.Millisecond) {
		p.mu.Lock()
		coming := slices.ContainsFunc(p.open, func(l *load) bool { return isWrite(l) && l.held == nil && !p.claim(l) })
		p.mu.Unlock()
		if !coming {
			break
		}
	}
	p.decideLoads(p.life, func(l *load) bool { return isWrite(l) && l.held != nil })
}

// withErrorPage puts a page in place of a tab's document that would not come,
// or that Chromium would replace with an error page of its own.
func withErrorPage(plan *answer.Answer) *answer.Answer {
	empty := !slices.ContainsFunc(plan.Parts, func(part answer.Part) bool { return part.Size > 0 })
	if !empty || (plan.Status > 0 && plan.Status < http.StatusBadRequest) {
		return plan
	}
	detail := "It did not load in the capture either."
	if plan.From == evidence.FromMiss {
		detail = plan.Miss.URL + ": " + plan.Miss.Reason
	}
	head, body := intercept.ErrorPage("This page is not in the card", detail)
	replaced := *plan
	if plan.Status == 0 {
		replaced.Status = head.Status
	} else {
		head, body = intercept.ErrorPage(http.StatusText(plan.Status), "")
	}
	replaced.Header = head.Header
	replaced.Parts = []answer.Part{{Size: int64(len(body)), Ending: card.EndComplete, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(body)), nil
	}}}
	return &replaced
}
