package appliance

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// illustrations holds run ids by card.
func (a *Appliance) illustrations() cardstore.Collection[string] {
	return cardstore.Records[string](a.store, "illustrations")
}

// Illustration returns a plain run of a card with a picture of each step, as it
// stands. All viewers of a card share one, which the first of them starts.
func (a *Appliance) Illustration(ctx context.Context, cardID string) (evidence.Run, error) {
	// A card that breaks its run must not cost a run for each look at its page.
	const restAfterError = time.Minute
	illustrations := a.illustrations()
	id, err := illustrations.Get(ctx, cardID)
	if err == nil {
		var run evidence.Run
		if run, err = a.store.Run(ctx, id); err == nil && (run.Status != evidence.Errored || time.Since(run.CreatedAt) < restAfterError) {
			return run, nil
		}
	}
	if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
		return evidence.Run{}, err
	}
	planned, err := a.planRun(ctx, model.RunRequest{Card: cardID, Options: evidence.Options{Trace: true}})
	if err != nil {
		return evidence.Run{}, err
	}
	// Of several viewers at once, the one who claims the attempt starts it.
	attempt := cardID + " " + time.Now().UTC().Truncate(restAfterError).Format(time.RFC3339) + " " + id
	if err = illustrations.Create(ctx, attempt, planned.run.ID); errors.Is(err, cardstore.ErrExists) {
		return evidence.Run{Card: cardID, Status: evidence.Queued}, nil
	} else if err != nil {
		return evidence.Run{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if err = a.enqueue(ctx, planned); err == nil {
		err = illustrations.Put(ctx, cardID, planned.run.ID)
	}
	return planned.run, errors.Join(err, illustrations.Delete(ctx, attempt))
}

// Illustrated returns the run that has the pictures of run's steps: the card's
// illustration when run was a plain replay without a trace, and else run itself.
func (a *Appliance) Illustrated(ctx context.Context, run evidence.Run) (evidence.Run, error) {
	if o := run.Options; o.Trace || o.State || needsJob(o) || len(o.Overlays) > 0 || !run.Status.Ended() || run.Status == evidence.Errored {
		return run, nil
	}
	return a.Illustration(ctx, run.Card)
}
