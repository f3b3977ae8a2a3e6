// Package drafts keeps captured and imported cards until someone saves or discards them.
package drafts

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

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/fleet"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/proof"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Folder holds the drafts of this node.
type Folder struct {
	home    string
	store   *cardstore.Store
	keys    *vault.Vault
	fleet   *fleet.Fleet
	planner *plan.Planner
	prover  *proof.Prover
	log     zerolog.Logger

	saved func(id string, summary model.CardSummary)
}

func New(home string, store *cardstore.Store, keys *vault.Vault, fleet *fleet.Fleet, planner *plan.Planner, prover *proof.Prover, log zerolog.Logger) *Folder {
	f := &Folder{home: home, store: store, keys: keys, fleet: fleet, planner: planner, prover: prover, log: log, saved: func(string, model.CardSummary) {}}
	f.tellFleet()
	return f
}

// A draft is a folder in the data folder, not an object in the store: nobody
// has yet agreed to keep it, and discarding it must leave nothing behind.
const (
	draftsFolder = "drafts"
	draftCard    = "draft.card"
	draftRecord  = "draft.json"
	// Life is how long a draft is kept.
	Life = 7 * 24 * time.Hour
)

func (f *Folder) path(id string, file ...string) string {
	return filepath.Join(append([]string{f.home, draftsFolder, id}, file...)...)
}

// Keep proves a redacted card, writes it, and completes the draft that describes it.
func (f *Folder) Keep(ctx context.Context, draft model.Draft, claim proof.Claim, secrets *redact.Replacer) (_ model.Draft, err error) {
	c, blobs := claim.Card, claim.Blobs
	suspected := slices.Clone(c.Limitations)
	draft.Proof = new(f.prover.Prove(ctx, claim))
	for _, l := range suspected {
		if !slices.Contains(c.Limitations, l) {
			draft.Review.LeftOut = slices.DeleteFunc(draft.Review.LeftOut, func(line string) bool { return line == l.Detail })
		}
	}
	draft.Name, draft.URL, draft.Change, draft.Steps, draft.Exchanges = c.Name, c.URL, c.Change, len(c.Journey), len(c.Exchanges)
	draft.CreatedAt = time.Now().UTC()
	draft.ExpiresAt = draft.CreatedAt.Add(Life)
	for _, reason := range c.Support().Reasons {
		if reason.Blocks && !slices.Contains(draft.Warnings, reason.Detail) {
			draft.Warnings = append(draft.Warnings, reason.Detail)
		}
	}
	if err := os.MkdirAll(f.path(draft.ID), 0o700); err != nil {
		return draft, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(f.path(draft.ID))
		}
	}()
	file, err := os.Create(f.path(draft.ID, draftCard))
	if err != nil {
		return draft, err
	}
	_, err = card.Write(file, c, blobs)
	if err := errors.Join(err, file.Close()); err != nil {
		return draft, err
	}
	if err := f.keepSecrets(draft.ID, secrets); err != nil {
		return draft, err
	}
	record, err := json.Marshal(draft)
	if err != nil {
		return draft, err
	}
	return draft, os.WriteFile(f.path(draft.ID, draftRecord), record, 0o600)
}

// Get returns a draft with its review.
func (f *Folder) Get(_ context.Context, id string) (model.Draft, error) {
	var draft model.Draft
	if !ids.Valid(id) {
		return draft, notFound(id)
	}
	record, err := os.ReadFile(f.path(id, draftRecord))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return draft, err
	}
	if json.Unmarshal(record, &draft) != nil || time.Now().After(draft.ExpiresAt) {
		return draft, notFound(id)
	}
	return draft, nil
}

const fleetList = "drafts"

func (f *Folder) tellFleet() { fleet.Tell(f.fleet, fleetList, f.Own) }

// WhenSaved has tell called with each draft that becomes a card, before the draft is removed.
func (f *Folder) WhenSaved(tell func(id string, summary model.CardSummary)) { f.saved = tell }

// List lists the drafts of every node, newest first.
func (f *Folder) List(ctx context.Context) (model.DraftList, error) {
	drafts, err := f.Own(ctx)
	drafts = append(drafts, fleet.Gather[model.Draft](ctx, f.fleet, fleetList)...)
	slices.SortFunc(drafts, func(x, y model.Draft) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return model.DraftList{Drafts: lists.OrEmpty(drafts)}, err
}

// Own lists the drafts of this node, and deletes those that have expired.
func (f *Folder) Own(ctx context.Context) (drafts []model.Draft, err error) {
	entries, err := os.ReadDir(f.path(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if draft, err := f.Get(ctx, entry.Name()); err == nil {
			drafts = append(drafts, draft)
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > Life {
			_ = os.RemoveAll(f.path(entry.Name())) // Or else the next call does.
		}
	}
	return drafts, nil
}

// Save stores a draft as a card. The draft stays if that fails.
func (f *Folder) Save(ctx context.Context, id string, req model.SaveRequest) (model.CardSummary, error) {
	if _, err := f.Get(ctx, id); err != nil {
		return model.CardSummary{}, err
	}
	req, err := f.redacted(id, req)
	if err != nil {
		return model.CardSummary{}, err
	}
	summary, err := f.put(ctx, f.path(id, draftCard), req)
	if err != nil {
		return model.CardSummary{}, err
	}
	f.saved(id, cards.SummaryOf(summary))
	if err := os.RemoveAll(f.path(id)); err != nil {
		f.log.Warn().Err(err).Msg("a saved draft could not be removed")
	}
	return cards.SummaryOf(summary), nil
}

func (f *Folder) put(ctx context.Context, path string, req model.SaveRequest) (summary cardstore.Summary, err error) {
	if req == (model.SaveRequest{}) {
		file, err := os.Open(path)
		if err != nil {
			return summary, err
		}
		defer file.Close()
		summary, _, err = f.store.PutCard(ctx, file)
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
	summary, _, err = f.store.WriteCard(ctx, file.Card, file)
	return summary, err
}

// Discard deletes a draft.
func (f *Folder) Discard(ctx context.Context, id string) error {
	if _, err := f.Get(ctx, id); err != nil {
		return err
	}
	return os.RemoveAll(f.path(id))
}

// Card returns what a draft would save, which is redacted already.
func (f *Folder) Card(ctx context.Context, id string) (*card.Card, error) {
	if _, err := f.Get(ctx, id); err != nil {
		return nil, err
	}
	file, err := card.Open(f.path(id, draftCard))
	if err != nil {
		return nil, err
	}
	return file.Card, file.Close()
}

// Picture returns the picture that a draft's card would hold.
func (f *Folder) Picture(ctx context.Context, id string) ([]byte, error) {
	if _, err := f.Get(ctx, id); err != nil {
		return nil, err
	}
	file, err := card.Open(f.path(id, draftCard))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Card.Picture == nil {
		return nil, fault.NotFoundf(model.CodeNotFound, "the draft has no picture, as one from a HAR file never has")
	}
	return card.ReadBlob(file, file.Card.Picture)
}

func notFound(id string) error {
	return fault.NotFoundf(model.CodeDraftNotFound, "there is no draft %.80q; it was saved or discarded, or it expired, or its capture has not been stopped", id)
}
