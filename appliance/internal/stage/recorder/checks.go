package recorder

import (
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Add records a check, a picture or a manual step.
func (r *Recorder) Add(ctx context.Context, step *card.Step) error {
	if step == nil || !slices.Contains([]card.Action{card.Expect, card.Capture, card.Manual}, step.Action) {
		return tabs.Stop("add an expect, a capture or a manual step; do anything else in the page")
	}
	if err := step.Validate(); err != nil {
		return err
	}
	if err := r.takeScrolls(ctx, true); err != nil {
		return err
	}
	if step.Action == card.Capture {
		step.Tab = r.tabs.Shown().Index
	}
	// The person has done the waiting, and a bug's check is meant to fail.
	now := *step
	now.TimeoutMS, now.PauseMS, now.Transient = 1, 0, true
	since := r.restingSince()
	result, err := r.runner.Run(ctx, len(r.progress.Steps)+1, now, true)
	if err == nil && result.Status == card.StepStopped {
		err = errors.New(result.Error)
	}
	if err != nil {
		r.abandon()
		return err
	}
	r.tabs.DrawnMS = since
	r.keep(*step, result)
	return nil
}

// End ends the journey with a picture, so that a replay waits for what the person waited for.
func (r *Recorder) End(ctx context.Context) error {
	if done := r.progress.Steps; len(r.tabs.Browser.OpenTabs()) == 0 || len(done) > 0 && done[len(done)-1].Action == card.Capture {
		return nil
	}
	return r.Add(ctx, &card.Step{Action: card.Capture, Name: "final"})
}
