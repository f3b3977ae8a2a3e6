// Package baselines keeps the frames that a card's runs must show, and checks runs against
// them.
package baselines

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Keeper holds one baseline for each lineage.
type Keeper struct {
	store *cardstore.Store
	cards *cards.Library
	runs  *runs.Archive
	audit *audit.Log
}

func New(store *cardstore.Store, cards *cards.Library, runs *runs.Archive, audit *audit.Log) *Keeper {
	return &Keeper{store: store, cards: cards, runs: runs, audit: audit}
}

// records are kept by lineage.
func (k *Keeper) records() cardstore.Collection[evidence.Baseline] {
	return cardstore.Records[evidence.Baseline](k.store, "baselines")
}

// Promote makes a run's frames the baseline of its card and of every revision of it.
func (k *Keeper) Promote(ctx context.Context, req model.PromoteRequest) (evidence.Baseline, error) {
	run, err := k.runs.Ended(ctx, req.Run)
	if err != nil {
		return evidence.Baseline{}, err
	}
	if why := unfitForBaseline(run); why != "" {
		return evidence.Baseline{}, fault.Invalidf(model.CodeBadBaseline, "run %s cannot be a baseline: %s", run.ID, why)
	}
	baseline := evidence.Baseline{
		Lineage: run.Lineage, Name: run.Name, Run: run.ID, Card: run.Card, PromotedAt: time.Now().UTC(),
		Renderer: run.Renderer, State: run.Options.State, Routes: run.Options.Routes, Frames: run.Frames,
	}
	if req.Pixels != nil {
		baseline.Pixels = *req.Pixels
		if err := runs.CheckPixels(baseline.Pixels, run.Frames); err != nil {
			return evidence.Baseline{}, err
		}
	}
	if req.Detached {
		return baseline, nil
	}
	if req.Pixels == nil {
		earlier, err := k.records().Get(ctx, run.Lineage)
		if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
			return evidence.Baseline{}, err
		}
		baseline.Pixels = earlier.Pixels
	}
	for _, frame := range run.Frames {
		if err := k.store.TouchBlob(ctx, frame.SHA256); err != nil {
			return evidence.Baseline{}, err
		}
	}
	if err := k.records().Put(ctx, run.Lineage, baseline); err != nil {
		return evidence.Baseline{}, err
	}
	k.audit.Record(ctx, "baseline.promote", "card", run.Card, "run", run.ID)
	return baseline, nil
}

func unfitForBaseline(run evidence.Run) string {
	switch {
	case run.Options.Live:
		return "it ran against the real backend, so no replay would draw the same pixels; promote a replay"
	case len(run.Options.Overlays) > 0:
		return "its overlays changed the card's answers; promote a run without them"
	case run.Status == evidence.Errored || run.Status == evidence.Stopped:
		return "it did not reach its end (" + run.Reason + "); promote a run that did"
	case len(run.Frames) == 0:
		return "it took no frame; add a capture step to the card with `reprobox edit`, and run it again"
	}
	return ""
}

// List lists the stored baselines.
func (k *Keeper) List(ctx context.Context) (model.BaselineList, error) {
	records, err := k.records().List(ctx, "")
	list := lists.Map(records, func(r cardstore.Record[evidence.Baseline]) evidence.Baseline { return r.Value })
	slices.SortStableFunc(list, func(x, y evidence.Baseline) int { return cmp.Compare(x.Name, y.Name) })
	return model.BaselineList{Baselines: list}, err
}

// Get returns the stored baseline of a card's lineage.
func (k *Keeper) Get(ctx context.Context, cardID string) (evidence.Baseline, error) {
	summary, err := k.cards.Find(ctx, cardID)
	if err != nil {
		return evidence.Baseline{}, err
	}
	baseline, err := k.records().Get(ctx, summary.Lineage)
	return baseline, fault.OrNotFound(err, model.CodeNoBaseline, "the store has no baseline for the card %.12s; promote one of its runs", summary.ID)
}

// Remove deletes the stored baseline of a card's lineage.
func (k *Keeper) Remove(ctx context.Context, cardID string) error {
	baseline, err := k.Get(ctx, cardID)
	if err != nil {
		return err
	}
	if err := k.records().Delete(ctx, baseline.Lineage); err != nil {
		return err
	}
	k.audit.Record(ctx, "baseline.remove", "card", baseline.Card, "run", baseline.Run)
	return nil
}

// Fit reports whether [Keeper.Promote] would take a run.
func Fit(run evidence.Run) bool { return run.Status.Ended() && unfitForBaseline(run) == "" }

func (k *Keeper) Needed(ctx context.Context, n *cardstore.Needed) error {
	list, err := k.List(ctx)
	for _, baseline := range list.Baselines {
		n.Runs = append(n.Runs, baseline.Run)
		for _, frame := range baseline.Frames {
			n.Blobs = append(n.Blobs, frame.SHA256)
		}
	}
	return err
}

// ForgetLineage removes the baseline of a lineage, if it has one.
func (k *Keeper) ForgetLineage(ctx context.Context, lineage string) error {
	return k.records().Delete(ctx, lineage)
}
