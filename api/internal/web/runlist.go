package web

import (
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// runList is a page of runs, with what tells them apart.
type runList struct {
	Runs []runRow
	Next string
}

type runRow struct {
	model.RunSummary
	// Baseline is set for a run whose frames are a baseline, and Other for a run of another revision than the one shown.
	Baseline, Other bool
}

// listRuns lists the runs of all revisions of the card with this whole id, or all runs when it is empty.
func (s *Site) listRuns(ctx context.Context, cardID string, window lists.Page) (runList, error) {
	runs, runsErr := s.appliance.Runs.OfLineage(ctx, cardID, window)
	baselines, err := s.appliance.Baselines.List(ctx)
	return runList{Next: runs.Next, Runs: lists.Map(runs.Runs, func(run model.RunSummary) runRow {
		promoted := slices.ContainsFunc(baselines.Baselines, func(b evidence.Baseline) bool { return b.Run == run.ID })
		return runRow{RunSummary: run, Baseline: promoted, Other: cardID != "" && run.Card != cardID}
	})}, errors.Join(runsErr, err)
}
