package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
)

// Claims about a run, and the evidence for them.
type (
	FindingRequest = model.FindingRequest
	Finding        = model.Finding
	Citation       = model.Citation
	EvidenceKind   = model.EvidenceKind
	Severity       = model.Severity
)

// RunMeasurements returns the measurements of a run that had Options.Measure.
func (c *Client) RunMeasurements(ctx context.Context, runID string) ([]Measurement, error) {
	list, err := decode[model.MeasurementList](c.rest.GetRunMeasurements(ctx, runID))
	return list.Measurements, err
}

// AddFinding stores a claim on a run. It is refused unless all that it cites exists.
func (c *Client) AddFinding(ctx context.Context, runID string, req FindingRequest) (Finding, error) {
	return decode[Finding](c.rest.AddFinding(ctx, runID, req))
}

// ListFindings returns a run's findings, oldest first.
func (c *Client) ListFindings(ctx context.Context, runID string) ([]Finding, error) {
	list, err := decode[model.FindingList](c.rest.ListFindings(ctx, runID))
	return list.Findings, err
}

// RemoveFinding deletes one of a run's findings.
func (c *Client) RemoveFinding(ctx context.Context, runID, id string) error {
	return discard(c.rest.RemoveFinding(ctx, runID, id))
}
