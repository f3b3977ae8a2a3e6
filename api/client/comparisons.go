package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Comparing runs with each other and with baselines.
type (
	CompareRequest = model.CompareRequest
	Comparison     = evidence.Comparison
	Likeness       = evidence.Likeness
	FrameDiff      = evidence.FrameDiff
	Divergence     = evidence.Divergence
	CheckChange    = evidence.CheckChange
	ConsoleChange  = evidence.ConsoleChange
	OutlineChange  = evidence.OutlineChange
	RequestChange  = evidence.RequestChange
	PixelOptions   = evidence.PixelOptions
	Mask           = evidence.Mask
	Box            = evidence.Box
	Baseline       = evidence.Baseline
	BaselineCheck  = evidence.BaselineCheck
	BaselineChoice = model.BaselineChoice
	PromoteRequest = model.PromoteRequest
)

// The results of a comparison.
const (
	Same          = evidence.Same
	Different     = evidence.Different
	NotComparable = evidence.NotComparable
)

// Compare tells how two runs differ. Fetch its diff images with [Client.Blob].
func (c *Client) Compare(ctx context.Context, req CompareRequest) (Comparison, error) {
	return decode[Comparison](c.rest.CompareRuns(ctx, req))
}

// Promote makes a run's frames the baseline of its card's lineage.
func (c *Client) Promote(ctx context.Context, req PromoteRequest) (Baseline, error) {
	return decode[Baseline](c.rest.PromoteBaseline(ctx, req))
}

// ListBaselines returns the stored baselines, by name.
func (c *Client) ListBaselines(ctx context.Context) ([]Baseline, error) {
	list, err := decode[model.BaselineList](c.rest.ListBaselines(ctx))
	return list.Baselines, err
}

// GetBaseline returns the stored baseline of a card's lineage.
func (c *Client) GetBaseline(ctx context.Context, cardID string) (Baseline, error) {
	return decode[Baseline](c.rest.GetBaseline(ctx, cardID))
}

// RemoveBaseline deletes the stored baseline of a card's lineage.
func (c *Client) RemoveBaseline(ctx context.Context, cardID string) error {
	return discard(c.rest.RemoveBaseline(ctx, cardID))
}
