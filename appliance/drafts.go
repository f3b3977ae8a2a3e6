package appliance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// A draft is a folder in the data folder, not an object in the store: nobody
// has yet agreed to keep it, and discarding it must leave nothing behind.
const (
	draftsFolder = "drafts"
	draftCard    = "draft.card"
	draftRecord  = "draft.json"
	draftLife    = 7 * 24 * time.Hour
)

func (a *Appliance) draftPath(id string, file ...string) string {
	return filepath.Join(append([]string{a.config.Home, draftsFolder, id}, file...)...)
}

// keepDraft writes a redacted card, and completes the draft that describes it.
func (a *Appliance) keepDraft(draft model.Draft, c *card.Card, blobs card.Blobs) (_ model.Draft, err error) {
	draft.Name, draft.URL, draft.Change, draft.Steps, draft.Exchanges = c.Name, c.URL, c.Change, len(c.Journey), len(c.Exchanges)
	draft.CreatedAt = time.Now().UTC()
	draft.ExpiresAt = draft.CreatedAt.Add(draftLife)
	for _, reason := range c.Support().Reasons {
		if reason.Blocks && !slices.Contains(draft.Warnings, reason.Detail) {
			draft.Warnings = append(draft.Warnings, reason.Detail)
		}
	}
	if err := os.MkdirAll(a.draftPath(draft.ID), 0o700); err != nil {
		return draft, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(a.draftPath(draft.ID))
		}
	}()
	file, err := os.Create(a.draftPath(draft.ID, draftCard))
	if err != nil {
		return draft, err
	}
	_, err = card.Write(file, c, blobs)
	if err := errors.Join(err, file.Close()); err != nil {
		return draft, err
	}
	record, err := json.Marshal(draft)
	if err != nil {
		return draft, err
	}
	return draft, os.WriteFile(a.draftPath(draft.ID, draftRecord), record, 0o600)
}

// Draft returns a draft with its review.
func (a *Appliance) Draft(_ context.Context, id string) (model.Draft, error) {
	var draft model.Draft
	missing := notFound(model.CodeDraftNotFound, "there is no draft %.80q; it was saved or discarded, or it expired, or its capture has not been stopped", id)
	if !idForm.MatchString(id) {
		return draft, missing
	}
	record, err := os.ReadFile(a.draftPath(id, draftRecord))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return draft, err
	}
	if json.Unmarshal(record, &draft) != nil || time.Now().After(draft.ExpiresAt) {
		return draft, missing
	}
	return draft, nil
}

// Drafts lists the drafts of every node, newest first.
func (a *Appliance) Drafts(ctx context.Context) (model.DraftList, error) {
	drafts, err := a.ownDrafts(ctx)
	drafts = append(drafts, gather[model.Draft](ctx, a, offerDrafts)...)
	slices.SortFunc(drafts, func(x, y model.Draft) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return model.DraftList{Drafts: orEmpty(drafts)}, err
}

// ownDrafts also deletes those that have expired.
func (a *Appliance) ownDrafts(ctx context.Context) (drafts []model.Draft, err error) {
	entries, err := os.ReadDir(a.draftPath(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if draft, err := a.Draft(ctx, entry.Name()); err == nil {
			drafts = append(drafts, draft)
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > draftLife {
			_ = os.RemoveAll(a.draftPath(entry.Name())) // Or else the next call does.
		}
	}
	return drafts, nil
}

// SaveDraft stores a draft as a card. The draft stays if that fails.
func (a *Appliance) SaveDraft(ctx context.Context, id string, req model.SaveRequest) (model.CardSummary, error) {
	if _, err := a.Draft(ctx, id); err != nil {
		return model.CardSummary{}, err
	}
	summary, err := a.storeDraft(ctx, a.draftPath(id, draftCard), req)
	if err != nil {
		return model.CardSummary{}, err
	}
	a.noteSaved(id, summaryOf(summary))
	if err := os.RemoveAll(a.draftPath(id)); err != nil {
		a.log.Warn().Err(err).Msg("a saved draft could not be removed")
	}
	return summaryOf(summary), nil
}

func (a *Appliance) storeDraft(ctx context.Context, path string, req model.SaveRequest) (summary cardstore.Summary, err error) {
	if req == (model.SaveRequest{}) {
		file, err := os.Open(path)
		if err != nil {
			return summary, err
		}
		defer file.Close()
		summary, _, err = a.store.PutCard(ctx, file)
		return summary, err
	}
	file, err := card.Open(path)
	if err != nil {
		return summary, err
	}
	defer file.Close()
	file.Card.Name = cmp.Or(req.Name, file.Card.Name)
	if req.Bug != nil {
		file.Card.Bug = *req.Bug
	}
	summary, _, err = a.store.WriteCard(ctx, file.Card, file)
	return summary, err
}

// DiscardDraft deletes a draft.
func (a *Appliance) DiscardDraft(ctx context.Context, id string) error {
	if _, err := a.Draft(ctx, id); err != nil {
		return err
	}
	return os.RemoveAll(a.draftPath(id))
}

// DraftCard returns what a draft would save, which is redacted already.
func (a *Appliance) DraftCard(ctx context.Context, id string) (*card.Card, error) {
	if _, err := a.Draft(ctx, id); err != nil {
		return nil, err
	}
	file, err := card.Open(a.draftPath(id, draftCard))
	if err != nil {
		return nil, err
	}
	return file.Card, file.Close()
}

// DraftPicture returns the picture that a draft's card would hold.
func (a *Appliance) DraftPicture(ctx context.Context, id string) ([]byte, error) {
	if _, err := a.Draft(ctx, id); err != nil {
		return nil, err
	}
	file, err := card.Open(a.draftPath(id, draftCard))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Card.Picture == nil {
		return nil, notFound(model.CodeNotFound, "the draft has no picture, as one from a HAR file never has")
	}
	return card.ReadBlob(file, file.Card.Picture)
}
