package revisions

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// claimLife is when a claim is taken for that of a process that died.
const claimLife = time.Minute

// ReviseNewest is [Editor.Revise] for a card that must still be the newest of its
// lineage. So of two edits that are made at once, one is refused, and none is hidden.
func (ed *Editor) ReviseNewest(ctx context.Context, id string, req model.RevisionRequest) (model.CardSummary, error) {
	parent, err := ed.cards.Find(ctx, id)
	if err != nil {
		return model.CardSummary{}, err
	}
	release, err := ed.claim(ctx, parent.Lineage)
	if err != nil {
		return model.CardSummary{}, err
	}
	defer release()
	history, err := ed.store.History(ctx, parent.Lineage)
	if err != nil {
		return model.CardSummary{}, err
	}
	if len(history) > 0 && history[0].ID != parent.ID {
		return model.CardSummary{}, fault.New(fault.Conflict, model.CodeNotNewest,
			"this edit was not saved, because the card was changed meanwhile (%s); make it again on the newest revision, %.12s", history[0].Change, history[0].ID)
	}
	return ed.Revise(ctx, parent.ID, req)
}

// claim lets one edit of a lineage go on at a time, on all nodes.
func (ed *Editor) claim(ctx context.Context, lineage string) (release func(), err error) {
	claims := cardstore.Records[time.Time](ed.store, "editing")
	release = func() { _ = claims.Delete(context.WithoutCancel(ctx), lineage) } // Or else it expires.
	if since, err := claims.Get(ctx, lineage); err == nil && time.Since(since) > claimLife {
		release()
	}
	if err = claims.Create(ctx, lineage, time.Now()); errors.Is(err, cardstore.ErrExists) {
		err = fault.New(fault.Conflict, model.CodeNotNewest, "this edit was not saved, because another edit of the card is being saved; make it again on the newest revision")
	}
	return release, err
}
