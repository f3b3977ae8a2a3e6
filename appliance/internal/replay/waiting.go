package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

// waitingFor names what on the network holds the barrier.
func (p *Player) waitingFor(s *survey) string {
	if p.deciding > 0 {
		return "an answer"
	}
	for frame, since := range p.navigating {
		if time.Since(since) < navigationPatience {
			return "a navigation"
		}
		delete(p.navigating, frame)
	}
	congested := p.congested()
	for _, l := range p.open {
		// Such a load cannot reach the proxy before another has ended.
		queued := l.held == nil && slices.ContainsFunc(congested, func(prefix string) bool { return strings.HasPrefix(l.URL, prefix) })
		if !queued && p.holdsBarrier(l, s) {
			return l.key()
		}
	}
	return ""
}

// takingIn reports whether the page has yet to take in something that was released to it.
func (p *Player) takingIn() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.open, func(l *load) bool { return l.plan != nil && !l.excused && !l.urgent && !l.consumed() })
}

func (p *Player) holdsBarrier(l *load, s *survey) bool {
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
		return !slices.ContainsFunc(p.open, func(other *load) bool {
			return other.ID != "" && other.Target.IsServiceWorker() && other.answered && other.unfinished()
		})
	case s.serviceWorker:
		return l.Target.IsServiceWorker() || (!s.answering[l.URL] && !p.keptBack(l))
	default:
		return !l.plannedAhead()
	}
}

// congested lists the starts of the URLs whose connection is full.
func (p *Player) congested() (prefixes []string) {
	calls := map[*intercept.Connection]int{}
	for _, l := range p.open {
		if l.held != nil && l.unfinished() {
			on := l.held.Connection()
			if calls[on]++; calls[on] == on.Capacity() {
				prefixes = append(prefixes, l.held.Carries())
			}
		}
	}
	return prefixes
}

// keptBack reports whether Chromium may be keeping a load back behind others.
func (p *Player) keptBack(l *load) bool {
	const fewestThatThrottle = 2
	held := 0
	for _, other := range p.open {
		if other.held != nil && other.plannedAhead() && other.unfinished() {
			held++
		}
	}
	return l.plannedAhead() && held >= fewestThatThrottle
}

func (p *Player) excuseAll(s *survey) {
	for _, l := range p.open {
		l.excused = l.excused || p.holdsBarrier(l, s)
	}
	p.lettersLost, p.installExcused = p.letters, true
}
