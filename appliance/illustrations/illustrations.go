// Package illustrations gives each card one run with a picture of every step, for its pages.
package illustrations

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/links"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runner"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Gallery holds the run that illustrates each card.
type Gallery struct {
	store  *cardstore.Store
	runner *runner.Runner
	links  *links.Records
}

func New(store *cardstore.Store, runner *runner.Runner, links *links.Records) *Gallery {
	return &Gallery{store: store, runner: runner, links: links}
}

// Needed is each live link's own run, and the one that draws its card's steps.
func (g *Gallery) Needed(ctx context.Context, n *cardstore.Needed) error {
	links, err := g.links.List(ctx, "")
	for _, link := range links {
		if time.Now().After(link.Value.ExpiresAt) {
			continue
		}
		drawn, err := g.records().Get(ctx, link.Value.Card)
		if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
			return err
		}
		n.Runs = append(n.Runs, link.Value.Run, drawn)
	}
	return err
}

// records holds run ids by card.
func (g *Gallery) records() cardstore.Collection[string] {
	return cardstore.Records[string](g.store, "illustrations")
}

// OfCard returns a plain run of a card with a picture of each step, as it
// stands. All viewers of a card share one, which the first of them starts.
func (g *Gallery) OfCard(ctx context.Context, cardID string) (evidence.Run, error) {
	// A card that breaks its run must not cost a run for each look at its page.
	const restAfterError = time.Minute
	drawn := g.records()
	id, err := drawn.Get(ctx, cardID)
	if err == nil {
		var run evidence.Run
		if run, err = g.store.Run(ctx, id); err == nil && (run.Status != evidence.Errored || time.Since(run.CreatedAt) < restAfterError) {
			return run, nil
		}
	}
	if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
		return evidence.Run{}, err
	}
	planned, err := g.runner.Plan(ctx, model.RunRequest{Card: cardID, Options: evidence.Options{Trace: true}})
	if err != nil {
		return evidence.Run{}, err
	}
	// Of several viewers at once, the one who claims the attempt starts it.
	attempt := cardID + " " + time.Now().UTC().Truncate(restAfterError).Format(time.RFC3339) + " " + id
	if err = drawn.Create(ctx, attempt, planned.Run.ID); errors.Is(err, cardstore.ErrExists) {
		return evidence.Run{Card: cardID, Status: evidence.Queued}, nil
	} else if err != nil {
		return evidence.Run{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if err = g.runner.Enqueue(ctx, planned); err == nil {
		err = drawn.Put(ctx, cardID, planned.Run.ID)
	}
	return planned.Run, errors.Join(err, drawn.Delete(ctx, attempt))
}

// OfRun returns the run that has the pictures of run's steps: the card's
// illustration when run was a plain replay without a trace, and else run itself.
func (g *Gallery) OfRun(ctx context.Context, run evidence.Run) (evidence.Run, error) {
	if o := run.Options; o.Trace || o.State || runner.NeedsJob(o) || len(o.Overlays) > 0 || !run.Status.Ended() || run.Status == evidence.Errored {
		return run, nil
	}
	return g.OfCard(ctx, run.Card)
}

// ForgetRuns removes the illustrations whose runs are gone.
func (g *Gallery) ForgetRuns(ctx context.Context, gone map[string]bool) error {
	_, err := records.DeleteWhere(ctx, g.records(), func(run string) bool { return gone[run] })
	return err
}
