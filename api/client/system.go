package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
)

// Whether an appliance can do its work.
type (
	Diagnosis = model.Diagnosis
	Probe     = model.Probe
)

// The results of a probe.
const (
	ProbeOK   = model.ProbeOK
	ProbeWarn = model.ProbeWarn
	ProbeFail = model.ProbeFail
)

// Ready returns nil when the appliance's store, queue and browser work.
func (c *Client) Ready(ctx context.Context) error {
	_, err := decode[model.Health](c.rest.GetReadiness(ctx))
	return err
}

// Diagnose checks each part of the appliance, and names the fix for what is wrong.
func (c *Client) Diagnose(ctx context.Context) (Diagnosis, error) {
	return decode[Diagnosis](c.rest.Diagnose(ctx))
}
