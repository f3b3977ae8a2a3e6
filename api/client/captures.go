package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Captures and the drafts that they make.
type (
	CaptureRequest    = model.CaptureRequest
	Backend           = model.Backend
	ClientCertificate = model.ClientCertificate
	Fill              = model.Fill
	MCPServer         = model.MCPServer
	RedactRules       = model.RedactRules
	Review            = model.Review
	Proof             = card.Proof
	Draft             = model.Draft
	SaveRequest       = model.SaveRequest
)

// Capture runs a scenario against its real backend and returns the redacted
// draft, to be saved or discarded. Unless req names a tunnel, it lends this
// machine's loopback for as long as it takes.
func (c *Client) Capture(ctx context.Context, req CaptureRequest) (Draft, error) {
	release, err := c.lendWith(ctx, &req.Tunnel, Options{App: req.App, Live: true}, &req.Backend)
	if err != nil {
		return Draft{}, err
	}
	defer release()
	return decode[Draft](c.rest.Capture(ctx, req))
}

// ListDrafts returns the drafts that wait to be saved, newest first.
func (c *Client) ListDrafts(ctx context.Context) ([]Draft, error) {
	list, err := decode[model.DraftList](c.rest.ListDrafts(ctx))
	return list.Drafts, err
}

// GetDraft returns one draft with its review.
func (c *Client) GetDraft(ctx context.Context, id string) (Draft, error) {
	return decode[Draft](c.rest.GetDraft(ctx, id))
}

// SaveDraft makes a draft a card.
func (c *Client) SaveDraft(ctx context.Context, id string, req SaveRequest) (CardSummary, error) {
	return decode[CardSummary](c.rest.SaveDraft(ctx, id, req))
}

// DiscardDraft throws a draft away.
func (c *Client) DiscardDraft(ctx context.Context, id string) error {
	return discard(c.rest.DiscardDraft(ctx, id))
}
