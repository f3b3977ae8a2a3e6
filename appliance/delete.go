package appliance

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// DeleteCard removes a card, or every revision of it, with its runs, links and
// annotations. The lineage's baseline goes with its last revision.
func (a *Appliance) DeleteCard(ctx context.Context, id string, allRevisions bool) (model.Deleted, error) {
	deleted := model.Deleted{Cards: []string{}}
	summary, err := a.findCard(ctx, id)
	if err != nil {
		return deleted, err
	}
	revisions, err := a.store.History(ctx, summary.Lineage)
	if err != nil {
		return deleted, err
	}
	doomed := []cardstore.Summary{summary}
	if allRevisions && len(revisions) > 0 {
		doomed = revisions
	}
	if len(doomed) >= len(revisions) {
		if err := a.baselines().Delete(ctx, summary.Lineage); err != nil {
			return deleted, err
		}
	}
	for _, revision := range doomed {
		if err := a.deleteRevision(ctx, revision, &deleted); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// deleteRevision removes the card last, so that a deletion that was cut short can be repeated.
func (a *Appliance) deleteRevision(ctx context.Context, summary cardstore.Summary, deleted *model.Deleted) error {
	links, err := deleteWhere(ctx, a.LinkRecords(), func(link LinkRecord) bool { return link.Card == summary.ID })
	if err != nil {
		return err
	}
	notes, err := deleteWhere(ctx, a.annotations(), func(note model.Annotation) bool { return note.Card == summary.ID })
	if err != nil {
		return err
	}
	if _, err := deleteWhere(ctx, a.experiments(), func(x experimentRecord) bool { return x.Card == summary.ID }); err != nil {
		return err
	}
	runs, err := a.store.RunIDsOfCard(ctx, summary.ID)
	if err == nil {
		err = a.deleteRuns(ctx, runs)
	}
	if err == nil {
		err = a.store.DeleteCard(ctx, summary.ID)
	}
	if err != nil {
		return err
	}
	deleted.Cards = append(deleted.Cards, summary.ID)
	deleted.Runs, deleted.Links, deleted.Annotations = deleted.Runs+len(runs), deleted.Links+links, deleted.Annotations+notes
	a.Audit(ctx, "card.delete", "card", summary.ID, "name", summary.Name)
	return nil
}

// DeleteRun removes a run with its findings and the links that show it. A run
// that is damaged can be deleted by its whole id.
func (a *Appliance) DeleteRun(ctx context.Context, id string) error {
	if run, err := a.Run(ctx, id, 0); err == nil {
		id = run.ID
	} else if !errors.Is(err, cardstore.ErrDamaged) {
		return err
	}
	if _, err := deleteWhere(ctx, a.LinkRecords(), func(link LinkRecord) bool { return link.Run == id }); err != nil {
		return err
	}
	if err := a.deleteRuns(ctx, []string{id}); err != nil {
		return err
	}
	a.Audit(ctx, "run.delete", "run", id)
	return nil
}

// deleteRuns also stops the work on those that are under way.
func (a *Appliance) deleteRuns(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if err := a.store.DeleteRun(ctx, id); err != nil && !errors.Is(err, cardstore.ErrNotFound) {
			return err
		}
		a.announceEnd(id)
	}
	return a.forgetRuns(ctx, ids)
}

// forgetRuns removes the records about runs that are gone.
func (a *Appliance) forgetRuns(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	gone := map[string]bool{}
	for _, id := range ids {
		gone[id] = true
	}
	_, verifications := deleteWhere(ctx, a.verifications(), func(v verification) bool {
		return slices.ContainsFunc(v.Runs, func(id string) bool { return gone[id] })
	})
	_, illustrations := deleteWhere(ctx, a.illustrations(), func(run string) bool { return gone[run] })
	return errors.Join(verifications, illustrations,
		deleteOfRuns(ctx, a.findings(), gone), deleteOfRuns(ctx, a.jobs(), gone), deleteOfRuns(ctx, a.deaths(), gone))
}

// deleteOfRuns is for records whose key is RUN or RUN/MORE.
func deleteOfRuns[T any](ctx context.Context, records cardstore.Collection[T], runs map[string]bool) error {
	keys, err := records.Keys(ctx, "")
	for _, key := range keys {
		if run, _, _ := strings.Cut(key, "/"); err == nil && runs[run] {
			err = records.Delete(ctx, key)
		}
	}
	return err
}

func deleteWhere[T any](ctx context.Context, records cardstore.Collection[T], doomed func(T) bool) (int, error) {
	all, err := records.List(ctx, "")
	if err != nil {
		return 0, err
	}
	var keys []string
	for _, record := range all {
		if doomed(record.Value) {
			keys = append(keys, record.Key)
		}
	}
	return len(keys), deleteKeys(ctx, records, keys)
}

func deleteKeys[T any](ctx context.Context, records cardstore.Collection[T], keys []string) error {
	for _, key := range keys {
		if err := records.Delete(ctx, key); err != nil {
			return err
		}
	}
	return nil
}
