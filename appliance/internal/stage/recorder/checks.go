package recorder

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// reactionMS is the least time for which a person has seen what they click.
const reactionMS = 250

// picked is an element that a check is being written for. The check is about the moment
// of the pick: a toast is gone by the time that the person has typed what it should say.
type picked struct {
	tabs.Spot
	hovers []card.Element
	atMS   float64
}

// Aim moves the page's pointer along, so that tooltips show, but leaves it where it is on the way onto one.
func (r *Recorder) Aim(ctx context.Context, tab *browser.Tab, mouse browser.Mouse, pick bool) (tabs.Spot, error) {
	var aimed page.Aimed
	p, err := tabs.Descend(ctx, tab, mouse.X, mouse.Y, func(p tabs.Spot) (_ page.Description, err error) {
		aimed, err = page.Aim(ctx, p.Doc, p.X, p.Y)
		return aimed.Description, err
	})
	switch {
	case err != nil:
	case pick:
		if err = r.takeScrolls(ctx, true); err == nil {
			r.begin()
			r.picked = &picked{p, aimed.Hovers, r.startMS}
			// A toast may have been about to leave. A tooltip stays, and its hover must not overtake what came before it.
			if len(aimed.Hovers) == 0 {
				r.picked.atMS = max(r.startMS-reactionMS, r.restingSince())
			}
		}
	case !aimed.NearRevealed && !r.runner.Card.Environment.Device.Touch:
		if err = r.Move(ctx, tab, mouse); err == nil {
			err = tab.MouseMove(ctx, mouse)
		}
	}
	return p, err
}

// Add records a check, a picture or a manual step.
func (r *Recorder) Add(ctx context.Context, step *card.Step) error {
	if step == nil || !slices.Contains([]card.Action{card.Expect, card.Capture, card.Manual}, step.Action) {
		return tabs.Stop("add an expect, a capture or a manual step; do anything else in the page")
	}
	if err := cmp.Or(step.Validate(), r.takeScrolls(ctx, true)); err != nil {
		return err
	}
	if step.Action == card.Capture {
		step.Tab = r.tabs.Shown().Index
	}
	p := r.picked
	if r.picked = nil; p != nil && reflect.DeepEqual(p.Element, step.Element) {
		return r.addPicked(ctx, *step, *p)
	}
	result, err := r.runNow(ctx, *step)
	if err == nil {
		r.keep(*step, result)
	}
	return err
}

// runNow does not wait: the person has done that, and a bug's check is meant to fail.
func (r *Recorder) runNow(ctx context.Context, step card.Step) (evidence.Step, error) {
	step.TimeoutMS, step.PauseMS, step.Transient = 1, 0, true
	since := r.restingSince()
	result, err := r.runner.Run(ctx, len(r.progress.Steps)+1, step, true)
	if r.tabs.DrawnMS = since; err == nil && result.Status == card.StepStopped {
		err = errors.New(result.Error)
	}
	if err != nil {
		r.abandon()
	}
	return result, err
}

func (r *Recorder) addPicked(ctx context.Context, step card.Step, p picked) error {
	for _, element := range p.hovers {
		hover := p.Step(card.Hover)
		hover.Element = element
		r.keep(hover, evidence.Step{Action: card.Hover, Status: card.StepOK, StartMS: p.atMS, EndMS: p.atMS, URL: r.tabs.Shown().Place().URL})
	}
	result, err := r.runNow(ctx, step)
	if err != nil {
		return err
	}
	result.StartMS, result.EndMS = p.atMS, p.atMS
	r.keep(step, result)
	now, err := page.Read(ctx, p.Doc, p.Step(card.Expect))
	if err != nil && !tabs.IsPassing(err) {
		return err
	}
	if then, known := p.reading(step); known && !now.AsSeen(card.Step{}).Holds {
		r.progress.Judge(len(r.progress.Checks)-1, then)
	}
	return nil
}

// reading is how a check stood at the pick, if it is about what the person saw there.
func (p picked) reading(step card.Step) (_ page.Reading, known bool) {
	collapsed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	switch {
	case step.Text != nil:
		return page.Reading{Holds: p.Text == collapsed(*step.Text), Actual: p.Text}, true
	case step.Contains != nil:
		return page.Reading{Holds: strings.Contains(p.Text, collapsed(*step.Contains)), Actual: p.Text}, true
	}
	return page.Reading{Holds: step.State == "visible", Actual: "visible"}, step.State == "visible" || step.State == "absent"
}

// End ends the journey with a picture, so that a replay waits for what the person waited for.
func (r *Recorder) End(ctx context.Context) error {
	if done := r.progress.Steps; len(r.tabs.Browser.OpenTabs()) == 0 || len(done) > 0 && done[len(done)-1].Action == card.Capture {
		return nil
	}
	return r.Add(ctx, &card.Step{Action: card.Capture, Name: "final"})
}
