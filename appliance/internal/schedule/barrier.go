package schedule

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// maxHandOvers lets time pass under a page and a worker that never stop talking.
	maxHandOvers = 2000
	// Work off the page's thread ends in a task, which runs only in a RunFor. So the
	// barrier gives one after each pause, and the pauses grow.
	firstPause   = 250 * time.Microsecond
	longestPause = 8 * time.Millisecond
	// trust is how long the barrier waits on the realms' word before it asks them.
	trust = 50 * time.Millisecond
)

// barrier is the wait for the page to come to rest. It goes in rounds: the page's
// tasks run, the realms report, and the page is at rest if nothing is under way.
type barrier struct {
	// rest is how the realms stood when the barrier last cleared.
	rest survey
	// stirred is set when the page was given something since its tasks last ran.
	stirred bool
	// doubt is set when something has happened since the last roll call that may have
	// pushed Chromium's clock, or of which more may be on its way.
	doubt bool
	// releasing is set while a tick's answers are released. They share one roll call, which owed asks for.
	releasing, owed bool
	// born is set when a document has been created since the barrier last cleared.
	born bool

	pause     time.Duration
	handOvers int
	// called is set when this round had a roll call. calledAt is the real time of the last
	// one, or of the barrier's start, and activity what it found.
	called   bool
	calledAt time.Duration
	activity int
	stall    stopwatch
}

func (b *barrier) progress() { b.stall.reset() }

func (b *barrier) noticed() {
	b.doubt = true
	b.progress()
}

// noticedOn is noticed for a load. One that keeps to its plan lasts too long to push Chromium's clock.
func (b *barrier) noticedOn(l *load, planned bool) {
	if !b.releasing || !planned || !l.usesNetwork() || l.urgent || l.Kind == card.KindDocument {
		b.doubt = true
	}
	b.owed = true
	b.progress()
}

func (b *barrier) stir() {
	b.stirred = true
	b.noticed()
}

func (Stirred) apply(s *Scheduler)  { s.barrier.noticed() }
func (TasksRan) apply(s *Scheduler) { s.barrier.stirred = false }

func (s *Scheduler) settle() Action {
	b := &s.barrier
	b.pause, b.handOvers, b.calledAt, b.activity = firstPause, 0, s.real, -1
	b.progress()
	return s.round()
}

func (s *Scheduler) round() Action {
	s.barrier.called = false
	s.then(s.listen)
	return s.runTasks()
}

// listen goes by what the realms have told, unless that cannot be enough.
func (s *Scheduler) listen() Action {
	b, v := &s.barrier, s.survey()
	trusted := s.real-b.calledAt < trust
	switch {
	case trusted && s.takingIn():
		s.then(s.round)
		return s.pause()
	// Nothing orders the events of two tabs or threads, but an answer follows all that its own has told.
	case v.threads || v.tabs || v.unwatched:
		return s.callRoll()
	// A receipt for a write pushes the clock unseen.
	case v.busy == "" && (b.doubt || s.clock.pushes.untimed > 0):
		return s.callRoll()
	case !trusted && s.waitingFor(v) != "":
		return s.callRoll()
	}
	return s.judge()
}

func (s *Scheduler) callRoll() Action {
	b := &s.barrier
	// A task that ran after the clock had stopped pushes it only with the next RunFor, so this call cannot see that.
	b.called, b.calledAt, b.doubt, b.owed = true, s.real, b.doubt && b.stirred, false
	call := RollCall{NativeMS: s.clock.nativeMS}
	for _, r := range s.realms {
		if !r.asked {
			r.asked = r.Target.Worker
			call.Realms = append(call.Realms, r.Handle)
		}
	}
	s.then(s.hearRoll(call.NativeMS))
	return call
}

func (s *Scheduler) hearRoll(expectedMS float64) task {
	return func() Action {
		b := &s.barrier
		if s.workerOwesAnswer() {
			if s.stalledFor(workerPatience) {
				s.giveUp("a worker was busy for over %s of real time", workerPatience)
			}
			s.then(s.hearRoll(expectedMS))
			return Wait{Limit: longestLap}
		}
		v := s.survey()
		moved := v.activity != b.activity
		if b.activity = v.activity; moved {
			b.pause = firstPause
		}
		// A message may be between two threads unless two roll calls agree.
		if drifted := s.clock.nativeMS != expectedMS; drifted || (v.threads && moved) {
			b.doubt = true
			return s.round()
		}
		return s.judge()
	}
}

// judge ends the round. If something is under way it waits a little first, because a
// request that reaches the proxy gives the page nothing to do.
func (s *Scheduler) judge() Action {
	s.pair()
	if s.waitingFor(s.survey()) == "" {
		return s.conclude()
	}
	s.then(func() Action {
		s.pair()
		what := s.waitingFor(s.survey())
		if what == "" {
			return s.conclude()
		}
		if s.stalledFor(patience) {
			s.giveUp("the page waited over %s of real time for %s", patience, what)
		}
		return s.round()
	})
	return s.pause()
}

func (s *Scheduler) stalledFor(limit time.Duration) bool {
	// Whoever works out an answer has a limit of their own.
	if s.deciding > 0 {
		s.barrier.progress()
	}
	return s.barrier.stall.read(s.real) > limit
}

func (s *Scheduler) pause() Action {
	limit := s.barrier.pause
	s.barrier.pause = min(limit+limit/2, longestPause)
	return Wait{Limit: limit}
}

// conclude clears the barrier, unless the page has more to do.
func (s *Scheduler) conclude() Action {
	b, v := &s.barrier, s.survey()
	switch {
	case b.stirred || (b.doubt && !b.called):
		return s.round()
	case v.ready != nil && b.handOvers < maxHandOvers:
		b.handOvers++
		b.doubt = true
		s.then(s.round)
		return HandOver{Realm: v.ready}
	}
	v.wantsFrame = v.wantsFrame || v.ready != nil
	b.rest, s.settled = v, v.counts
	if b.born {
		b.born, s.clock.bornMS = false, s.furthest()
	}
	s.log.flush()
	return s.decide()
}
