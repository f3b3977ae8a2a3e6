package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Questions about a replay, and their replies.
type (
	Question        = model.Question
	OtherReplay     = model.OtherReplay
	Reply           = model.Reply
	Hit             = model.Hit
	LineCount       = model.LineCount
	Style           = model.Style
	Listener        = model.Listener
	FeedingField    = model.FeedingField
	UnsettledAnswer = model.UnsettledAnswer
	// Lead and Caller are what a run tells unasked.
	Lead   = evidence.Lead
	Caller = card.Call
)

// Ask plays a card again with a probe, and returns what that saw. It lends as [Client.Run] does.
func (c *Client) Ask(ctx context.Context, q Question) (Reply, error) {
	release, err := c.lendFor(ctx, &q.Tunnel, q.Options)
	if err != nil {
		return Reply{}, err
	}
	defer release()
	if q.Against != nil {
		q.Against = new(*q.Against)
		release, err := c.lendFor(ctx, &q.Against.Tunnel, q.Against.Options)
		if err != nil {
			return Reply{}, err
		}
		defer release()
	}
	return decode[Reply](c.rest.AskReplay(ctx, q))
}
