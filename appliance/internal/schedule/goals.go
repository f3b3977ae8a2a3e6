package schedule

import (
	"math"
	"time"
)

// Goal is what the driver wants of the page.
type Goal interface{ begin(*Scheduler) task }

type (
	// Settle is reached when the page has finished all that it can without more time or another answer.
	Settle struct{}
	// Tick moves on by one frame.
	Tick struct{}
	// Pass moves on to the next tick in which something can happen, but not past UntilMS.
	Pass struct{ UntilMS float64 }
	// CatchUp lets time pass until the page has what it had in the capture when step N began.
	CatchUp struct{ N int }
	// Quiet lets time pass until the answers that are due within LimitMS have come.
	Quiet struct{ LimitMS float64 }
	// RunTasks lets the page's tasks run once, and waits for nothing else.
	RunTasks struct{}
)

func (Settle) begin(s *Scheduler) task {
	// The driver may have given the page input, of which no event tells.
	s.barrier.doubt = true
	return s.settle
}

func (Tick) begin(s *Scheduler) task {
	s.barrier.doubt = true
	return s.tickTo(0)
}

func (g Pass) begin(s *Scheduler) task { return s.pass(g.UntilMS) }

func (g CatchUp) begin(s *Scheduler) task {
	return s.passWhile(func() (float64, bool) {
		until := s.OwedUntil(g.N)
		if until <= s.now.MS {
			s.journey.reach(g.N, s.now.MS)
		}
		return until, until > s.now.MS
	})
}

func (g Quiet) begin(s *Scheduler) task {
	end := s.now.MS + g.LimitMS
	return s.passWhile(func() (float64, bool) { return end, s.nextDue() <= end && s.now.MS < end })
}

func (RunTasks) begin(s *Scheduler) task { return s.runTasks }

func (s *Scheduler) passWhile(owed func() (untilMS float64, more bool)) task {
	return func() Action {
		if until, more := owed(); more {
			s.then(s.pass(until), s.passWhile(owed))
		}
		return nil
	}
}

func (s *Scheduler) pass(untilMS float64) task {
	return func() Action {
		next := min(untilMS, s.barrier.rest.nextTimerMS, s.nextDue())
		if s.clock.quietFrames < framesAfterChange || s.barrier.rest.wantsFrame {
			next = 0
		}
		s.clock.animationEndMS = math.Inf(1)
		s.then(func() Action { return s.tickTo(markFrom(min(next, s.clock.animationEndMS)))() })
		if next > markAfter(s.now.MS) {
			return AskAnimations{}
		}
		return nil
	}
}

func (e AnimationEnds) apply(s *Scheduler) { s.clock.animationEndMS = e.PageMS }

// Restless reports whether the page's code may move something in the next frame.
func (s *Scheduler) Restless() bool { return s.barrier.rest.wantsFrame || s.clock.quietFrames == 0 }

// runTasks grants a microsecond, because tasks run only while virtual time does, and a budget of nothing never ends.
func (s *Scheduler) runTasks() Action { return s.run(time.Microsecond) }
