package schedule

import (
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/cardstore/card"
)

// decide has the answers found to the loads and socket messages that have begun. It
// runs once the barrier is clear, in the page's own order, because an answer
// depends on the writes before it.
func (s *Scheduler) decide() Action {
	s.hearSockets()
	// A service worker may answer a load itself, so only the proxy can tell.
	aheadOfProxy := !s.barrier.rest.serviceWorker
	questions := s.ask(func(l *load) bool { return l.held != nil || (aheadOfProxy && l.plannedAhead() && !l.answered) })
	if len(questions) == 0 {
		return nil
	}
	s.then(func() Action {
		s.log.flush()
		return nil
	})
	return Decide{Questions: questions}
}

func (s *Scheduler) ask(which func(*load) bool) (questions []Question) {
	for _, l := range s.open {
		if !l.decided && !l.urgent && which(l) {
			l.decided, l.nativeMS = true, s.furthest()
			questions = append(questions, Question{Request: l.request(), load: l})
			s.log.note(s.now, "request %s %s", l.Method, l.URL)
		}
	}
	return questions
}

func (e Decided) apply(s *Scheduler) {
	l := e.Question.load
	l.adopt(e.Plan)
	s.barrier.progress()
	if e.Plan.Exchange != nil {
		s.journey.used[*e.Plan.Exchange] = true
	}
	if !l.urgent {
		s.log.hold(l, "will be answered")
		return
	}
	s.deciding--
	s.log.hold(l, "is answered at once")
	// Only a tab's document can be taken in a part at a time.
	for l.sent < len(l.plan.Parts) && (l.sent == 0 || !l.TopLevel || l.plan.Parts[l.sent-1].Size == 0) {
		s.release(l)
	}
}

func (e Heard) apply(s *Scheduler) {
	if r := s.requests[e.Request]; r != nil && r.load != nil {
		r.load.socket.arrived++
		r.load.socket.heard = append(r.load.socket.heard, e)
		s.barrier.progress()
	}
}

func (s *Scheduler) hearSockets() {
	for _, l := range s.open {
		for _, heard := range l.socket.heard {
			replies, miss := l.plan.Socket.Heard(heard.Data, heard.Binary)
			s.post(l, replies)
			if miss != nil {
				miss.Step = s.now.Step
				s.socketMisses = append(s.socketMisses, *miss)
				s.log.note(s.now, "message of %d bytes to %s misses", len(heard.Data), l.URL)
			} else {
				s.log.note(s.now, "message of %d bytes to %s calls up %d", len(heard.Data), l.URL, len(replies))
			}
		}
		l.socket.heard = nil
	}
}

func (s *Scheduler) post(l *load, messages []answer.Message) {
	for _, message := range messages {
		l.socket.outbox = append(l.socket.outbox, outgoing{message, s.now})
	}
}

// answerStray answers a request of which DevTools has told nothing.
func (s *Scheduler) answerStray(r *request, kind card.Kind) {
	l := &load{LoadBegan: LoadBegan{Method: r.Method, URL: r.URL, Kind: kind}, at: s.now, held: r, urgent: true, excused: true}
	s.loads, r.load = append(s.loads, l), l
	s.answerNow(l)
}

func (s *Scheduler) answerUrgent() {
	// Backwards, so that a service worker's request is not taken by the page's that caused it.
	for _, l := range slices.Backward(s.open) {
		if l.urgent && l.held == nil && !l.answered && s.claim(l) {
			s.answerNow(l)
		}
	}
}

// answerNow answers whatever the driver is doing, with no page time passing.
func (s *Scheduler) answerNow(l *load) {
	l.decided = true
	s.deciding++
	question := Question{Request: l.request(), TopLevel: l.TopLevel, load: l}
	if l.TopLevel {
		s.departures = append(s.departures, departure{question, s.real + lastWritePatience})
	} else {
		s.emit(Decide{Questions: []Question{question}})
	}
}
