package share

import (
	"context"
	"errors"
	"io"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Holder is someone who has shown a link's token. Its methods are all that they may do.
type Holder struct {
	model.Share
	links *Links
}

// Check returns [ErrDead] once the link has ended. Whatever outlasts a moment asks again.
func (h *Holder) Check(ctx context.Context) error {
	_, err := h.links.records.Get(ctx, h.ID)
	if expired(h.Share) || errors.Is(err, cardstore.ErrNotFound) {
		return ErrDead
	}
	return err
}

// Inspect tells what the link's card holds.
func (h *Holder) Inspect(ctx context.Context) (model.Inspection, error) {
	return h.links.appliance.Cards.Inspect(ctx, h.Card)
}

// Exchanges returns the card's exchanges.
func (h *Holder) Exchanges(ctx context.Context) ([]card.Exchange, error) {
	list, err := h.links.appliance.Cards.Exchanges(ctx, h.Card)
	return list.Exchanges, err
}

// File streams the card's file.
func (h *Holder) File(ctx context.Context) (io.ReadCloser, model.CardSummary, error) {
	return h.links.appliance.Cards.File(ctx, h.Card)
}

// Runs returns the run that the link's page tells of, and the one whose pictures it shows.
func (h *Holder) Runs(ctx context.Context) (told, drawn evidence.Run, err error) {
	if h.Run == "" {
		drawn, err = h.links.appliance.Illustrations.OfCard(ctx, h.Card)
		return drawn, drawn, err
	}
	if told, err = h.links.appliance.Runs.Get(ctx, h.Run, 0); err == nil {
		drawn, err = h.links.appliance.Illustrations.OfRun(ctx, told)
	}
	return told, drawn, err
}

// Blob streams a picture or a snapshot of the link's runs, or a part of its card.
func (h *Holder) Blob(ctx context.Context, sha256 string) (io.ReadCloser, error) {
	told, drawn, err := h.Runs(ctx)
	if err == nil && (shows(told, sha256) || shows(drawn, sha256)) {
		return h.links.appliance.Runs.Blob(ctx, sha256)
	}
	return h.links.appliance.Cards.Blob(ctx, h.Card, sha256)
}

func shows(run evidence.Run, sha256 string) bool {
	for _, step := range run.Steps {
		if step.Picture == sha256 || step.Snapshot == sha256 {
			return true
		}
	}
	for _, frame := range run.Frames {
		if frame.SHA256 == sha256 {
			return true
		}
	}
	return false
}
