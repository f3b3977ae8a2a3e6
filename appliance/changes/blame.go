package changes

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Blame judges a run by one on the base. Without baseID it takes the newest comparable run on the captured code.
func (j *Judge) Blame(ctx context.Context, runID, baseID string) (model.Blame, error) {
	run, err := j.runs.Ended(ctx, runID)
	if err != nil {
		return model.Blame{}, err
	}
	var base *evidence.Run
	if baseID != "" {
		named, err := j.runs.Ended(ctx, baseID)
		if err != nil {
			return model.Blame{}, err
		}
		base = &named
	} else if run.Card != "" && run.Options.App != "" {
		runs, _, err := j.store.Runs(ctx, cardstore.RunQuery{Card: run.Card, Lineage: run.Lineage, Limit: recentRuns})
		if err != nil {
			return model.Blame{}, err
		}
		if i := slices.IndexFunc(runs, func(r evidence.Run) bool { return r.Options.App == "" && incomparable(r, run) == "" }); i >= 0 {
			base = &runs[i]
		}
	}
	return blameOf(run, base), nil
}

func blameOf(run evidence.Run, base *evidence.Run) model.Blame {
	blame := model.Blame{Run: run.ID, Kind: model.BlameFinding}
	if base != nil {
		blame.Base = base.ID
	}
	switch {
	case run.Status == evidence.Passed:
		blame.Kind, blame.Reason = model.BlamePassed, "the run passed"
	case run.Status == evidence.Errored:
		blame.Reason = "the run broke, which says nothing about the change"
	case base == nil && run.Options.App == "":
		blame.Reason = "it fails on the captured code, so no change was tested"
	case base == nil:
		blame.Reason = "there is no comparable run on the base"
	case incomparable(*base, run) != "":
		blame.Reason = "the run on the base is not comparable: " + incomparable(*base, run)
	case base.Status != evidence.Passed:
		blame.Reason = fmt.Sprintf("it does not pass on the base either: %s", base.Reason)
	default:
		blame.Kind, blame.Reason = model.BlameRegression, "it passes on the base"
	}
	return blame
}

// incomparable names what differs between two runs besides their code.
func incomparable(base, run evidence.Run) string {
	told := func(o evidence.Options) evidence.Options {
		return evidence.Options{State: o.State, Strict: o.Strict, Routes: o.Routes, Overlays: o.Overlays, Remaps: o.Remaps}
	}
	switch {
	case base.ID == run.ID:
		return "it is the same run"
	case base.Card != run.Card:
		return "it is of another card"
	case !base.Status.Ended() || base.Status == evidence.Errored:
		return "it has no result"
	case base.Options.Live || run.Options.Live:
		return "a real backend may have answered otherwise"
	case !reflect.DeepEqual(told(base.Options), told(run.Options)):
		return "its options differ"
	case base.Renderer.Fingerprint != run.Renderer.Fingerprint:
		return "it had another browser or other fonts"
	}
	return ""
}
