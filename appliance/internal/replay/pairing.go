package replay

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// flushAfter is how long a request waits at the proxy before DevTools is made
	// to tell of it. By itself it does so only when the page's task has ended.
	flushAfter = 250 * time.Millisecond
	// strayAfter is how long DevTools then has, before the request is taken for
	// one of the browser's own.
	strayAfter = 1500 * time.Millisecond
)

// arrival is a request at the proxy that no load has claimed yet.
type arrival struct {
	held  *intercept.Held
	timer *time.Timer
}

var workerDestinations = []string{"worker", "sharedworker", "serviceworker", "audioworklet", "paintworklet"}

func (p *Player) arrive(held *intercept.Held) {
	header := held.Request.Header
	switch {
	case held.IsPreflight():
		p.answerStray(held, card.KindPreflight)
	case header.Get("Service-Worker") != "":
		p.answerStray(held, card.KindScript)
	default:
		p.arrivals = append(p.arrivals, arrival{held, time.AfterFunc(flushAfter, func() { p.lateArrival(held) })})
		p.answerUrgent()
		if slices.Contains(workerDestinations, header.Get("Sec-Fetch-Dest")) && p.take(held) {
			p.answerStray(held, card.KindScript)
		}
	}
}

func (p *Player) take(held *intercept.Held) bool {
	i := slices.IndexFunc(p.arrivals, func(a arrival) bool { return a.held == held })
	if i >= 0 {
		p.arrivals[i].timer.Stop()
		p.arrivals = slices.Delete(p.arrivals, i, i+1)
	}
	return i >= 0
}

// lateArrival answers a stray while the barrier is not there to do it.
func (p *Player) lateArrival(held *intercept.Held) {
	p.mu.Lock()
	unknown := p.isStray(held)
	p.mu.Unlock()
	if !unknown {
		return
	}
	p.Browser.FlushEvents()
	select {
	case <-p.life.Done():
	case <-time.After(strayAfter):
		p.change(func() {
			if p.isStray(held) && p.take(held) {
				p.answerStray(held, card.KindOther)
			}
		})
	}
}

func (p *Player) isStray(held *intercept.Held) bool {
	key := heldKey(held)
	if held.Gone() || slices.ContainsFunc(p.open, func(l *load) bool { return !l.answered && l.key() == key }) {
		return false
	}
	// What outlives its page is worth an answer; a read that the page gave up is not.
	return p.abandoned[key] == 0 || held.Request.Method != http.MethodGet
}

// claim gives a load the request that is its own: of those with its method and
// URL, one with its body, and then the first that was sent.
func (p *Player) claim(l *load) bool {
	var best *intercept.Held
	rank := func(h *intercept.Held) int {
		if (l.Body == "" || l.Body == string(h.Body)) && l.Header.Get("Range") == h.Request.Header.Get("Range") {
			return 0
		}
		return 1
	}
	for _, a := range p.arrivals {
		h := a.held
		if h.Request.Method == l.Method && h.URL == l.URL && !h.Gone() &&
			(best == nil || cmp.Or(cmp.Compare(rank(h), rank(best)), cmp.Compare(h.Order, best.Order)) < 0) {
			best = h
		}
	}
	if best != nil {
		l.held = best
		p.take(best)
	}
	return best != nil
}

// pair joins loads and requests. Every realm has just answered, so DevTools has
// told of every request that is at the proxy.
func (p *Player) pair() {
	p.arrivals = slices.DeleteFunc(p.arrivals, func(a arrival) bool { return a.held.Gone() })
	if len(p.arrivals) == 0 {
		return
	}
	// A request that a page and its service worker both have open is the worker's.
	for _, ofServiceWorker := range []bool{true, false} {
		for _, l := range p.open {
			if l.ID != "" && l.Target.IsServiceWorker() == ofServiceWorker && !l.answered && !l.urgent {
				p.pairLoad(l)
			}
		}
	}
	for _, a := range slices.Clone(p.arrivals) {
		if p.isStray(a.held) && p.take(a.held) {
			p.answerStray(a.held, card.KindOther)
		}
	}
}

func (p *Player) pairLoad(l *load) {
	switch {
	case l.held == nil:
		arrived := slices.ContainsFunc(p.arrivals, func(a arrival) bool { return a.held.URL == l.URL })
		if arrived && !p.equalsStillComing(l) {
			p.claim(l)
		}
	case l.held.Gone() && p.abandoned[l.key()] > 0 && p.claim(l):
		// It had taken the request of an equal load that the page gave up.
		p.abandoned[l.key()]--
		p.resend(l)
	}
}

// equalsStillComing reports whether a request that was sent before those at the
// proxy may still be on its way there.
func (p *Player) equalsStillComing(l *load) bool {
	if l.plannedAhead() {
		return false
	}
	expected := 0
	for _, other := range p.open {
		if other.held == nil && !other.answered && !other.excused && other.Target == l.Target && other.Method == l.Method && other.URL == l.URL {
			expected++
		}
	}
	for _, a := range p.arrivals {
		if a.held.Request.Method == l.Method && a.held.URL == l.URL {
			expected--
		}
	}
	return expected > 0
}

// mendPairing swaps two equal loads when the answer to one reaches the other.
func (p *Player) mendPairing(id string) {
	l := p.byID[id]
	if l == nil || l.sent > 0 || l.held == nil {
		return
	}
	for _, other := range p.open {
		if other.sent > 0 && !other.answered && other.ID != "" && other.key() == l.key() {
			l.LoadStarted, other.LoadStarted = other.LoadStarted, l.LoadStarted
			p.byID[l.ID], p.byID[other.ID] = l, other
			return
		}
	}
}
