package client

import (
	"context"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Live browsers, and acting on them.
type (
	StageRequest   = model.StageRequest
	Stage          = model.Stage
	PlayRequest    = model.PlayRequest
	OutlineOptions = model.OutlineOptions
	Observation    = model.Observation
	Node           = model.Node
	ActRequest     = model.ActRequest
	ActStep        = model.ActStep
	Acted          = model.Acted
)

// The kinds and states of a stage.
const (
	CaptureStage = model.CaptureStage
	ReplayStage  = model.ReplayStage
	StageReady   = model.StageReady
	StagePaused  = model.StagePaused
	StageStopped = model.StageStopped
)

// OpenStage opens a live browser and plays the journey as far as req says. A
// stage that needs this machine's loopback or a folder names a tunnel from
// [Client.Lend], which must stay open as long as the stage.
func (c *Client) OpenStage(ctx context.Context, req StageRequest) (Stage, error) {
	return decode[Stage](c.rest.OpenStage(ctx, req))
}

// ListStages returns the open stages, oldest first.
func (c *Client) ListStages(ctx context.Context) ([]Stage, error) {
	list, err := decode[model.StageList](c.rest.ListStages(ctx))
	return list.Stages, err
}

// GetStage returns one open stage.
func (c *Client) GetStage(ctx context.Context, id string) (Stage, error) {
	return decode[Stage](c.rest.GetStage(ctx, id))
}

// Play plays more of a stage's journey.
func (c *Client) Play(ctx context.Context, id string, req PlayRequest) (Stage, error) {
	return decode[Stage](c.rest.PlayStage(ctx, id, req))
}

// Resume passes the manual step that a stage is paused at, and plays on.
func (c *Client) Resume(ctx context.Context, id string, req PlayRequest) (Stage, error) {
	return decode[Stage](c.rest.ResumeStage(ctx, id, req))
}

// Observe returns the page's accessibility outline, with ids for [Client.Act].
func (c *Client) Observe(ctx context.Context, id string, options OutlineOptions) (Observation, error) {
	return decode[Observation](c.rest.ObserveStage(ctx, id, options))
}

// Act runs steps on a stage, up to the first that stops or fails.
func (c *Client) Act(ctx context.Context, id string, req ActRequest) (Acted, error) {
	return decode[Acted](c.rest.ActOnStage(ctx, id, req))
}

// FrameOptions choose what [Client.StageFrame] shows. Their zero value is the viewport.
type FrameOptions struct {
	FullPage bool
}

// StageFrame returns a PNG of a stage's page.
func (c *Client) StageFrame(ctx context.Context, id string, options FrameOptions) ([]byte, error) {
	return readAll(c.rest.GetStageFrame(ctx, id, &rest.GetStageFrameParams{FullPage: options.FullPage}))
}

// StageEvidence returns a stage's steps, checks, requests and console so far.
func (c *Client) StageEvidence(ctx context.Context, id string) (Run, error) {
	return decode[Run](c.rest.GetStageEvidence(ctx, id))
}

// Measure returns facts about a stage's page.
func (c *Client) Measure(ctx context.Context, id string) ([]Measurement, error) {
	list, err := decode[model.MeasurementList](c.rest.MeasureStage(ctx, id))
	return list.Measurements, err
}

// StopCapture closes a capture's stage and returns its draft, which has the same id.
func (c *Client) StopCapture(ctx context.Context, id string) (Draft, error) {
	return decode[Draft](c.rest.StopCapture(ctx, id))
}

// CloseStage closes a stage, and discards its capture unless that was saved.
func (c *Client) CloseStage(ctx context.Context, id string) error {
	return discard(c.rest.CloseStage(ctx, id))
}
