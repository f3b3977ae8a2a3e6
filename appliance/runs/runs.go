// Package runs reads the stored runs, and waits for those that have not ended.
package runs

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Archive is the runs of a store.
type Archive struct {
	store *cardstore.Store
	cards *cards.Library

	endings endings
}

func New(store *cardstore.Store, cards *cards.Library) *Archive {
	return &Archive{store: store, cards: cards}
}

// Ended returns a run, or an error when it has not ended.
func (a *Archive) Ended(ctx context.Context, id string) (evidence.Run, error) {
	run, err := a.Get(ctx, id, 0)
	if err == nil && !run.Status.Ended() {
		err = fault.New(fault.Conflict, model.CodeRunNotEnded, "run %s is still %s; wait for it to end", run.ID, run.Status)
	}
	return run, err
}

// Measurements returns what was measured at the end of a run.
func (a *Archive) Measurements(ctx context.Context, id string) (model.MeasurementList, error) {
	run, err := a.Ended(ctx, id)
	if err == nil && len(run.Measurements) == 0 {
		err = fault.New(fault.Conflict, model.CodeNotMeasured, "run %s was not measured; run the card again with --measure (options.measure)", run.ID)
	}
	return model.MeasurementList{Measurements: run.Measurements}, err
}

// Get returns a run once it has ended, or as it stands after wait. The id may be cut short.
func (a *Archive) Get(ctx context.Context, id string, wait time.Duration) (evidence.Run, error) {
	// A notice of the end may be lost, or come from a process with a queue of its own.
	const recheck = time.Second
	if !ids.Valid(id) {
		if resolved, err := a.store.ResolveRun(ctx, id); err == nil {
			id = resolved
		} else if fault.Is[*cardstore.AmbiguousError](err) {
			return evidence.Run{}, err
		}
	}
	ended, stop := a.endings.watch(id)
	defer stop()
	for deadline := time.Now().Add(wait); ; {
		run, err := a.store.Run(ctx, id)
		if err != nil || run.Status.Ended() || !time.Now().Before(deadline) {
			return run, fault.OrNotFound(err, model.CodeRunNotFound, "no run has the id %.80q; see `reprobox runs`", id)
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(min(recheck, time.Until(deadline))):
		case <-ended:
			deadline = time.Time{}
		}
	}
}

// List lists the runs of a card, or all runs when cardID is empty, newest first.
func (a *Archive) List(ctx context.Context, cardID string, page lists.Page) (model.RunList, error) {
	return a.list(ctx, cardID, page, false)
}

// OfLineage is [Archive.List] with the runs of the card's other revisions.
func (a *Archive) OfLineage(ctx context.Context, cardID string, page lists.Page) (model.RunList, error) {
	return a.list(ctx, cardID, page, true)
}

func (a *Archive) list(ctx context.Context, cardID string, page lists.Page, allRevisions bool) (model.RunList, error) {
	offset, limit, err := page.Window()
	if err != nil {
		return model.RunList{}, err
	}
	query := cardstore.RunQuery{Offset: offset, Limit: limit}
	if cardID != "" {
		summary, err := a.cards.Find(ctx, cardID)
		if err != nil {
			return model.RunList{}, err
		}
		if query.Lineage = summary.Lineage; !allRevisions {
			query.Card = summary.ID
		}
	}
	runs, total, err := a.store.Runs(ctx, query)
	return model.RunList{Next: lists.NextCursor(offset, limit, total), Runs: lists.Map(runs, func(r evidence.Run) model.RunSummary {
		return model.RunSummary{ID: r.ID, Card: r.Card, Name: r.Name, Status: r.Status, Reason: r.Reason, CreatedAt: r.CreatedAt}
	})}, err
}

// Blob streams a frame, a snapshot or a download.
func (a *Archive) Blob(ctx context.Context, sha256 string) (io.ReadCloser, error) {
	content, _, err := a.store.OpenBlob(ctx, sha256)
	return content, fault.OrNotFound(err, model.CodeNotFound, "nothing is stored under the hash %.80q; take it from a run's frames, steps or downloads", sha256)
}

// Whole gives a run every list that callers count on.
func Whole(run evidence.Run) evidence.Run {
	run.Steps, run.Checks, run.Frames = lists.OrEmpty(run.Steps), lists.OrEmpty(run.Checks), lists.OrEmpty(run.Frames)
	run.Misses, run.Console, run.Requests = lists.OrEmpty(run.Misses), lists.OrEmpty(run.Console), lists.OrEmpty(run.Requests)
	return run
}

// Broken is a run that ended with err.
func Broken(run evidence.Run, err error) evidence.Run {
	e := fault.Explain(err)
	run.Status, run.ErrorCode, run.Reason = evidence.Errored, e.Code, e.Message
	return run
}

// StoppedAt is the index of the step that stopped a run, or -1.
func StoppedAt(run evidence.Run) int {
	return slices.IndexFunc(run.Steps, func(s evidence.Step) bool { return s.Status == card.StepStopped })
}
