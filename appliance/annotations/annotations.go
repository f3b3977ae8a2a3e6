// Package annotations keeps the notes that people draw on a frame or a stage.
package annotations

import (
	"context"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/appliance/stages"
	"github.com/reprobox/reprobox/cardstore"
)

// Board holds the annotations of a store.
type Board struct {
	life   *life.Life
	store  *cardstore.Store
	cards  *cards.Library
	runs   *runs.Archive
	stages *stages.Manager
}

func New(life *life.Life, store *cardstore.Store, cards *cards.Library, runs *runs.Archive, stages *stages.Manager) *Board {
	return &Board{life: life, store: store, cards: cards, runs: runs, stages: stages}
}

func (b *Board) records() cardstore.Collection[model.Annotation] {
	return cardstore.Records[model.Annotation](b.store, "annotations")
}

// Get returns one annotation.
func (b *Board) Get(ctx context.Context, id string) (model.Annotation, error) {
	note, err := b.records().Get(ctx, id)
	return note, fault.OrNotFound(err, model.CodeAnnotationNotFound, "no annotation has the id %.80q; list the annotations", id)
}

// List lists the annotations that fit a query, newest first.
func (b *Board) List(ctx context.Context, query model.AnnotationQuery) (model.AnnotationList, error) {
	// The note may be written through another process, so there is no notice of it.
	const recheck = 500 * time.Millisecond
	if s := query.Status; s != "" && s != model.AnnotationOpen && s != model.AnnotationResolved {
		return model.AnnotationList{}, fault.Invalidf(model.CodeBadRequest, "the status %.80q is unknown; use open or resolved", s)
	}
	var revisions model.CardList
	if query.Card != "" {
		var err error
		if revisions, err = b.cards.History(ctx, query.Card); err != nil {
			return model.AnnotationList{}, err
		}
	}
	unwanted := func(note model.Annotation) bool {
		return query.Status != "" && note.Status != query.Status || query.Run != "" && note.Run != query.Run || query.Stage != "" && note.Stage != query.Stage ||
			query.Card != "" && !slices.ContainsFunc(revisions.Cards, func(c model.CardSummary) bool { return c.ID == note.Card })
	}
	for deadline := time.Now().Add(query.Wait); ; {
		records, err := b.records().List(ctx, "")
		notes := slices.DeleteFunc(lists.Map(records, func(r cardstore.Record[model.Annotation]) model.Annotation { return r.Value }), unwanted)
		if err != nil || len(notes) > 0 || !time.Now().Before(deadline) || b.life.Draining() {
			slices.SortFunc(notes, func(x, y model.Annotation) int { return y.CreatedAt.Compare(x.CreatedAt) })
			return model.AnnotationList{Annotations: notes}, err
		}
		select {
		case <-ctx.Done():
			return model.AnnotationList{}, ctx.Err()
		case <-time.After(min(recheck, time.Until(deadline))):
		}
	}
}

// Resolve marks an annotation as dealt with.
func (b *Board) Resolve(ctx context.Context, id string, req model.ResolveRequest) (model.Annotation, error) {
	if len(req.Reply) > maxNoteBytes {
		return model.Annotation{}, fault.Invalidf(model.CodeBadAnnotation, "the reply is longer than %d bytes; say briefly what was done", maxNoteBytes)
	}
	note, err := b.Get(ctx, id)
	if err != nil || note.Status == model.AnnotationResolved && req.Reply == "" {
		return note, err
	}
	note.Status, note.ResolvedAt, note.Reply = model.AnnotationResolved, time.Now().UTC(), req.Reply
	return note, b.records().Put(ctx, id, note)
}

// Delete removes an annotation. The next gc takes its pictures.
func (b *Board) Delete(ctx context.Context, id string) error {
	if _, err := b.Get(ctx, id); err != nil {
		return err
	}
	return b.records().Delete(ctx, id)
}

// Needed is every note's pictures, and the run of one that is still open.
func (b *Board) Needed(ctx context.Context, n *cardstore.Needed) error {
	notes, err := b.records().List(ctx, "")
	for _, note := range notes {
		n.Blobs = append(n.Blobs, note.Value.Frame, note.Value.Crop)
		if note.Value.Status == model.AnnotationOpen {
			n.Runs = append(n.Runs, note.Value.Run)
		}
	}
	return err
}

// ForgetCard removes the annotations on a card, and counts them.
func (b *Board) ForgetCard(ctx context.Context, id string) (int, error) {
	return records.DeleteWhere(ctx, b.records(), func(note model.Annotation) bool { return note.Card == id })
}
