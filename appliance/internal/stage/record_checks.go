package stage

import (
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// pick tells what a check at a point would look at. Its name never depends on its text.
func (d *Driver) pick(ctx context.Context, input model.LiveInput) error {
	p, err := spotAt(ctx, d.stage.shownTab(), input.X, input.Y, true)
	switch {
	case input.Kind == model.InputPeek && isPassing(err):
		return nil
	case err != nil:
		return err
	case input.Kind == model.InputPeek:
		d.tell(model.LiveEvent{Peeked: new(p.boxInTab())})
		return nil
	}
	picked := model.LivePick{Step: p.step(card.Expect), Label: p.Element.Describe(), Text: p.Text}
	switch p.Control {
	case page.ControlCheckbox, page.ControlRadio:
		picked.Checked = &p.Checked
	case page.ControlText, page.ControlPicker, page.ControlSelect:
		if !p.Password {
			picked.Value = &p.Value
		}
	default:
	}
	d.tell(model.LiveEvent{Picked: &picked})
	return nil
}

// addByHand records a check, a picture or a manual step.
func (r *recorder) addByHand(ctx context.Context, step *card.Step) error {
	switch {
	case r == nil:
		return stop("a replay records no steps; revise the card to add one")
	case step == nil || !slices.Contains([]card.Action{card.Expect, card.Capture, card.Manual}, step.Action):
		return stop("add an expect, a capture or a manual step; do anything else in the page")
	}
	if err := step.Validate(); err != nil {
		return err
	}
	if err := r.takeScrolls(ctx, true); err != nil {
		return err
	}
	s := r.stage
	if step.Action == card.Capture {
		step.Tab = s.shownTab().Index
	}
	// The person has done the waiting, and a bug's check is meant to fail.
	now := *step
	now.TimeoutMS, now.PauseMS = 1, 0
	since := r.restingSince()
	result, err := s.runStep(ctx, len(s.progress.steps)+1, now, true)
	if err == nil && result.Status == card.StepStopped {
		err = errors.New(result.Error)
	}
	if err != nil {
		r.abandon()
		return err
	}
	s.screen.locked(func() { s.screen.settledMS = since })
	r.keep(*step, result)
	return nil
}

// EndRecording takes a capture from its driver, and ends the journey with a
// picture, so that a replay waits for what the person waited for.
func (s *Stage) EndRecording(ctx context.Context) error {
	if d := s.driver(); d != nil {
		d.Stop()
	}
	return s.do(ctx, func(ctx context.Context) error {
		p := &s.progress
		if s.capture == nil || len(s.browser.OpenTabs()) == 0 || len(p.steps) > 0 && p.steps[len(p.steps)-1].Action == card.Capture {
			return nil
		}
		return (&recorder{stage: s}).addByHand(ctx, &card.Step{Action: card.Capture, Name: "final"})
	})
}
