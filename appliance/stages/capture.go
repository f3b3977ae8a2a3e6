package stages

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/recapture"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Capture plays a journey against its real backend, unattended, and returns the draft.
func (m *Manager) Capture(ctx context.Context, req model.CaptureRequest) (model.Draft, error) {
	s, err := m.openCapture(ctx, req, false)
	if err != nil {
		return model.Draft{}, err
	}
	defer s.close()
	ctx, stop := s.reach.Bounded(ctx, s.extraTime)
	defer stop()
	if err := s.play(ctx, nil); err != nil {
		return model.Draft{}, s.reach.Blame(fault.WithCause(ctx, err))
	}
	draft, err := m.draftOf(ctx, s)
	return draft, fault.WithCause(ctx, err)
}

// StopCapture ends a capture's recording, closes its stage, and returns the draft.
func (m *Manager) StopCapture(ctx context.Context, id string) (model.Draft, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (model.Draft, error) {
		if s.recording == nil {
			return model.Draft{}, fault.New(fault.Conflict, model.CodeStageState, "this stage replays a card, so there is no capture to stop; close it, or revise the card")
		}
		if !m.open.Remove(id) {
			return model.Draft{}, stageNotFound(id)
		}
		defer s.close()
		return m.draftOf(ctx, s)
	})
}

// EndRecording is [Manager.StopCapture] for a journey that a person made. It
// waits for their last input, and ends the journey with a picture.
func (m *Manager) EndRecording(ctx context.Context, id string) (model.Draft, error) {
	_, err := onStage(ctx, m, id, func(ctx context.Context, s *session) (struct{}, error) {
		if s.recording == nil {
			return struct{}{}, nil
		}
		return struct{}{}, s.EndRecording(ctx)
	})
	if err != nil {
		m.log.Warn().Err(err).Str("stage", id).Msg("a recording ends without its last picture")
	}
	return m.StopCapture(ctx, id)
}

// openCapture is told whether the stage will stay open until its user closes it.
func (m *Manager) openCapture(ctx context.Context, req model.CaptureRequest, staysOpen bool) (_ *session, err error) {
	switch {
	case req.Scenario == nil && req.Update == "":
		return nil, fault.Invalidf(model.CodeBadRequest, `a capture needs a "scenario", or a card to "update"`)
	case req.App != "" && req.Update == "":
		return nil, fault.Invalidf(model.CodeBadOptions, "an app goes with an update; to capture an app, give its URL in the scenario")
	}
	s, err := m.newSession(model.CaptureStage)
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
		if r.parent, err = m.cards.Open(ctx, req.Update); err != nil {
			return nil, err
		}
		s.onClose(func() { _ = r.parent.Close() })
		s.view.Card, s.view.Name = r.parent.Summary.ID, r.parent.Summary.Name
	} else {
		s.view.Name = cmp.Or(req.Scenario.Name, weburl.Host(req.Scenario.URL), "MCP app")
	}
	unredacted, err := card.NewTempBlobs()
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = unredacted.Close() })
	s.options = evidence.Options{App: req.App, CodePaths: req.CodePaths, DataPaths: req.DataPaths, Match: req.Match}
	asked := plan.Live{Backend: req.Backend, Scenario: req.Scenario, Files: req.Files, Options: s.options, Tunnel: req.Tunnel}
	live, err := m.planner.Live(ctx, asked, r.parent, unredacted)
	if err != nil {
		return nil, err
	}
	s.onClose(live.Reach.Close)
	r.rules = live.Rules
	if r.secrets, err = redact.NewTracker(live.Rules); err != nil {
		return nil, err
	}
	r.secrets.Learn(live.Known)
	s.recording, s.reach, s.blobs, s.journey, s.extraTime = r, live.Reach, live.Options.Blobs, live.Options.Journey, live.Waits()
	if err := live.WithServer(ctx, staysOpen); err != nil {
		return nil, err
	}

	ctx, stop := s.reach.Bounded(ctx, 0)
	defer stop()
	s.Stage, err = m.engine.Capture(ctx, live.Options)
	return s, s.reach.Blame(fault.WithCause(ctx, err))
}

// draftOf ends a stage's recording and redacts it.
func (m *Manager) draftOf(ctx context.Context, s *session) (model.Draft, error) {
	r, view := s.recording, s.status()
	run, err := s.Evidence(ctx)
	if err != nil {
		return model.Draft{}, err
	}
	if run.Server != nil && run.Status == evidence.Errored {
		// The reason may quote the server's output.
		return model.Draft{}, &stage.Error{Code: run.ErrorCode, Message: s.scrubbedText(run.Reason)}
	}
	removed, err := s.Removed(ctx)
	if err != nil {
		return model.Draft{}, err
	}
	c, err := s.Card(ctx)
	if err != nil {
		return model.Draft{}, err
	}
	if err := m.credentials.SaveProfile(ctx, r.profile, c); err != nil {
		return model.Draft{}, err
	}
	c.Name, c.Lineage = view.Name, card.NewLineage()
	if r.scenario != nil {
		c.Bug, c.Allow = r.scenario.Bug(), r.scenario.Allow
	}
	c.Bug.Description = r.withNotes(c.Bug.Description)
	known := r.secrets.Secrets()
	var backend recapture.Backend
	if r.parent != nil {
		backend = recapture.BackendOf(c, s.reach)
		known = append(known, redact.Reuse(r.parent.Card)...)
	}
	redacted, err := redact.Card(c, s.blobs, r.rules, known)
	if err != nil {
		return model.Draft{}, err
	}
	s.Readings().Withhold(c, drafts.SecretsIn(redacted))
	run = s.label(run)
	redacted.Replacer.Value(&run)
	// Only now: a step that is gone could not show that it typed a password.
	cardedit.RemoveSteps(c, &run, removed)
	draft := model.Draft{ID: view.ID, Review: redacted.Review, Run: &run}
	if r.parent != nil {
		backend.Redact = redacted.Replacer.Bytes
		if c, err = m.updatedParent(ctx, s, c, backend); err != nil {
			return model.Draft{}, err
		}
		draft.Review, draft.Diff = redact.Describe(c), cardedit.Diff(r.parent.Card, c)
		draft.Review.Notes = redacted.Notes
	}
	signed, err := seal.Signed(c, s.blobs, redacted.Replacer.Secrets())
	if err == nil {
		err = m.credentials.KeepSession(ctx, c, signed)
	}
	if err != nil {
		return model.Draft{}, err
	}
	return m.drafts.Keep(ctx, draft, s.claim(c, run), redacted.Replacer)
}
