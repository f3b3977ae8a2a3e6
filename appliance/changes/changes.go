// Package changes relates a change of code to cards: which it may affect, and whether it
// broke a run.
package changes

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/impact"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
)

// Judge reads the recent runs of cards.
type Judge struct {
	workers int
	store   *cardstore.Store
	cards   *cards.Library
	runs    *runs.Archive
}

func New(workers int, store *cardstore.Store, cards *cards.Library, runs *runs.Archive) *Judge {
	return &Judge{workers: workers, store: store, cards: cards, runs: runs}
}

// recentRuns is how far back a card's runs are read for its coverage or its base.
const recentRuns = 30

// Affected tells which cards a change to some files may affect, by what their recent runs executed.
func (j *Judge) Affected(ctx context.Context, req model.AffectedRequest) (model.AffectedList, error) {
	if slices.Contains(req.Files, "") {
		return model.AffectedList{}, fault.Invalidf(model.CodeBadRequest, "a changed file has an empty name; give paths such as src/Cart.jsx")
	}
	cards, known := make([]model.AffectedCard, len(req.Cards)), make([]impact.Knowledge, len(req.Cards))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.workers)
	for i, id := range req.Cards {
		group.Go(func() error {
			summary, err := j.cards.Find(ctx, id)
			if err != nil {
				return err
			}
			runs, _, err := j.store.Runs(ctx, cardstore.RunQuery{Card: summary.ID, Lineage: summary.Lineage, Limit: recentRuns})
			cards[i], known[i] = model.AffectedCard{Card: summary.ID, Name: summary.Name}, impact.Learn(runs)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return model.AffectedList{}, err
	}
	changes := lists.Map(req.Files, func(file string) impact.Change { return impact.Change{File: file, TopLevel: req.TopLevels[file]} })
	for i, decision := range impact.Decide(known, changes) {
		cards[i].Affected, cards[i].Reason = decision.Affected, decision.Reason
	}
	return model.AffectedList{Cards: cards}, nil
}
