package schedule

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// request is the proxy's end of a load.
type request struct {
	Arrived
	load *load
	gone bool
	// since is the real time of its arrival, or of the Flush if flushed is set.
	since   time.Duration
	flushed bool
	// expected is set once it has waited for long and turned out to be no stray.
	expected bool
}

func (r *request) key() string { return r.Method + " " + r.URL }

var workerDestinations = []string{"worker", "sharedworker", "serviceworker", "audioworklet", "paintworklet"}

func (e Arrived) apply(s *Scheduler) {
	s.barrier.progress()
	r := &request{Arrived: e, since: s.real}
	s.requests[e.Handle], s.connections[e.Connection.Handle] = r, e.Connection
	switch {
	case e.Preflight:
		s.answerStray(r, card.KindPreflight)
	case e.Header.Get("Service-Worker") != "":
		s.answerStray(r, card.KindScript)
	default:
		s.arrivals = append(s.arrivals, r)
		s.wakeAt(s.real + flushAfter)
		s.answerUrgent()
		if slices.Contains(workerDestinations, e.Header.Get("Sec-Fetch-Dest")) && s.take(r) {
			s.answerStray(r, card.KindScript)
		}
		if s.forsaken[r.key()] && s.abandoned[r.key()] > 0 {
			s.cameLate(r.key() + ", which a page sent as it left,")
		}
	}
}

func (e Resized) apply(s *Scheduler) { s.connections[e.Connection.Handle] = e.Connection }

func (e Left) apply(s *Scheduler) {
	if r := s.requests[e.Request]; r != nil {
		r.gone = true
		s.take(r)
		delete(s.requests, e.Request)
		s.barrier.progress()
	}
}

// take removes a request from the arrivals, and reports whether it was there.
func (s *Scheduler) take(r *request) bool {
	i := slices.Index(s.arrivals, r)
	if i >= 0 {
		s.arrivals = slices.Delete(s.arrivals, i, i+1)
	}
	return i >= 0
}

// watchArrivals answers strays while the barrier is not there to do it.
func (s *Scheduler) watchArrivals() {
	flush := false
	for _, r := range slices.Clone(s.arrivals) {
		due := r.since + flushAfter
		if r.flushed {
			due = r.since + strayAfter
		}
		switch {
		case r.expected:
		case s.real < due:
			s.wakeAt(due)
		case !s.isStray(r):
			r.expected = true
		case r.flushed:
			s.take(r)
			s.strays[r.key()] = true
			s.answerStray(r, card.KindOther)
		default:
			r.since, r.flushed, flush = s.real, true, true
			s.wakeAt(s.real + strayAfter)
		}
	}
	if flush {
		s.emit(Flush{})
	}
}

func (s *Scheduler) isStray(r *request) bool {
	if slices.ContainsFunc(s.open, func(l *load) bool { return !l.answered && l.URL == r.URL && l.Method == r.Method }) {
		return false
	}
	// What outlives its page is worth an answer; a read that the page gave up is not.
	return s.abandoned[r.key()] == 0 || r.Method != http.MethodGet
}

// claim gives a load the request that is its own: of those with its method and
// URL, one with its body, and then the first that was sent.
func (s *Scheduler) claim(l *load) bool {
	var best *request
	rank := func(r *request) int {
		if (l.Body == "" || l.Body == string(r.Body)) && l.Header.Get("Range") == r.Header.Get("Range") {
			return 0
		}
		return 1
	}
	for _, r := range s.arrivals {
		if r.Method == l.Method && r.URL == l.URL &&
			(best == nil || cmp.Or(cmp.Compare(rank(r), rank(best)), cmp.Compare(r.Order, best.Order)) < 0) {
			best = r
		}
	}
	if best == nil {
		return false
	}
	l.held, best.load = best, l
	s.take(best)
	// Nothing has made room for it, so it was slow and not kept back.
	if l.overdue && l.overdueAt == s.turnover {
		s.cameLate(l.key())
	}
	return true
}

// pair joins loads and requests. After a roll call DevTools has told of every
// request that is at the proxy, so the rest are strays.
func (s *Scheduler) pair() {
	if len(s.arrivals) == 0 {
		return
	}
	// A request that a page and its service worker both have open is the worker's.
	for _, ofServiceWorker := range []bool{true, false} {
		for _, l := range s.open {
			if l.Target.ServiceWorker == ofServiceWorker && !l.answered && !l.urgent {
				s.pairLoad(l)
			}
		}
	}
	for _, r := range slices.Clone(s.arrivals) {
		switch {
		case !s.isStray(r):
		case s.barrier.called && r.since <= s.barrier.calledAt:
			s.take(r)
			s.answerStray(r, card.KindOther)
		default:
			s.barrier.stir()
		}
	}
}

func (s *Scheduler) pairLoad(l *load) {
	switch {
	case l.held == nil:
		arrived := slices.ContainsFunc(s.arrivals, func(r *request) bool { return r.URL == l.URL })
		if arrived && !s.equalsStillComing(l) {
			s.claim(l)
		}
	case l.held.gone && s.abandoned[l.key()] > 0 && s.claim(l):
		// It had taken the request of an equal load that the page gave up.
		s.abandoned[l.key()]--
		for part := range l.sent {
			s.send(l, part)
		}
	}
}

// equalsStillComing reports whether a request that was sent before those at the
// proxy may still be on its way there.
func (s *Scheduler) equalsStillComing(l *load) bool {
	if l.plannedAhead() || s.allHaveArrived(l) {
		return false
	}
	expected := 0
	for _, other := range s.open {
		if other.held == nil && !other.answered && !other.excused && other.Target == l.Target && other.Method == l.Method && other.URL == l.URL {
			expected++
		}
	}
	for _, r := range s.arrivals {
		if r.Method == l.Method && r.URL == l.URL {
			expected--
		}
	}
	return expected > 0
}

// allHaveArrived reports whether the connection of a load is full of requests that the proxy holds, claimed or not.
// Any others are waiting for room, and were sent later.
func (s *Scheduler) allHaveArrived(l *load) bool {
	calls := map[Handle]int{}
	for _, r := range s.requests {
		if r.load == nil || r.load.unfinished() {
			calls[r.Connection.Handle]++
		}
	}
	return l.queuedOn(s.full(calls))
}

// mendPairing swaps two equal loads when the answer to one reaches the other.
func (s *Scheduler) mendPairing(id string) {
	l := s.byID[id]
	// A load that seemed to wait for room may have overtaken its equals, unless something else than the proxy can answer it.
	if l == nil || l.sent > 0 || (l.held == nil && (l.plannedAhead() || s.barrier.rest.serviceWorker)) {
		return
	}
	for _, other := range s.open {
		if other.sent > 0 && !other.answered && other.key() == l.key() {
			l.LoadBegan, other.LoadBegan = other.LoadBegan, l.LoadBegan
			s.byID[l.ID], s.byID[other.ID] = l, other
			return
		}
	}
}
