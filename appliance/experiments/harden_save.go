package experiments

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/symptom"
	"github.com/reprobox/reprobox/appliance/internal/variant"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// SaveHardenFinding makes a card of its own lineage that holds the answers of a
// finding's first variant, and a check that fails until the page copes with them.
func (l *Lab) SaveHardenFinding(ctx context.Context, id string, number int, req model.SaveFindingRequest) (model.SavedFinding, error) {
	x, err := l.Get(ctx, id, 0)
	switch {
	case err != nil:
		return model.SavedFinding{}, err
	case !x.Ended():
		return model.SavedFinding{}, fault.New(fault.Conflict, model.CodeBadRequest, "the experiment is still running, and its findings may get other numbers; wait for it, or cancel it")
	case number < 1 || number > len(x.Findings):
		return model.SavedFinding{}, fault.NotFoundf(model.CodeNotFound, "there is no finding %d; the experiment has %d", number, len(x.Findings))
	}
	finding := x.Findings[number-1]
	run, err := l.runs.Get(ctx, finding.Run, 0)
	if err != nil {
		return model.SavedFinding{}, err
	}
	b, err := l.openRig(ctx, x.Card, x.Options, req.Tunnel)
	if err != nil {
		return model.SavedFinding{}, err
	}
	defer b.close()
	r := &reproduction{rig: b, symptom: finding.Symptom, overlays: run.Options.Overlays}
	r.sameData = slices.ContainsFunc(x.Variants, func(v model.Variant) bool { return v.Run == finding.Run && v.Kind == model.OrderVariant })
	c, err := r.card(ctx)
	if err != nil {
		return model.SavedFinding{}, err
	}
	// Saving a finding twice gives the same card.
	c.Lineage, c.Parent, c.Change = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, x.ID, " ", number, " ", req.Name))), "", ""
	c.Name = cmp.Or(req.Name, c.Name+", "+finding.Variants[0])
	c.Bug = card.Bug{Description: fmt.Sprintf("The card %.12s with one change: %s", x.Card, finding.Variants[0]), Observed: finding.Symptom.Detail}
	saved := model.SavedFinding{}
	if saved.Card, run, err = b.writeWithRun(ctx, c, r.bare()); err != nil {
		return saved, err
	}
	if saved.Run, saved.Fails = run.ID, run.Status != evidence.Passed; !saved.Fails {
		saved.Notes = append(saved.Notes, "no check could be written for this symptom, so the saved card passes; see it with `run --measure` or `open`, and add a check with `edit --add`")
	}
	if x.Options.Serve {
		saved.Notes = append(saved.Notes, "it was found on the app's server, and the card's own pages do not show it, so judge a fix with `run --app --serve`")
	} else if x.Options.App != "" {
		saved.Notes = append(saved.Notes, "it was found on an app and the card holds the captured code, so run it with --app")
	}
	return saved, nil
}

// reproduction builds the card of one finding.
type reproduction struct {
	*rig
	symptom  model.Symptom
	overlays []evidence.Overlay
	// sameData is set when only the order was changed, so that every check still applies.
	sameData bool
}

// bare are the options for a card that has the overlays in it.
func (r *reproduction) bare() evidence.Options {
	options := r.options
	options.Overlays = nil
	return options
}

func (r *reproduction) card(ctx context.Context) (*card.Card, error) {
	plain := setup{card: r.opened.Card, options: r.options, watch: true}
	changed := plain
	changed.options.Overlays = r.overlays
	trials, err := r.tryAll(ctx, plain, changed)
	if err != nil {
		return nil, err
	}
	if err := hungUnchanged(trials[:1]); err != nil {
		return nil, err
	}
	kept := r.stepsToKeep(trials[0].Run, trials[1].Run)
	sound, err := cardedit.Cut(r.opened, kept, nil)
	if err != nil {
		return nil, err
	}
	c, err := cardedit.Cut(r.opened, kept, nil)
	if err == nil {
		err = variant.Bake(c, r.bodies, r.overlays, trials[1].Run)
	}
	if err != nil || r.symptom.Kind == model.FailedCheck || r.symptom.Kind == model.PageHung {
		return c, err
	}
	// The time that the symptom took to show must pass again: that of a step that went, or of coming to rest.
	if last := r.symptom.Step - 1; last >= 0 && !slices.Contains(kept, last) {
		took := trials[0].Run.Steps[last].EndMS - trials[0].Run.Steps[last].StartMS
		c.Journey = append(c.Journey, card.Step{Action: card.Wait, MS: int(took) + restMS(r.overlays)})
	} else if trials[1].Last().Step == r.symptom.Step {
		c.Journey = append(c.Journey, card.Step{Action: card.Wait, MS: restMS(r.overlays)})
	}
	detectors := symptom.Detectors(trials[0], trials[1], r.symptom)
	return c, r.addChecks(ctx, c, sound, detectors, symptom.Landmarks(trials[0], r.symptom.Step))
}

// stepsToKeep ends the journey where the symptom shows, and leaves out the steps that
// fail with or without it: the card must pass once this one bug is fixed.
func (r *reproduction) stepsToKeep(plain, changed evidence.Run) []int {
	var kept []int
	for i, step := range changed.Steps[:min(r.symptom.Step, len(changed.Steps))] {
		if step.Status == card.StepOK && plain.Steps[i].Status != card.StepFailed || r.sameData && plain.Steps[i].Status == card.StepOK || r.symptom.Kind == model.PageHung {
			kept = append(kept, i)
		}
	}
	if r.symptom.Kind == model.PageHung && len(kept) < len(plain.Steps) {
		kept = append(kept, len(kept))
	}
	return kept
}

// addChecks replays the candidates with and without the change. It adds one that
// tells the two apart, and if need be a landmark, so that a fix can be verified.
func (r *reproduction) addChecks(ctx context.Context, c, sound *card.Card, detectors, landmarks []card.Step) error {
	steps, candidates := c.Journey, slices.Concat(detectors, landmarks)
	for i := range candidates {
		candidates[i].TimeoutMS = lingerMS
	}
	c.Journey = slices.Concat(steps, candidates)
	sound.Journey = c.Journey
	trials, err := r.tryAll(ctx, setup{card: sound, options: r.options}, setup{card: c, options: r.bare()})
	if err != nil {
		return err
	}
	went := func(trial, candidate int, status card.StepStatus) bool {
		ran := trials[trial].Run.Steps
		return len(steps)+candidate < len(ran) && ran[len(steps)+candidate].Status == status
	}
	c.Journey = steps
	for i, check := range detectors {
		if went(0, i, card.StepOK) && went(1, i, card.StepFailed) {
			c.Journey = append(c.Journey, check)
			break
		}
	}
	// A crash may take the landmark along. Then it fails too, until the fix.
	for _, status := range []card.StepStatus{card.StepOK, card.StepFailed} {
		for i, check := range landmarks {
			if at := len(detectors) + i; !c.HasPositiveCheck() && went(0, at, card.StepOK) && went(1, at, status) {
				c.Journey = append(c.Journey, check)
			}
		}
	}
	return nil
}
