package housekeeping

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/links"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// DeleteCard removes a card, or every revision of it, with its runs, links and
// annotations. The lineage's baseline goes with its last revision.
func (k *Keeper) DeleteCard(ctx context.Context, id string, allRevisions bool) (model.Deleted, error) {
	deleted := model.Deleted{Cards: []string{}}
	summary, err := k.cards.Find(ctx, id)
	if err != nil {
		return deleted, err
	}
	revisions, err := k.store.History(ctx, summary.Lineage)
	if err != nil {
		return deleted, err
	}
	doomed := []cardstore.Summary{summary}
	if allRevisions && len(revisions) > 0 {
		doomed = revisions
	}
	if len(doomed) >= len(revisions) {
		if err := k.features.Baselines.ForgetLineage(ctx, summary.Lineage); err != nil {
			return deleted, err
		}
	}
	for _, revision := range doomed {
		if err := k.deleteRevision(ctx, revision, &deleted); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// deleteRevision removes the card last, so that a deletion that was cut short can be repeated.
func (k *Keeper) deleteRevision(ctx context.Context, summary cardstore.Summary, deleted *model.Deleted) error {
	revoked, err := k.features.Links.DeleteWhere(ctx, func(link links.Record) bool { return link.Card == summary.ID })
	if err != nil {
		return err
	}
	notes, err := k.features.Annotations.ForgetCard(ctx, summary.ID)
	if err != nil {
		return err
	}
	if err := k.features.Experiments.ForgetCard(ctx, summary.ID); err != nil {
		return err
	}
	runs, err := k.store.RunIDsOfCard(ctx, summary.ID)
	if err == nil {
		err = k.deleteRuns(ctx, runs)
	}
	if err == nil {
		err = k.store.DeleteCard(ctx, summary.ID)
	}
	if err == nil {
		err = k.deleteLateRuns(ctx, summary.ID)
	}
	if err != nil {
		return err
	}
	deleted.Cards = append(deleted.Cards, summary.ID)
	deleted.Runs, deleted.Links, deleted.Annotations = deleted.Runs+len(runs), deleted.Links+revoked, deleted.Annotations+notes
	k.audit.Record(ctx, "card.delete", "card", summary.ID, "name", summary.Name)
	return nil
}

// deleteLateRuns removes what was started during a card's deletion, as by a page that was showing the card.
func (k *Keeper) deleteLateRuns(ctx context.Context, cardID string) error {
	late, err := k.store.RunIDsOfCard(ctx, cardID)
	if err != nil || len(late) == 0 {
		return err
	}
	return k.deleteRuns(ctx, late)
}

// DeleteRun removes a run with its findings and the links that show it. A run
// that is damaged can be deleted by its whole id.
func (k *Keeper) DeleteRun(ctx context.Context, id string) error {
	if run, err := k.runs.Get(ctx, id, 0); err == nil {
		id = run.ID
	} else if !errors.Is(err, cardstore.ErrDamaged) {
		return err
	}
	if _, err := k.features.Links.DeleteWhere(ctx, func(link links.Record) bool { return link.Run == id }); err != nil {
		return err
	}
	if err := k.deleteRuns(ctx, []string{id}); err != nil {
		return err
	}
	k.audit.Record(ctx, "run.delete", "run", id)
	return nil
}

// deleteRuns also stops the work on those that are under way.
func (k *Keeper) deleteRuns(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if err := k.store.DeleteRun(ctx, id); err != nil && !errors.Is(err, cardstore.ErrNotFound) {
			return err
		}
		k.features.Runner.AnnounceEnd(id)
	}
	return k.features.forgetRuns(ctx, ids)
}
