package appliance

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Observe returns the accessibility outline of a stage's page, with ids to act on.
func (a *Appliance) Observe(ctx context.Context, id string, options model.OutlineOptions) (model.Observation, error) {
	return onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (model.Observation, error) {
		observation, err := s.observe(ctx, options)
		if err != nil {
			return observation, err
		}
		return scrubbed(s, observation)
	})
}

func (s *liveStage) observe(ctx context.Context, options model.OutlineOptions) (model.Observation, error) {
	seen, err := s.Observe(ctx, page.OutlineOptions{
		MaxNodes: options.MaxNodes, MaxText: options.MaxText, Selector: options.Selector, Interactive: options.Interactive, InViewport: options.InViewport,
	})
	return model.Observation{URL: seen.URL, Title: seen.Title, Tabs: seen.Tabs, Nodes: orEmpty(seen.Nodes), Truncated: seen.Truncated}, err
}

// StageFrame returns a PNG of a stage's page.
func (a *Appliance) StageFrame(ctx context.Context, id string, fullPage bool) ([]byte, error) {
	return onStage(ctx, a, id, func(ctx context.Context, s *liveStage) ([]byte, error) {
		return s.Picture(ctx, stage.PictureOptions{FullPage: fullPage})
	})
}

// StageEvidence returns a stage's steps, checks, requests and console so far.
func (a *Appliance) StageEvidence(ctx context.Context, id string) (evidence.Run, error) {
	return onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (evidence.Run, error) {
		run, err := s.Evidence(ctx)
		if err != nil {
			return run, err
		}
		return scrubbed(s, s.label(run))
	})
}

// label makes a stage's evidence whole. A capture's blobs are not in the store, so it names none.
func (s *liveStage) label(run evidence.Run) evidence.Run {
	view := s.status()
	run.ID, run.Card, run.Name, run.CreatedAt, run.Options = view.ID, view.Card, view.Name, view.OpenedAt, s.options
	if s.recording == nil {
		run.Lineage = s.card.Lineage
		return whole(run)
	}
	run.Frames = nil
	run.Downloads = mapped(run.Downloads, func(d evidence.Download) evidence.Download {
		d.SHA256 = ""
		return d
	})
	return whole(run)
}

// Measure returns facts about a stage's page.
func (a *Appliance) Measure(ctx context.Context, id string) (model.MeasurementList, error) {
	return onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (model.MeasurementList, error) {
		measurements, err := s.Measure(ctx)
		if err != nil {
			return model.MeasurementList{}, err
		}
		return scrubbed(s, model.MeasurementList{Measurements: orEmpty(measurements)})
	})
}
