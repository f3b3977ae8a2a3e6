package stage

import (
	"context"
	"math"

	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// A journey is followed by a stretch of page time, in which its checks come to rest and changed
// code may still do harm. A stage that stays open takes it as the journey ends. A run takes it
// last of all, so that its outline and its measurements are those of its last frame.

// closing is the state of that stretch.
type closing struct {
	// withEvidence puts it off until the evidence is taken.
	withEvidence bool
	// forApp is set when all of it must pass, whether or not a check needs that.
	forApp bool
	over   bool
}

// due reports, once, that the journey has come to its closing stretch.
func (c *closing) due(runner *steps.Runner) bool {
	due := !c.over && runner.Finished()
	c.over = c.over || due
	return due
}

// pass lets the stretch pass, but not beyond untilMS.
func (c *closing) pass(ctx context.Context, runner *steps.Runner, untilMS float64) error {
	if err := runner.SettleChecks(ctx, untilMS); err != nil || !c.forApp {
		return err
	}
	return runner.Tabs.Wait(ctx, min(untilMS, runner.ClosesAt())-runner.Tabs.World.Now().MS)
}

// closeRun lets a run's closing stretch pass. What the page does beyond the end of its capture counts for
// its checks alone, since the card cannot tell whether that is new: asCaptured holds the misses and the console until then.
func (s inspector) closeRun(ctx context.Context) (asCaptured *evidence.Run, err error) {
	untilMS := s.runner.CapturedUntil()
	if err := s.closing.pass(ctx, s.runner, untilMS); err != nil || math.IsInf(untilMS, 1) {
		return nil, err
	}
	asCaptured = &evidence.Run{Console: s.console(ctx), Misses: []evidence.Miss{}}
	s.world.Traffic(asCaptured)
	return asCaptured, s.runner.SettleChecks(ctx, math.Inf(1))
}
