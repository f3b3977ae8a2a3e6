package stages

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Observe returns the accessibility outline of a stage's page, with ids to act on.
func (m *Manager) Observe(ctx context.Context, id string, options model.OutlineOptions) (model.Observation, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (model.Observation, error) {
		observation, err := s.observe(ctx, options)
		if err != nil {
			return observation, err
		}
		return scrubbed(s, observation)
	})
}

func (s *session) observe(ctx context.Context, options model.OutlineOptions) (model.Observation, error) {
	seen, err := s.Observe(ctx, page.OutlineOptions{
		MaxNodes: options.MaxNodes, MaxText: options.MaxText, Selector: options.Selector, Interactive: options.Interactive, InViewport: options.InViewport,
	})
	return model.Observation{URL: seen.URL, Title: seen.Title, Tabs: seen.Tabs, Nodes: lists.OrEmpty(seen.Nodes), Truncated: seen.Truncated}, err
}

// Frame returns a PNG of a stage's page.
func (m *Manager) Frame(ctx context.Context, id string, fullPage bool) ([]byte, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) ([]byte, error) {
		return s.Picture(ctx, stage.PictureOptions{FullPage: fullPage})
	})
}

// Evidence returns a stage's steps, checks, requests and console so far.
func (m *Manager) Evidence(ctx context.Context, id string) (evidence.Run, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (evidence.Run, error) {
		run, err := s.Evidence(ctx)
		if err != nil {
			return run, err
		}
		return scrubbed(s, s.label(run))
	})
}

// label makes a stage's evidence whole. A capture's blobs are not in the store, so it names none.
func (s *session) label(run evidence.Run) evidence.Run {
	view := s.status()
	run.ID, run.Card, run.Name, run.CreatedAt, run.Options = view.ID, view.Card, view.Name, view.OpenedAt, s.options
	if s.recording == nil {
		run.Lineage = s.card.Lineage
		return runs.Whole(run)
	}
	run.Frames = nil
	run.Downloads = lists.Map(run.Downloads, func(d evidence.Download) evidence.Download {
		d.SHA256 = ""
		return d
	})
	return runs.Whole(run)
}

// Measure returns facts about a stage's page.
func (m *Manager) Measure(ctx context.Context, id string) (model.MeasurementList, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (model.MeasurementList, error) {
		measurements, err := s.Measure(ctx)
		if err != nil {
			return model.MeasurementList{}, err
		}
		return scrubbed(s, model.MeasurementList{Measurements: lists.OrEmpty(measurements)})
	})
}
