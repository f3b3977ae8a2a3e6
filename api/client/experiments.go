package client

import (
	"context"
	"net/http"
	"time"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Experiments: many replays of one card.
type (
	Experiment         = model.Experiment
	HardenRequest      = model.HardenRequest
	SuppliedVariant    = model.SuppliedVariant
	Variant            = model.Variant
	VariantKind        = model.VariantKind
	Symptom            = model.Symptom
	HardenFinding      = model.HardenFinding
	SaveFindingRequest = model.SaveFindingRequest
	SavedFinding       = model.SavedFinding
	ShrinkRequest      = model.ShrinkRequest
	Shrunk             = model.Shrunk
	Part               = model.Part
)

// The kinds of variant.
const (
	DataVariant    = model.DataVariant
	FailureVariant = model.FailureVariant
	OrderVariant   = model.OrderVariant
	OwnVariant     = model.OwnVariant
)

// progressPoll is how often a caller that wants progress is told of it.
const progressPoll = time.Second

// Harden replays a card with one answer changed at a time, and waits for the
// findings. It lends and cancels as [Client.Run] does. progress may be nil. An
// experiment that broke off is returned as far as it got, beside a [*Problem].
func (c *Client) Harden(ctx context.Context, req HardenRequest, progress func(Experiment)) (Experiment, error) {
	return c.experiment(ctx, &req.Tunnel, req.Options, progress, func() (string, error) { return c.StartHarden(ctx, req) })
}

// Shrink cuts a failing card down, and waits for the result as [Client.Harden] does.
func (c *Client) Shrink(ctx context.Context, req ShrinkRequest, progress func(Experiment)) (Experiment, error) {
	return c.experiment(ctx, &req.Tunnel, req.Options, progress, func() (string, error) { return c.StartShrink(ctx, req) })
}

func (c *Client) experiment(ctx context.Context, tunnel *string, options Options, progress func(Experiment), start func() (string, error)) (Experiment, error) {
	release, err := c.lendFor(ctx, tunnel, options)
	if err != nil {
		return Experiment{}, err
	}
	defer release()
	id, err := start()
	if err != nil {
		return Experiment{}, err
	}
	x, err := c.WaitExperiment(ctx, id, progress)
	if ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
		defer cancel()
		_ = c.CancelExperiment(ctx, id) // Its budget ends it otherwise.
	}
	return x, err
}

// StartHarden starts an experiment and returns its id.
func (c *Client) StartHarden(ctx context.Context, req HardenRequest) (string, error) {
	created, err := decode[model.Created](c.rest.StartHarden(ctx, req))
	return created.ID, err
}

// StartShrink starts an experiment and returns its id.
func (c *Client) StartShrink(ctx context.Context, req ShrinkRequest) (string, error) {
	created, err := decode[model.Created](c.rest.StartShrink(ctx, req))
	return created.ID, err
}

// GetExperiment returns an experiment once it has ended, or as it stands after wait.
func (c *Client) GetExperiment(ctx context.Context, id string, wait time.Duration) (Experiment, error) {
	return decode[Experiment](c.rest.GetExperiment(ctx, id, &rest.GetExperimentParams{Wait: wait.String()}))
}

// WaitExperiment returns an experiment once it has ended, beside a [*Problem] if it broke off.
func (c *Client) WaitExperiment(ctx context.Context, id string, progress func(Experiment)) (Experiment, error) {
	wait := longPoll
	if progress != nil {
		wait = progressPoll
	}
	for {
		x, err := c.GetExperiment(ctx, id, wait)
		switch {
		case err != nil || x.Status == model.ExperimentDone:
			return x, err
		case x.Ended() && x.BadInput:
			return x, &Problem{Status: http.StatusUnprocessableEntity, Code: x.ErrorCode, Detail: x.Reason}
		case x.Ended():
			return x, &Problem{Status: http.StatusInternalServerError, Code: x.ErrorCode, Detail: x.Reason}
		case progress != nil:
			progress(x)
		}
	}
}

// CancelExperiment ends an experiment, which keeps what it has found so far.
func (c *Client) CancelExperiment(ctx context.Context, id string) error {
	return discard(c.rest.CancelExperiment(ctx, id))
}

// ListExperiments returns those of a card, or of all cards when it is "", newest first and without their variants.
func (c *Client) ListExperiments(ctx context.Context, cardID string) ([]Experiment, error) {
	list, err := decode[model.ExperimentList](c.rest.ListExperiments(ctx, &rest.ListExperimentsParams{Card: cardID}))
	return list.Experiments, err
}

// SaveHardenFinding makes a card that reproduces a finding. Unless req names a
// tunnel, it lends what the experiment's options name on this machine.
func (c *Client) SaveHardenFinding(ctx context.Context, x Experiment, number int, req SaveFindingRequest) (SavedFinding, error) {
	release, err := c.lendFor(ctx, &req.Tunnel, x.Options)
	if err != nil {
		return SavedFinding{}, err
	}
	defer release()
	return decode[SavedFinding](c.rest.SaveHardenFinding(ctx, x.ID, number, req))
}
