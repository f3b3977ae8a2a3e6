package client

import (
	"context"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// StagePass lets a browser with no credentials use one stage.
type StagePass = model.Pass

// IssuePass returns the path of a stage's live page, under [Client.URL]. Whoever has
// it can use that stage, and save what they record on it.
func (c *Client) IssuePass(ctx context.Context, stageID string) (StagePass, error) {
	return decode[StagePass](c.rest.IssuePass(ctx, stageID))
}

// WaitPass returns a stage's pass once the stage is gone. Its Card is set if a recording was saved.
func (c *Client) WaitPass(ctx context.Context, stageID string) (StagePass, error) {
	for {
		pass, err := decode[StagePass](c.rest.GetPass(ctx, stageID, &rest.GetPassParams{Wait: longPoll.String()}))
		if err != nil || pass.State.Ended() {
			return pass, err
		}
	}
}
