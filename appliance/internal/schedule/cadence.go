package schedule

import (
	"math"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// longestGapMS is the most that something is held back to keep its distance from the release before it.
	longestGapMS = 1000
	// longestPullMS is the most that it is brought forward for that.
	longestPullMS = 100
)

// cadence is the latest release that has a place in the capture. Ticks would put
// answers that came 3 ms apart either 0 or 17 ms apart. That shows only if a timer
// then runs on the wrong side of the second, so only then is the distance kept.
type cadence struct {
	recorded *card.Moment
	// tickMS is the tick of that release, and atMS what the realms' clocks showed.
	tickMS, atMS float64
	// realmsMS is where their clocks have been moved to, which may be between two ticks.
	realmsMS float64
}

func (c *cadence) released(recorded *card.Moment, nowMS float64) {
	if recorded != nil {
		c.recorded, c.tickMS, c.atMS = recorded, nowMS, math.Floor(c.realmsMS)
	}
}

// inCadence moves next to its recorded distance from the release before it, if the page could tell the difference.
func (s *Scheduler) inCadence(next pending) pending {
	c, r, rest := s.cadence, next.recorded, s.barrier.rest
	if s.firstFormat() || c.recorded == nil || r.Step != c.recorded.Step || next.sinceMS > c.tickMS {
		return next
	}
	gapMS := r.MS - c.recorded.MS
	atMS := c.atMS + gapMS
	switch {
	case gapMS < 0 || gapMS > longestGapMS || next.earliestMS > c.tickMS:
	case next.dueMS <= max(atMS, s.now.MS) && c.realmsMS < atMS && (rest.nextTimerMS <= atMS || (rest.wantsFrame && gapMS >= TickMS)):
		next.dueMS, next.betweenTicks = atMS, true
	case next.dueMS > s.now.MS && gapMS < TickMS && next.dueMS-atMS <= longestPullMS && r.Step <= max(s.now.Step, 0) &&
		(rest.nextTimerMS <= markFrom(next.dueMS) || c.realmsMS >= atMS):
		next.dueMS, next.betweenTicks = atMS, true
	}
	return next
}

// afterLatestRelease is when a push, or a file that waited for its turn, is due by its recorded distance from the release
// before it. Its own delay also holds all the time that the captured page spent computing, which a replay does not take.
func (s *Scheduler) afterLatestRelease(next pending) float64 {
	c, recorded := s.cadence, next.recorded
	if s.firstFormat() || recorded == nil || c.recorded == nil || recorded.Step != c.recorded.Step || recorded.MS < c.recorded.MS || next.sinceMS > c.tickMS {
		return math.Inf(1)
	}
	return c.tickMS + recorded.MS - c.recorded.MS
}

// outOfTheWay brings first forward if it holds up an answer that came after it in the capture. With the same code,
// such an answer is due sooner only because first's delay holds time that the captured page spent computing.
// Waiting that out once more would let the page's timers overtake both.
func (s *Scheduler) outOfTheWay(first pending) pending {
	if !s.config.SameCode || s.firstFormat() || first.recorded.Step > s.now.Step {
		return first
	}
	dueMS := first.dueMS
	for _, l := range s.open {
		// The browser may have kept a file back, and a person may have paused between two steps.
		if l.sent > 0 || l.plannedAhead() || (first.load.sent == 0 && l.at.Step != first.load.at.Step) {
			continue
		}
		if behind, has := s.pendingOn(l); has && behind.recorded != nil {
			dueMS = min(dueMS, max(behind.dueMS, first.earliestMS))
		}
	}
	if dueMS < first.dueMS-longestPullMS {
		first.dueMS = dueMS
	}
	return first
}

// runTimersTo moves the realms' clocks on within a tick.
func (s *Scheduler) runTimersTo(pageMS float64) task {
	return func() Action {
		s.cadence.realmsMS = pageMS
		s.log.note(s.now, "timers up to %.0f ms", pageMS)
		return Advance{PageMS: pageMS, WithinTick: true}
	}
}

// firstFormat reports whether the card must replay as it did in the first release, with the same pixels.
func (s *Scheduler) firstFormat() bool { return s.config.Card.Format == card.FirstFormat }
