package baselines

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/compare"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Pin notes in a run that is about to be queued what it will be checked
// against. The runs of a verification or an experiment get none: their status
// must speak of the card's checks alone.
func (k *Keeper) Pin(ctx context.Context, run *evidence.Run, choice *model.BaselineChoice) error {
	if choice == nil {
		stored, err := k.records().Get(ctx, run.Lineage)
		if err == nil {
			run.Baseline = &evidence.BaselineCheck{Against: stored}
		} else if !errors.Is(err, cardstore.ErrNotFound) {
			return err
		}
		return nil
	}
	if choice.Use == nil {
		if choice.Required {
			run.Baseline = &evidence.BaselineCheck{Against: evidence.Baseline{Lineage: run.Lineage, State: run.Options.State, Routes: run.Options.Routes}}
		}
		return nil
	}
	baseline := *choice.Use
	if baseline.Lineage != run.Lineage || len(baseline.Frames) == 0 {
		return fault.Invalidf(model.CodeBadBaseline, "the baseline %.80q is not of this card or of one of its revisions; promote a run of the card", baseline.Name)
	}
	if err := compare.CheckOptions(baseline.Pixels); err != nil {
		return fault.Invalidf(model.CodeBadBaseline, "the baseline %.80q: %v", baseline.Name, err)
	}
	run.Baseline = &evidence.BaselineCheck{Against: baseline}
	return k.keepPictures(ctx, baseline, choice.Pictures)
}

// keepPictures stores the PNGs that came with a caller's baseline.
func (k *Keeper) keepPictures(ctx context.Context, baseline evidence.Baseline, pictures [][]byte) error {
	sent := map[string]bool{}
	for i, picture := range pictures {
		if _, err := png.DecodeConfig(bytes.NewReader(picture)); err != nil {
			return fault.Invalidf(model.CodeBadBaseline, "picture %d of the baseline %.80q is not a PNG: %v", i+1, baseline.Name, err)
		}
		blob, err := k.store.PutBlob(ctx, bytes.NewReader(picture))
		if err != nil {
			return err
		}
		sent[blob.SHA256] = true
	}
	for _, frame := range baseline.Frames {
		if !sent[frame.SHA256] {
			return fault.Invalidf(model.CodeBadBaseline, "no picture that was sent is the frame %.80q of the baseline %.80q; send the PNG of each frame", frame.Name, baseline.Name)
		}
	}
	return nil
}

// Check compares a run with the baseline that was pinned for it. A
// difference fails the run, and so does another renderer, where nothing was
// checked that the caller counted on. Options that depart from the baseline
// were the caller's own choice, and are only reported.
func (k *Keeper) Check(ctx context.Context, pinned *evidence.BaselineCheck, run *evidence.Run) error {
	if pinned == nil || len(pinned.Against.Frames)+len(run.Frames) == 0 {
		return nil
	}
	check, err := compare.Baseline(pinned.Against, *run, k.runs.Pictures(ctx))
	if err != nil {
		return fmt.Errorf("checking the baseline: %w", err)
	}
	run.Baseline = &check
	if run.Status == evidence.Passed && check.Result != evidence.Same && compare.Departure(check.Against, run.Options) == "" {
		run.Status, run.Reason = evidence.Failed, check.Reason
	}
	return nil
}
