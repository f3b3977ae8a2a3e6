package steps

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// attempt is one step being run.
type attempt struct {
	card.Step
	runner    *Runner
	tabs      *tabs.Set
	n         int
	timeoutMS float64
	ofJourney bool
	result    evidence.Step
	begun     bool
	// frame is the hash of the frame that the step took.
	frame string
	// check is the index of the check that it made.
	check *int
}

func (a *attempt) value() string {
	if a.Value == nil {
		return ""
	}
	return *a.Value
}

// begin marks the moment from which what happens belongs to the step.
func (a *attempt) begin() {
	if a.begun {
		return
	}
	a.begun = true
	a.tabs.World.BeginStep(a.n)
	a.result.StartMS = a.tabs.World.Now().MS
	if !a.Action.Watches() {
		a.runner.Journal.ExpectDialog(a.Dialog)
	}
}

func (a *attempt) play(ctx context.Context) error {
	if a.PauseMS > 0 {
		if err := a.tabs.Wait(ctx, float64(a.PauseMS)); err != nil {
			return err
		}
	}
	if a.ofJourney {
		if err := a.runner.watch.catchUp(ctx, a.n); err != nil {
			return err
		}
	}
	if !a.Action.Watches() {
		if err := a.runner.watch.beforeActing(ctx, a.n); err != nil {
			return err
		}
	}
	// Input that makes the page leave or close is input that worked.
	if err := a.perform(ctx); err != nil && !errors.Is(err, browser.ErrGone) {
		return err
	}
	return a.runner.subject.end(ctx, a)
}
