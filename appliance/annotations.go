package appliance

import (
	"context"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

func (a *Appliance) annotations() cardstore.Collection[model.Annotation] {
	return cardstore.Records[model.Annotation](a.store, "annotations")
}

// Annotation returns one annotation.
func (a *Appliance) Annotation(ctx context.Context, id string) (model.Annotation, error) {
	note, err := a.annotations().Get(ctx, id)
	return note, orNotFound(err, model.CodeAnnotationNotFound, "no annotation has the id %.80q; list the annotations", id)
}

// Annotations lists the annotations that fit a query, newest first.
func (a *Appliance) Annotations(ctx context.Context, query model.AnnotationQuery) (model.AnnotationList, error) {
	// The note may be written through another process, so there is no notice of it.
	const recheck = 500 * time.Millisecond
	if s := query.Status; s != "" && s != model.AnnotationOpen && s != model.AnnotationResolved {
		return model.AnnotationList{}, invalid(model.CodeBadRequest, "the status %.80q is unknown; use open or resolved", s)
	}
	var revisions model.CardList
	if query.Card != "" {
		var err error
		if revisions, err = a.History(ctx, query.Card); err != nil {
			return model.AnnotationList{}, err
		}
	}
	unwanted := func(note model.Annotation) bool {
		return query.Status != "" && note.Status != query.Status || query.Run != "" && note.Run != query.Run || query.Stage != "" && note.Stage != query.Stage ||
			query.Card != "" && !slices.ContainsFunc(revisions.Cards, func(c model.CardSummary) bool { return c.ID == note.Card })
	}
	for deadline := time.Now().Add(query.Wait); ; {
		records, err := a.annotations().List(ctx, "")
		notes := slices.DeleteFunc(mapped(records, func(r cardstore.Record[model.Annotation]) model.Annotation { return r.Value }), unwanted)
		if err != nil || len(notes) > 0 || !time.Now().Before(deadline) || a.ShuttingDown() {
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

// ResolveAnnotation marks an annotation as dealt with.
func (a *Appliance) ResolveAnnotation(ctx context.Context, id string, req model.ResolveRequest) (model.Annotation, error) {
	if len(req.Reply) > maxNoteBytes {
		return model.Annotation{}, invalid(model.CodeBadAnnotation, "the reply is longer than %d bytes; say briefly what was done", maxNoteBytes)
	}
	note, err := a.Annotation(ctx, id)
	if err != nil || note.Status == model.AnnotationResolved && req.Reply == "" {
		return note, err
	}
	note.Status, note.ResolvedAt, note.Reply = model.AnnotationResolved, time.Now().UTC(), req.Reply
	return note, a.annotations().Put(ctx, id, note)
}

// DeleteAnnotation removes an annotation. The next gc takes its pictures.
func (a *Appliance) DeleteAnnotation(ctx context.Context, id string) error {
	if _, err := a.Annotation(ctx, id); err != nil {
		return err
	}
	return a.annotations().Delete(ctx, id)
}
