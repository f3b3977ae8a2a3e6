package steps

import (
	"context"
	"math"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Finished reports whether every step has run.
func (r *Runner) Finished() bool { return r.finished && !r.Stopped }

// SettleChecks lets page time pass until every check is at rest, but not past untilMS.
func (r *Runner) SettleChecks(ctx context.Context, untilMS float64) error {
	p := everything
	p.untilMS = untilMS
	if err := r.watch.await(ctx, p); err != nil {
		return err
	}
	return r.watch.awaitLate(ctx, untilMS)
}

// ForgetChecks leaves the checks as they stand, for when a person takes the page over.
func (r *Runner) ForgetChecks() { r.watch.standing, r.watch.late.checks = nil, nil }

// ClosesAt is the page time at which the stretch ends that follows the journey. It begins
// when the page last did what a step waited for: a check that fails waits in vain.
func (r *Runner) ClosesAt() float64 {
	if !r.subject.leavesAnswers() {
		return 0
	}
	for _, step := range slices.Backward(r.Steps) {
		switch {
		case step.Action == card.Capture || step.Status == card.StepSkipped:
		case step.Status == card.StepOK:
			return step.EndMS + ClosingMS
		default:
			return step.StartMS + ClosingMS
		}
	}
	return r.openedMS + ClosingMS
}

// CapturedUntil is the page time up to which the card knows what its page does.
// Captures of the first format had no closing stretch.
func (r *Runner) CapturedUntil() float64 {
	c, n := r.Card, LastActing(r.Journey)
	if !r.watch.firstFormat {
		return math.Inf(1)
	}
	if len(c.Outcomes) == 0 || n > len(c.Outcomes) {
		return 0
	}
	endMS := c.Outcomes[len(c.Outcomes)-1].EndMS
	if n == 0 {
		return endMS
	}
	return r.Steps[n-1].StartMS + endMS - c.Outcomes[n-1].StartMS
}
