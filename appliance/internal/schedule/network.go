package schedule

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// network is what is known of the page's requests.
type network struct {
	// loads holds every load in the order they began, open those that have not ended.
	loads []*load
	open  []*load
	byID  map[string]*load
	// requests holds all that the proxy has, arrivals those that no load has claimed.
	requests    map[Handle]*request
	arrivals    []*request
	connections map[Handle]Connection
	// abandoned counts, by key, loads that ended before they reached the proxy.
	abandoned map[string]int
	// blocking holds the URLs of synchronous requests that are about to begin.
	blocking map[string]bool
	// navigations holds, by frame, those whose request has not begun yet.
	navigations map[string]*navigation
	// departures holds the tabs' documents that wait for the last writes of the pages before them.
	departures []departure
	// deciding counts urgent loads whose answers are being worked out.
	deciding int
	// turnover counts the releases and the ends of loads, each of which may make room for another.
	turnover int
	// forsaken holds the keys of writes that a departure did not wait for, and
	// strays those of requests of which DevTools did not tell in time.
	forsaken, strays map[string]bool

	socketMisses []evidence.Miss
}

func newNetwork() network {
	return network{
		byID: map[string]*load{}, requests: map[Handle]*request{}, connections: map[Handle]Connection{}, abandoned: map[string]int{},
		blocking: map[string]bool{}, navigations: map[string]*navigation{}, forsaken: map[string]bool{}, strays: map[string]bool{},
	}
}

// progressOn notes an event of a load, and returns that load if it is open.
func (s *Scheduler) progressOn(id string) *load {
	l := s.byID[id]
	if l == nil {
		s.barrier.noticed()
		return nil
	}
	s.barrier.stirred = true
	s.barrier.noticedOn(l, l.sent > 0)
	return l
}

func (e HeadPassed) apply(s *Scheduler) {
	if l := s.byID[e.ID]; l != nil {
		l.headPassed = true
	}
}

func (e LoadAnswered) apply(s *Scheduler) {
	s.mendPairing(e.ID)
	l := s.progressOn(e.ID)
	if l == nil {
		return
	}
	l.answered = true
	if l.held == nil && s.strays[l.key()] {
		s.cameLate("word of " + l.key())
	}
	if l.Kind == card.KindImage && l.sent == 0 {
		s.emit(Bypassed{URL: l.URL})
	}
}

func (e LoadAdvanced) apply(s *Scheduler) {
	if l := s.progressOn(e.ID); l != nil {
		l.received += e.Bytes
	}
}

func (e LoadEnded) apply(s *Scheduler) {
	if l := s.progressOn(e.ID); l != nil {
		s.finish(l)
	}
}

func (e SocketUsed) apply(s *Scheduler) {
	switch l := s.progressOn(e.ID); {
	case l == nil:
	case e.Sent:
		l.socket.pageSent++
	default:
		l.socket.taken++
	}
}

func (e Blocking) apply(s *Scheduler) {
	s.blocking[e.URL] = true
	s.clock.pushes.loads++
	s.barrier.noticed()
}

func (e Bodiless) apply(s *Scheduler) {
	for _, l := range s.open {
		if l.Kind == card.KindFetch && (l.answered || l.sent > 0) && l.firstURL == e.URL {
			l.excused = true
		}
	}
	s.barrier.noticed()
}

func (e TargetGone) apply(s *Scheduler) {
	s.finishAll(func(l *load) bool { return l.Target.Handle == e.Target })
}

func (e LoadBegan) apply(s *Scheduler) {
	// The proxy tells a preflight by its headers.
	if e.Kind == card.KindPreflight {
		s.barrier.noticed()
		return
	}
	l := &load{LoadBegan: e, firstURL: e.URL, at: s.now, answered: e.Own}
	// A worker's own script is loaded for no document, and its end is never told.
	workerScript := e.Loader == "" && !e.Target.Worker && e.Kind != card.KindWebSocket
	if workerScript {
		l.Kind, l.excused = card.KindScript, true
	}
	if hop := s.byID[e.ID]; hop != nil {
		l.firstURL, l.urgent = hop.firstURL, hop.urgent
		s.finish(hop)
	}
	if e.Kind == card.KindDocument {
		s.navigationAsked(l)
	}
	if e.Target.Worker && (e.Kind == card.KindScript || e.Kind == card.KindOther) {
		l.Kind, l.urgent, l.excused = card.KindScript, true, true
	}
	if s.blocking[e.URL] || e.TopLevel || workerScript || s.playsAtOnce(l) || (e.Target.ServiceWorker && s.tabIsBlocked()) {
		l.urgent = true
		delete(s.blocking, e.URL)
	}
	if e.TopLevel {
		// The tab may be waiting for what a service worker has asked for.
		for _, other := range s.open {
			if other.Target.ServiceWorker && !other.decided {
				other.urgent = true
			}
		}
	}
	s.barrier.noticedOn(l, true)
	s.clock.pushes.note(l)
	if s.playsAtOnce(l) {
		s.clock.pushes.untimed++
	}
	s.byID[e.ID], s.open = l, append(s.open, l)
	if !e.Own {
		s.loads = append(s.loads, l)
	}
	s.answerUrgent()
}

// playsAtOnce holds for audio and video, whose decoding the page's script waits for: it cannot tell that from waiting for an answer.
func (s *Scheduler) playsAtOnce(l *load) bool {
	return l.Kind == card.KindMedia && l.usesNetwork() && s.config.Card.Format > card.FirstFormat
}

// tabIsBlocked reports whether a tab waits for its next document. Chromium
// keeps all commands from it until then.
func (s *Scheduler) tabIsBlocked() bool {
	return slices.ContainsFunc(s.open, func(l *load) bool { return l.TopLevel && !l.answered })
}

func (s *Scheduler) finish(l *load) {
	l.ended = true
	s.turnover++
	if l.held == nil && !l.answered && l.usesNetwork() {
		s.abandoned[l.key()]++
	}
	delete(s.byID, l.ID)
	s.open = slices.DeleteFunc(s.open, func(other *load) bool { return other == l })
}

func (s *Scheduler) finishAll(which func(*load) bool) {
	s.barrier.stir()
	for _, l := range slices.Clone(s.open) {
		if which(l) {
			s.finish(l)
		}
	}
}
