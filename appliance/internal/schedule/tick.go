package schedule

import "math"

const (
	// TickMS is the page time between two frames.
	TickMS = 16.666
	// FrameLagMS is how far a frame is stamped behind its page time. A document's
	// animation clock takes a frame's time, blurred at random by up to 0.1 ms. But it
	// never goes back, and when it is read between frames it moves on by exact
	// intervals. So it is read before each frame, whose stamp it has then passed.
	FrameLagMS = TickMS + marginMS
	// marginMS is more than the barrier's microseconds ever add up to.
	marginMS = 2
	// framesAfterChange is how many frames a change needs: one to start its
	// transitions and observers, and one to show what those did.
	framesAfterChange = 2
)

// clock is what is remembered between ticks.
type clock struct {
	// nativeMS is where Chromium's virtual clock stands, in page time.
	nativeMS float64
	pushes   pushes
	// bornMS is Chromium's clock when the newest document had been created.
	bornMS float64
	// drawnMS is the time of the latest frame, and activity the realms' at the end of its tick.
	drawnMS        float64
	activity       int
	quietFrames    int
	animationEndMS float64
}

// markAfter is the first tick that is clearly later than ms.
func markAfter(ms float64) float64 { return markFrom(ms + marginMS) }

// markFrom is the first tick not earlier than ms.
func markFrom(ms float64) float64 {
	const sameMS = 0.0005
	return math.Round(math.Ceil((ms-sameMS)/TickMS)*TickMS*1000) / 1000
}

// tickTo runs the timers up to pageMS, a frame there, and then releases the answers that are due.
func (s *Scheduler) tickTo(pageMS float64) task {
	return func() Action {
		s.now.MS = max(pageMS, markAfter(max(s.now.MS, s.furthest())))
		s.cadence.realmsMS = s.now.MS
		rest := s.barrier.rest
		timersDue := rest.nextTimerMS <= s.now.MS
		// With no timer to run, the realms' clocks can move in the frame's own round trip.
		withFrame := !timersDue && !rest.threads
		s.then(s.reachFrame, s.frame(withFrame, s.now.MS), s.settle, s.releaseDue(releasesInOneTick), s.endReleases, s.endTick)
		if timersDue {
			s.log.note(s.now, "timers")
			s.then(s.settle)
		}
		if !withFrame {
			s.then(func() Action { return Advance{PageMS: s.now.MS} })
			// A document that a timer opens takes its time from Chromium's clock.
			if s.now.MS-s.furthest() > 1.5*TickMS {
				return s.runTo(s.now.MS - TickMS)
			}
		}
		return nil
	}
}

func (s *Scheduler) reachFrame() Action {
	// A load that ends in the tick it began in pushes Chromium's clock on by 10 ms.
	// And a document's first frame must be stamped later than its creation.
	s.now.MS = max(s.now.MS, markAfter(s.furthest()), markFrom(s.clock.bornMS+FrameLagMS+0.2))
	return s.runTo(s.now.MS)
}

func (s *Scheduler) frame(advance bool, timersMS float64) task {
	return func() Action {
		frame := Frame{PageMS: s.now.MS, Jumped: s.now.MS-s.clock.drawnMS > 1.5*TickMS}
		if advance {
			frame.AdvanceMS = timersMS
		}
		s.clock.drawnMS = s.now.MS
		s.clock.quietFrames++
		s.log.note(s.now, "frame")
		return frame
	}
}

func (s *Scheduler) endTick() Action {
	if activity := s.barrier.rest.activity; activity != s.clock.activity {
		s.clock.activity, s.clock.quietFrames = activity, 0
	}
	return nil
}
