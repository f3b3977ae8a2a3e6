package appliance

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Address is the host and port that the appliance listens on, if it does.
func (a *Appliance) Address() string { return a.config.Address }

// ShuttingDown tells those who wait for news that none will come.
func (a *Appliance) ShuttingDown() bool { return a.draining.Load() }

// CardSummary returns a card's summary without opening it. The id may be cut short.
func (a *Appliance) CardSummary(ctx context.Context, id string) (model.CardSummary, error) {
	summary, err := a.findCard(ctx, id)
	return summaryOf(summary), err
}

// LatestCards is [Appliance.ListCards] with only the newest revision of each card.
func (a *Appliance) LatestCards(ctx context.Context, search string, page Page) (model.CardList, error) {
	offset, limit, err := page.window()
	if err != nil {
		return model.CardList{}, err
	}
	found, total, err := a.store.Cards(ctx, cardstore.CardQuery{Search: search, Latest: true, Offset: offset, Limit: limit})
	return model.CardList{Cards: mapped(found, summaryOf), Total: total, Next: nextCursor(offset, limit, total)}, err
}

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

// session is what a browser's cookie holds, sealed.
type session struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// SealSession wraps a token so that only this appliance can unwrap it, and only until a time.
func (a *Appliance) SealSession(token string, until time.Time) ([]byte, error) {
	return a.vault.Seal("session", session{Token: token, ExpiresAt: until})
}

// SessionToken unwraps what [Appliance.SealSession] made. It is empty for anything else.
func (a *Appliance) SessionToken(sealed []byte) string {
	var s session
	if err := a.vault.Open("session", sealed, &s); err != nil || time.Now().After(s.ExpiresAt) {
		return ""
	}
	return s.Token
}

// Illustrated returns the run that has the pictures of run's steps: the card's
// illustration when run was a plain replay without a trace, and else run itself.
func (a *Appliance) Illustrated(ctx context.Context, run evidence.Run) (evidence.Run, error) {
	if o := run.Options; o.Trace || o.State || needsJob(o) || len(o.Overlays) > 0 || !run.Status.Ended() || run.Status == evidence.Errored {
		return run, nil
	}
	return a.Illustration(ctx, run.Card)
}

// CanBeBaseline reports whether [Appliance.Promote] would take a run.
func CanBeBaseline(run evidence.Run) bool { return run.Status.Ended() && unfitForBaseline(run) == "" }
