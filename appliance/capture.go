package appliance

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Capture plays a journey against its real backend, unattended, and returns the draft.
func (a *Appliance) Capture(ctx context.Context, req model.CaptureRequest) (model.Draft, error) {
	s, err := a.openCapture(ctx, req)
	if err != nil {
		return model.Draft{}, err
	}
	defer s.close()
	ctx, stop := a.bounded(ctx, s.reach, s.extraTime)
	defer stop()
	if err := s.play(ctx, nil); err != nil {
		return model.Draft{}, s.reach.blame(withCause(ctx, err))
	}
	draft, err := a.draftOf(ctx, s)
	return draft, withCause(ctx, err)
}

// StopCapture ends a capture's recording, closes its stage, and returns the draft.
func (a *Appliance) StopCapture(ctx context.Context, id string) (model.Draft, error) {
	return onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (model.Draft, error) {
		if s.recording == nil {
			return model.Draft{}, failure(Conflict, model.CodeStageState, "this stage replays a card, so there is no capture to stop; close it, or revise the card")
		}
		if !a.stages.remove(id) {
			return model.Draft{}, stageNotFound(id)
		}
		defer s.close()
		return a.draftOf(ctx, s)
	})
}

// EndRecording is [Appliance.StopCapture] for a journey that a person made. It
// waits for their last input, and ends the journey with a picture.
func (a *Appliance) EndRecording(ctx context.Context, id string) (model.Draft, error) {
	_, err := onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (struct{}, error) {
		if s.recording == nil {
			return struct{}{}, nil
		}
		return struct{}{}, s.EndRecording(ctx)
	})
	if err != nil {
		a.log.Warn().Err(err).Str("stage", id).Msg("a recording ends without its last picture")
	}
	return a.StopCapture(ctx, id)
}

func (a *Appliance) openCapture(ctx context.Context, req model.CaptureRequest) (_ *liveStage, err error) {
	switch {
	case req.Scenario == nil && req.Update == "":
		return nil, invalid(model.CodeBadRequest, `a capture needs a "scenario", or a card to "update"`)
	case req.App != "" && req.Update == "":
		return nil, invalid(model.CodeBadOptions, "an app goes with an update; to capture an app, give its URL in the scenario")
	}
	s, err := a.newStage(model.CaptureStage)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	r := &recording{scenario: req.Scenario, profile: req.Profile}
	if req.Update != "" {
		if r.parent, err = a.openCard(ctx, req.Update); err != nil {
			return nil, err
		}
		s.onClose(func() { _ = r.parent.Close() })
		s.view.Card, s.view.Name = r.parent.Summary.ID, r.parent.Summary.Name
	} else {
		s.view.Name = cmp.Or(req.Scenario.Name, hostOf(req.Scenario.URL), "MCP app")
	}
	unredacted, err := card.NewTempBlobs()
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = unredacted.Close() })
	s.options = evidence.Options{App: req.App}
	live := liveRequest{Backend: req.Backend, scenario: req.Scenario, files: req.Files, options: s.options, tunnel: req.Tunnel}
	plan, err := a.planLive(ctx, live, r.parent, unredacted)
	if err != nil {
		return nil, err
	}
	s.onClose(plan.reach.close)
	r.rules, r.known = plan.rules, plan.known
	s.recording, s.reach, s.blobs, s.journey, s.extraTime = r, plan.reach, plan.options.Blobs, plan.options.Journey, plan.waits()

	ctx, stop := a.bounded(ctx, s.reach, 0)
	defer stop()
	s.Stage, err = a.engine.Capture(ctx, plan.options)
	return s, s.reach.blame(withCause(ctx, err))
}

// draftOf ends a stage's recording and redacts it.
func (a *Appliance) draftOf(ctx context.Context, s *liveStage) (model.Draft, error) {
	r, view := s.recording, s.status()
	run, err := s.Evidence(ctx)
	if err != nil {
		return model.Draft{}, err
	}
	c, err := s.Card(ctx)
	if err != nil {
		return model.Draft{}, err
	}
	if err := a.saveProfile(ctx, r.profile, c); err != nil {
		return model.Draft{}, err
	}
	c.Name, c.Lineage = view.Name, card.NewLineage()
	if r.scenario != nil {
		c.Bug = r.scenario.Bug()
	}
	known := r.secrets()
	if r.parent != nil {
		known = append(known, redact.Reuse(r.parent.Card)...)
	}
	redacted, err := redact.Card(c, s.blobs, r.rules, known)
	if err != nil {
		return model.Draft{}, err
	}
	run = s.label(run)
	redacted.Replacer.Value(&run)
	review := redacted.Review
	if r.parent != nil {
		if c, err = s.updatedParent(c); err != nil {
			return model.Draft{}, err
		}
		review = redact.Describe(c)
		review.Notes = redacted.Notes
	}
	return a.keepDraft(model.Draft{ID: view.ID, Review: review, Run: &run}, c, s.blobs)
}
