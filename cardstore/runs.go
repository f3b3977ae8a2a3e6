package cardstore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// PutRun writes a run that is queued or running, in place of its earlier
// state. It returns ErrExists once the run has ended. A run's ID (1 to 64
// letters, digits, - and _), Card, Lineage and CreatedAt never change.
func (s *Store) PutRun(ctx context.Context, run evidence.Run) error {
	if run.Status.Ended() {
		return fmt.Errorf("run %s has the status %q, so it must be finished, not put", run.ID, run.Status)
	}
	if err := s.index(ctx, run); err != nil {
		return err
	}
	if ended, err := s.bucket.exists(ctx, runFolder+run.ID); err != nil {
		return err
	} else if ended {
		return about("the result of run", run.ID, ErrExists)
	}
	return s.bucket.putJSON(ctx, pendingFolder+run.ID, run, replace)
}

// FinishRun writes a run's result, with or without a [Store.PutRun] before.
// Of all calls for one run exactly one writes; the others return ErrExists.
func (s *Store) FinishRun(ctx context.Context, run evidence.Run) error {
	if !run.Status.Ended() {
		return fmt.Errorf("run %s is still %s, so it cannot be finished", run.ID, run.Status)
	}
	if err := s.index(ctx, run); err != nil {
		return err
	}
	err := s.bucket.putJSON(ctx, runFolder+run.ID, run, ifAbsent)
	if ignore(err, ErrExists) == nil {
		_ = s.bucket.remove(ctx, pendingFolder+run.ID) // the result outranks it, and PendingRuns clears it
	}
	return about("the result of run", run.ID, err)
}

func (s *Store) index(ctx context.Context, run evidence.Run) error {
	switch {
	case !nameForm.MatchString(run.ID):
		return about("run", run.ID, ErrBadName)
	case run.Lineage != "" && !nameForm.MatchString(run.Lineage):
		return about("lineage", run.Lineage, ErrBadName)
	case run.Card != "" && !card.IsHash(run.Card):
		return about("card", run.Card, ErrBadName)
	case run.CreatedAt.Unix() <= 0:
		return fmt.Errorf("run %s has no time of creation", run.ID)
	}
	return s.bucket.mark(ctx, entryOf(run).key())
}

// Run returns the run with this whole id: its result, or else its latest state.
func (s *Store) Run(ctx context.Context, id string) (evidence.Run, error) {
	if !nameForm.MatchString(id) {
		return evidence.Run{}, about("run", id, ErrNotFound)
	}
	// The run may end between the first two reads.
	for _, folder := range []string{runFolder, pendingFolder, runFolder} {
		var run evidence.Run
		if err := s.bucket.getJSON(ctx, folder+id, &run); !errors.Is(err, ErrNotFound) {
			return run, about("run", id, err)
		}
	}
	return evidence.Run{}, about("run", id, ErrNotFound)
}

// ResolveRun is [Store.ResolveCard] for runs.
func (s *Store) ResolveRun(ctx context.Context, prefix string) (string, error) {
	id, err := s.resolve(ctx, prefix, pendingFolder, runFolder)
	return id, about("run", prefix, err)
}

// PendingRuns lists the runs that are queued or running, oldest first.
func (s *Store) PendingRuns(ctx context.Context) ([]evidence.Run, error) {
	listed, err := s.bucket.list(ctx, pendingFolder, "")
	if err != nil {
		return nil, err
	}
	runs, err := fetchAll(ctx, listed, func(ctx context.Context, o object) (evidence.Run, error) {
		run, err := s.Run(ctx, o.name)
		if err == nil && run.Status.Ended() {
			_ = s.bucket.remove(ctx, pendingFolder+o.name) // or else the next call does
			err = ErrNotFound
		}
		return run, skipDamaged(err)
	})
	slices.SortFunc(runs, func(a, b evidence.Run) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return runs, err
}

// PendingRunIDs is [Store.PendingRuns] without reading the runs, so some may just have ended.
func (s *Store) PendingRunIDs(ctx context.Context) (ids []string, err error) {
	listed, err := s.bucket.list(ctx, pendingFolder, "")
	for _, o := range listed {
		ids = append(ids, o.name)
	}
	return ids, err
}

// RunQuery selects runs. Its zero value selects all.
type RunQuery struct {
	// Card is a whole id.
	Card, Lineage string
	// Offset skips runs, and Limit bounds them unless it is 0.
	Offset, Limit int
}

// RunIDsOfCard lists all runs of a card, those of its experiments too, without reading them.
func (s *Store) RunIDsOfCard(ctx context.Context, id string) (ids []string, err error) {
	entries, err := s.runIndex(ctx, "")
	for _, e := range entries {
		if e.card == id {
			ids = append(ids, e.id)
		}
	}
	return ids, err
}

// Runs lists the runs that fit a query, newest first, and counts all that fit.
func (s *Store) Runs(ctx context.Context, query RunQuery) (page []evidence.Run, total int, err error) {
	if query.Card != "" && query.Lineage == "" {
		// The runs of a deleted card are found by a walk through all lineages.
		summary, err := s.Card(ctx, query.Card)
		if ignore(err, ErrNotFound) != nil {
			return nil, 0, err
		}
		query.Lineage = summary.Lineage
	}
	entries, err := s.runIndex(ctx, query.Lineage)
	if err != nil {
		return nil, 0, err
	}
	entries = slices.DeleteFunc(entries, func(e runEntry) bool { return e.lineage == unlisted || query.Card != "" && e.card != query.Card })
	page, err = fetchAll(ctx, window(entries, query.Offset, query.Limit), func(ctx context.Context, e runEntry) (evidence.Run, error) {
		run, err := s.Run(ctx, e.id)
		return run, skipDamaged(err)
	})
	return page, len(entries), err
}

// DeleteRun removes a run. Its blobs stay until they are collected.
func (s *Store) DeleteRun(ctx context.Context, id string) error {
	run, err := s.Run(ctx, id)
	if ignore(err, ErrDamaged) != nil {
		return err
	}
	return s.bucket.remove(ctx, pendingFolder+id, runFolder+id, entryOf(run).key())
}

// blobsOf lists the hashes that a run names, but for those of its code, which is not stored.
func blobsOf(run evidence.Run) []string {
	var sums []string
	for _, frame := range run.Frames {
		sums = append(sums, frame.SHA256)
	}
	for _, step := range run.Steps {
		sums = append(sums, step.Picture, step.Snapshot)
	}
	for _, download := range run.Downloads {
		sums = append(sums, download.SHA256)
	}
	if run.Baseline != nil {
		for _, frame := range run.Baseline.Against.Frames {
			sums = append(sums, frame.SHA256)
		}
		for _, diff := range run.Baseline.Frames {
			sums = append(sums, diff.Diff)
		}
	}
	return slices.DeleteFunc(sums, func(sum string) bool { return !card.IsHash(sum) })
}
