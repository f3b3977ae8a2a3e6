package schedule

import (
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// waitingFor names what holds the barrier.
func (s *Scheduler) waitingFor(v survey) string {
	switch {
	case v.busy != "":
		return v.busy
	case s.deciding > 0:
		return "an answer"
	case s.navigating():
		return "a navigation"
	}
	congested := s.congested()
	for _, l := range s.open {
		if !l.queuedOn(congested) && s.holdsBarrier(l, v) {
			return l.key()
		}
	}
	return ""
}

// takingIn reports whether the page has yet to take in something that was released to it.
func (s *Scheduler) takingIn() bool {
	return slices.ContainsFunc(s.open, func(l *load) bool { return l.plan != nil && !l.excused && !l.urgent && !l.consumed() })
}

func (s *Scheduler) holdsBarrier(l *load, v survey) bool {
	switch {
	case l.excused:
		return false
	case l.plan != nil:
		return !l.consumed()
	case l.held != nil:
		return false
	case !l.usesNetwork():
		return l.Kind != card.KindMedia
	case l.answered:
		// A service worker answered, perhaps with a body that it is itself still waiting for.
		return !slices.ContainsFunc(s.open, func(other *load) bool {
			return other.Target.ServiceWorker && other.answered && other.unfinished()
		})
	case v.serviceWorker:
		return l.Target.ServiceWorker || (!slices.Contains(v.answering, l.URL) && !s.keptBack(l))
	default:
		return !l.plannedAhead()
	}
}

// congested lists the starts of the URLs whose connection is full.
func (s *Scheduler) congested() []string {
	calls := map[Handle]int{}
	for _, l := range s.open {
		if l.held != nil && l.unfinished() {
			calls[l.held.Connection.Handle]++
		}
	}
	return s.full(calls)
}

// full is congested for a count of each connection's requests.
func (s *Scheduler) full(calls map[Handle]int) (prefixes []string) {
	for handle, count := range calls {
		if on := s.connections[handle]; count >= on.Capacity {
			prefixes = append(prefixes, on.Carries)
		}
	}
	return prefixes
}

// queuedOn reports whether a load cannot reach the proxy before another has ended.
func (l *load) queuedOn(congested []string) bool {
	return l.held == nil && slices.ContainsFunc(congested, func(prefix string) bool { return strings.HasPrefix(l.URL, prefix) })
}

func (s *Scheduler) queued(l *load) bool { return l.queuedOn(s.congested()) }

func (s *Scheduler) mayBeKeptBack(l *load) bool { return s.keptBack(l) || s.queued(l) }

// keptBack reports whether Chromium may be keeping a load back behind others.
func (s *Scheduler) keptBack(l *load) bool {
	const fewestThatThrottle = 2
	held := 0
	for _, other := range s.open {
		if other.held != nil && other.plannedAhead() && other.unfinished() {
			if held++; held == fewestThatThrottle {
				return l.plannedAhead()
			}
		}
	}
	return false
}
