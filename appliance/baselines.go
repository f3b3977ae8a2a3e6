package appliance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/compare"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// baselines are kept by lineage.
func (a *Appliance) baselines() cardstore.Collection[evidence.Baseline] {
	return cardstore.Records[evidence.Baseline](a.store, "baselines")
}

// Promote makes a run's frames the baseline of its card and of every revision of it.
func (a *Appliance) Promote(ctx context.Context, req model.PromoteRequest) (evidence.Baseline, error) {
	run, err := a.endedRun(ctx, req.Run)
	if err != nil {
		return evidence.Baseline{}, err
	}
	if why := unfitForBaseline(run); why != "" {
		return evidence.Baseline{}, invalid(model.CodeBadBaseline, "run %s cannot be a baseline: %s", run.ID, why)
	}
	baseline := evidence.Baseline{
		Lineage: run.Lineage, Name: run.Name, Run: run.ID, Card: run.Card, PromotedAt: time.Now().UTC(),
		Renderer: run.Renderer, State: run.Options.State, Routes: run.Options.Routes, Frames: run.Frames,
	}
	if req.Pixels != nil {
		baseline.Pixels = *req.Pixels
		if err := checkPixels(baseline.Pixels, run.Frames); err != nil {
			return evidence.Baseline{}, err
		}
	}
	if req.Detached {
		return baseline, nil
	}
	if req.Pixels == nil {
		earlier, err := a.baselines().Get(ctx, run.Lineage)
		if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
			return evidence.Baseline{}, err
		}
		baseline.Pixels = earlier.Pixels
	}
	for _, frame := range run.Frames {
		if err := a.store.TouchBlob(ctx, frame.SHA256); err != nil {
			return evidence.Baseline{}, err
		}
	}
	if err := a.baselines().Put(ctx, run.Lineage, baseline); err != nil {
		return evidence.Baseline{}, err
	}
	a.Audit(ctx, "baseline.promote", "card", run.Card, "run", run.ID)
	return baseline, nil
}

func unfitForBaseline(run evidence.Run) string {
	switch {
	case run.Options.Live:
		return "it is live, so its pixels will not come again; promote a replay"
	case len(run.Options.Overlays) > 0:
		return "its overlays changed what the page was told; promote a run without them"
	case run.Status == evidence.Errored || run.Status == evidence.Stopped:
		return "it did not reach its end (" + run.Reason + "); promote a run that did"
	case len(run.Frames) == 0:
		return "it took no frame; add a capture step to the card with `reprobox edit`, and run it again"
	}
	return ""
}

// Baselines lists the stored baselines.
func (a *Appliance) Baselines(ctx context.Context) (model.BaselineList, error) {
	records, err := a.baselines().List(ctx, "")
	list := mapped(records, func(r cardstore.Record[evidence.Baseline]) evidence.Baseline { return r.Value })
	slices.SortStableFunc(list, func(x, y evidence.Baseline) int { return cmp.Compare(x.Name, y.Name) })
	return model.BaselineList{Baselines: list}, err
}

// Baseline returns the stored baseline of a card's lineage.
func (a *Appliance) Baseline(ctx context.Context, cardID string) (evidence.Baseline, error) {
	summary, err := a.findCard(ctx, cardID)
	if err != nil {
		return evidence.Baseline{}, err
	}
	baseline, err := a.baselines().Get(ctx, summary.Lineage)
	return baseline, orNotFound(err, model.CodeNoBaseline, "the store has no baseline for the card %.12s; promote one of its runs", summary.ID)
}

// RemoveBaseline deletes the stored baseline of a card's lineage.
func (a *Appliance) RemoveBaseline(ctx context.Context, cardID string) error {
	baseline, err := a.Baseline(ctx, cardID)
	if err != nil {
		return err
	}
	if err := a.baselines().Delete(ctx, baseline.Lineage); err != nil {
		return err
	}
	a.Audit(ctx, "baseline.remove", "card", baseline.Card, "run", baseline.Run)
	return nil
}

// pinBaseline notes in a run that is about to be queued what it will be checked
// against. The runs of a verification or an experiment get none: their status
// must speak of the card's checks alone.
func (a *Appliance) pinBaseline(ctx context.Context, planned *plannedRun) error {
	choice, run := planned.job.Request.Baseline, &planned.run
	planned.job.Request.Baseline = nil
	if choice == nil {
		stored, err := a.baselines().Get(ctx, run.Lineage)
		if err == nil {
			run.Baseline = &evidence.BaselineCheck{Against: stored}
		} else if !errors.Is(err, cardstore.ErrNotFound) {
			return err
		}
		return nil
	}
	if choice.Use == nil {
		return nil
	}
	baseline := *choice.Use
	if baseline.Lineage != run.Lineage || len(baseline.Frames) == 0 {
		return invalid(model.CodeBadBaseline, "the baseline %.80q holds no frames of this card's lineage; promote a run of the card", baseline.Name)
	}
	if err := compare.CheckOptions(baseline.Pixels); err != nil {
		return invalid(model.CodeBadBaseline, "the baseline %.80q: %v", baseline.Name, err)
	}
	run.Baseline = &evidence.BaselineCheck{Against: baseline}
	return a.keepPictures(ctx, baseline, choice.Pictures)
}

// keepPictures stores the PNGs that came with a caller's baseline.
func (a *Appliance) keepPictures(ctx context.Context, baseline evidence.Baseline, pictures [][]byte) error {
	sent := map[string]bool{}
	for i, picture := range pictures {
		if _, err := png.DecodeConfig(bytes.NewReader(picture)); err != nil {
			return invalid(model.CodeBadBaseline, "picture %d of the baseline %.80q is not a PNG: %v", i+1, baseline.Name, err)
		}
		blob, err := a.store.PutBlob(ctx, bytes.NewReader(picture))
		if err != nil {
			return err
		}
		sent[blob.SHA256] = true
	}
	for _, frame := range baseline.Frames {
		if !sent[frame.SHA256] {
			return invalid(model.CodeBadBaseline, "no picture that was sent is the frame %.80q of the baseline %.80q; send the PNG of each frame", frame.Name, baseline.Name)
		}
	}
	return nil
}

// checkBaseline compares a run with the baseline that was pinned for it. A
// difference fails the run, and so does another renderer, where nothing was
// checked that the caller counted on. Options that depart from the baseline
// were the caller's own choice, and are only reported.
func (a *Appliance) checkBaseline(ctx context.Context, pinned *evidence.BaselineCheck, run *evidence.Run) error {
	if pinned == nil {
		return nil
	}
	check, err := compare.Baseline(pinned.Against, *run, a.pictures(ctx))
	if err != nil {
		return fmt.Errorf("checking the baseline: %w", err)
	}
	run.Baseline = &check
	if run.Status == evidence.Passed && check.Result != evidence.Same && compare.Departure(check.Against, run.Options) == "" {
		run.Status, run.Reason = evidence.Failed, check.Reason
	}
	return nil
}

// CanBeBaseline reports whether [Appliance.Promote] would take a run.
func CanBeBaseline(run evidence.Run) bool { return run.Status.Ended() && unfitForBaseline(run) == "" }
