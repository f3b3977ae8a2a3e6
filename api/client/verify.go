package client

import (
	"context"
	"time"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Proving a fix.
type (
	VerifyRequest = model.VerifyRequest
	Verification  = model.Verification
	Verdict       = model.Verdict
)

// The verdicts.
const (
	NoCriterion   = model.NoCriterion
	Diverged      = model.Diverged
	NotReproduced = model.NotReproduced
	StillFailing  = model.StillFailing
	Fixed         = model.Fixed
)

// Verify runs a card on its captured code, or on req.Base, and on req.Options.App, and waits for
// the verdict. It lends and cancels as [Client.Run] does.
func (c *Client) Verify(ctx context.Context, req VerifyRequest) (Verification, error) {
	release, err := c.lendWith(ctx, &req.Tunnel, req.Options, &req.Backend)
	if err != nil {
		return Verification{}, err
	}
	defer release()
	if req.Base != "" {
		base := req.Options
		base.App, base.Live = req.Base, false
		release, err := c.lendFor(ctx, &req.BaseTunnel, base)
		if err != nil {
			return Verification{}, err
		}
		defer release()
	}
	id, err := c.StartVerification(ctx, req)
	if err != nil {
		return Verification{}, err
	}
	v, err := c.GetVerification(ctx, id, 0)
	if err != nil {
		return v, err
	}
	runs := []string{v.Before.ID, v.After.ID}
	if v.Live != nil {
		runs = append(runs, v.Live.ID)
	}
	defer c.cancelAbandoned(ctx, runs...)
	err = poll(ctx, func() (bool, error) {
		v, err = c.GetVerification(ctx, id, longPoll)
		return v.Ended(), err
	})
	return v, err
}

// StartVerification queues the runs of a verification and returns its id.
func (c *Client) StartVerification(ctx context.Context, req VerifyRequest) (string, error) {
	created, err := decode[model.Created](c.rest.StartVerification(ctx, req))
	return created.ID, err
}

// GetVerification returns a verification once it has ended, or as it stands after wait.
func (c *Client) GetVerification(ctx context.Context, id string, wait time.Duration) (Verification, error) {
	return decode[Verification](c.rest.GetVerification(ctx, id, &rest.GetVerificationParams{Wait: wait.String()}))
}
