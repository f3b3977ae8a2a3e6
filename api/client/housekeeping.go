package client

import (
	"context"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Keeping the store in order.
type (
	GCRequest  = model.GCRequest
	GCReport   = model.GCReport
	StoreCheck = model.StoreCheck
	Damage     = model.Damage
	Deleted    = model.Deleted
)

// DeleteOptions widen what [Client.DeleteCard] removes.
type DeleteOptions struct {
	AllRevisions bool
}

// DeleteCard removes a card with its runs, links and annotations.
func (c *Client) DeleteCard(ctx context.Context, id string, options DeleteOptions) (Deleted, error) {
	return decode[Deleted](c.rest.DeleteCard(ctx, id, &rest.DeleteCardParams{AllRevisions: options.AllRevisions}))
}

// DeleteRun removes a run with its findings and the links that show it.
func (c *Client) DeleteRun(ctx context.Context, id string) error {
	return discard(c.rest.DeleteRun(ctx, id))
}

// GC removes old runs, dead links, and the blobs that nothing needs.
func (c *Client) GC(ctx context.Context, req GCRequest) (GCReport, error) {
	return decode[GCReport](c.rest.CollectGarbage(ctx, req))
}

// CheckStore verifies every hash in the store. Damage is in the result, and is no error.
func (c *Client) CheckStore(ctx context.Context) (StoreCheck, error) {
	return decode[StoreCheck](c.rest.CheckStore(ctx))
}
