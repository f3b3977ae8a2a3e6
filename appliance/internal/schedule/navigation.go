package schedule

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// navigation is a frame that has set out for another document, and not asked for it yet.
type navigation struct {
	limit time.Duration
	wait  stopwatch
	// forsaken is set once the barrier has presumed that it never will.
	forsaken bool
}

func (e NavigationBegan) apply(s *Scheduler) {
	n := &navigation{limit: navigationPatience}
	if strings.HasPrefix(e.URL, "http") {
		n.limit = patience - longestLap
	}
	s.navigations[e.Frame] = n
	s.barrier.noticed()
}

func (e NavigationOver) apply(s *Scheduler) {
	delete(s.navigations, e.Frame)
	s.barrier.noticed()
}

func (e Navigated) apply(s *Scheduler) {
	s.clock.pushes.loads++
	delete(s.navigations, e.Frame)
	s.finishAll(func(l *load) bool {
		// A navigation that has not been answered yet outlives the document before it.
		if l.Kind == card.KindDocument && l.Frame == e.Frame && !l.answered {
			return false
		}
		return (l.Frame == e.Frame || (e.Tab != nil && l.Target.Handle == e.Tab)) && l.Loader != e.Loader
	})
}

func (e FrameGone) apply(s *Scheduler) {
	delete(s.navigations, e.Frame)
	s.finishAll(func(l *load) bool { return l.Frame == e.Frame })
}

func (s *Scheduler) navigationAsked(l *load) {
	if n := s.navigations[l.Frame]; n != nil && n.forsaken {
		s.cameLate("the navigation to " + l.URL)
	}
	delete(s.navigations, l.Frame)
}

// navigating reports whether the request of some navigation may still come.
func (s *Scheduler) navigating() (some bool) {
	for _, n := range s.navigations {
		n.forsaken = n.forsaken || n.wait.read(s.real) > n.limit
		some = some || !n.forsaken
	}
	return some
}

// departure is a tab's next document. The writes that the page before it sent as it left count for it.
type departure struct {
	question Question
	deadline time.Duration
}

func isLastWrite(l *load) bool {
	return l.Method != http.MethodGet && l.usesNetwork() && !l.urgent && !l.answered && !l.excused
}

// depart has the answers to departures worked out, once the writes have reached the proxy.
func (s *Scheduler) depart() {
	if len(s.departures) == 0 {
		return
	}
	var coming []*load
	for _, l := range s.open {
		if isLastWrite(l) && l.held == nil && !s.claim(l) {
			coming = append(coming, l)
		}
	}
	// A service worker or a full connection may keep a write from the proxy for good.
	mayBeKept := func(l *load) bool { return s.survey().serviceWorker || s.queued(l) }
	deadline := s.departures[0].deadline
	if !slices.ContainsFunc(coming, func(l *load) bool { return !mayBeKept(l) }) {
		deadline -= lastWritePatience - navigationPatience
	}
	if len(coming) > 0 && s.real < deadline {
		s.wakeAt(deadline)
		return
	}
	for _, l := range coming {
		s.forsaken[l.key()] = !mayBeKept(l)
	}
	questions := s.ask(func(l *load) bool { return isLastWrite(l) && l.held != nil })
	for _, d := range s.departures {
		questions = append(questions, d.question)
	}
	s.departures = nil
	s.emit(Decide{Questions: questions})
}
