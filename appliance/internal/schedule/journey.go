package schedule

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// stepSlackMS is how much later than its delay something waits for the step
// that it followed in the capture, and how much sooner it may come with it.
const stepSlackMS = 1000

// journey is how far the steps have come, beside how they went in the capture.
type journey struct {
	// starts holds the page time at which each step began.
	starts map[int]float64
	// reached is the latest step that has caught up, and reachedMS when it had.
	reached   int
	reachedMS float64
	// used holds the exchanges that the page has asked for.
	used map[int]bool
	// within holds, for each step, the data exchanges that began and ended in it.
	within map[int][]int
}

func newJourney(c *card.Card) journey {
	j := journey{starts: map[int]float64{0: 0}, used: map[int]bool{}, within: map[int][]int{}}
	for i, x := range c.Exchanges {
		if (x.Kind == card.KindFetch || x.Kind == card.KindXHR) && x.Ending != card.EndOpen && x.Start.Step == x.End.Step {
			j.within[x.Start.Step] = append(j.within[x.Start.Step], i)
		}
	}
	return j
}

func (j *journey) reach(n int, nowMS float64) { j.reached, j.reachedMS = n, nowMS }

// unasked lists those of a step's exchanges that the page has not asked for yet.
func (j *journey) unasked(step int) []int {
	j.within[step] = slices.DeleteFunc(j.within[step], func(i int) bool { return j.used[i] })
	return j.within[step]
}

func (e StepBegan) apply(s *Scheduler) {
	s.now.Step, s.journey.starts[e.N] = e.N, s.now.MS
	s.clock.quietFrames = 0
	s.barrier.noticed()
	s.log.note(s.now, "step begins")
}

// OwedUntil is how long step n must wait at most, as things stand.
func (s *Scheduler) OwedUntil(n int) float64 {
	c := s.config.Card
	if s.config.WithoutJourney || n > len(c.Outcomes) {
		return 0
	}
	for _, l := range s.open {
		next, has := s.pendingOn(l)
		if has && !l.overdue && next.recorded != nil && next.recorded.Step != card.NoStep && next.recorded.Step < n {
			return math.Inf(1)
		}
	}
	// A request that a timer sent in the capture's pause has not been sent yet.
	until, previousStart := 0.0, 0.0
	if n > 1 {
		previousStart = c.Outcomes[n-2].StartMS
	}
	for _, i := range s.journey.unasked(n - 1) {
		until = max(until, s.journey.starts[n-1]+c.Exchanges[i].Start.MS-previousStart+2*TickMS)
	}
	if s.config.Timeline {
		// It goes on with the next tick, and may then wait another for its element to stand still.
		until = max(until, c.Outcomes[n-1].StartMS-TickMS)
	}
	return until
}

// afterItsStep is when something is due that came after a later step than its
// request, and so may be that step's effect.
func (s *Scheduler) afterItsStep(dueMS float64, recorded card.Moment) float64 {
	outcomes := s.config.Card.Outcomes
	if began, hasBegun := s.journey.starts[recorded.Step]; hasBegun && recorded.Step <= len(outcomes) {
		return min(dueMS, began+recorded.MS-outcomes[recorded.Step-1].StartMS+stepSlackMS)
	}
	if recorded.Step > s.now.Step {
		return max(dueMS, s.journey.starts[s.now.Step]) + stepSlackMS
	}
	return dueMS
}

// heldForItsStep reports whether a load's next message is a push that followed an action which is still
// to come. It waits however long that takes. But changed code may offer the action only once it has
// the message, so that is released just before the step would stop for want of its element.
func (s *Scheduler) heldForItsStep(l *load, recorded card.Moment) (untilMS float64, held bool) {
	if l.sent == 0 || s.firstFormat() || l.plan.Socket == nil && !strings.HasPrefix(l.plan.Header.Get("Content-Type"), "text/event-stream") {
		return 0, false
	}
	steps := s.config.Card.Journey
	for cause := min(recorded.Step, len(steps)); cause > s.now.Step; cause-- {
		switch step := steps[cause-1]; {
		case step.Action.Watches():
		case s.journey.reached != cause:
			return math.Inf(1), true
		default:
			timeoutMS := float64(cmp.Or(step.TimeoutMS, card.DefaultTimeoutMS))
			return s.journey.reachedMS + max(timeoutMS-stepSlackMS, timeoutMS/2), true
		}
	}
	return 0, false
}
