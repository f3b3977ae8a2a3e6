package stages

import (
	"bytes"
	"context"
	"slices"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Play plays more of a stage's journey.
func (m *Manager) Play(ctx context.Context, id string, req model.PlayRequest) (model.Stage, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (model.Stage, error) {
		if view := s.status(); view.State != model.StageReady {
			return view, fault.New(fault.Conflict, model.CodeStageState, "the stage is %s (%s); resume a paused stage, and act on a stopped one or open another", view.State, view.Reason)
		}
		err := s.play(ctx, req.Step)
		return s.status(), err
	})
}

// Resume passes the manual step that a stage is paused at, and plays on.
func (m *Manager) Resume(ctx context.Context, id string, req model.PlayRequest) (model.Stage, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (model.Stage, error) {
		if view := s.status(); view.State != model.StagePaused {
			return view, fault.New(fault.Conflict, model.CodeStageState, "the stage is %s, not paused at a manual step; play it or act on it", view.State)
		}
		if err := s.checkStep(req.Step); err != nil {
			return model.Stage{}, err
		}
		if err := s.Resume(ctx); err != nil {
			return model.Stage{}, err
		}
		s.update(func(view *model.Stage) { view.State, view.Reason = model.StageReady, "" })
		err := s.play(ctx, req.Step)
		return s.status(), err
	})
}

// Act validates all of a request's steps, then runs them up to the first that stops or fails.
func (m *Manager) Act(ctx context.Context, id string, req model.ActRequest) (model.Acted, error) {
	return onStage(ctx, m, id, func(ctx context.Context, s *session) (model.Acted, error) {
		if err := s.reach.Lost(); err != nil {
			return model.Acted{}, err
		}
		steps, err := m.prepareSteps(ctx, s, req)
		if err != nil {
			return model.Acted{}, err
		}
		result, err := s.act(ctx, steps)
		if err != nil {
			return result, err
		}
		if req.Observe != nil {
			observation, err := s.observe(ctx, *req.Observe)
			if err != nil {
				return result, err
			}
			result.Observation = &observation
		}
		return scrubbed(s, result)
	})
}

func (s *session) act(ctx context.Context, steps []card.Step) (model.Acted, error) {
	result := model.Acted{Steps: lists.Map(steps, func(step card.Step) evidence.Step {
		return evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepSkipped}
	})}
	for i, step := range steps {
		acted, err := s.Act(ctx, step)
		if err != nil {
			return result, err
		}
		result.Steps[i] = acted.Step
		result.Console, result.Misses = append(result.Console, acted.Console...), append(result.Misses, acted.Misses...)
		if acted.Check != nil {
			result.Checks = append(result.Checks, *acted.Check)
		}
		if acted.Step.Status != card.StepOK {
			break
		}
	}
	done, total := s.Position()
	s.update(func(view *model.Stage) { view.Done, view.Total = done, total })
	return result, nil
}

// prepareSteps turns a request into literal steps. It leaves the page as it is.
func (m *Manager) prepareSteps(ctx context.Context, s *session, req model.ActRequest) ([]card.Step, error) {
	if len(req.Steps) < 1 || len(req.Steps) > model.MaxActSteps {
		return nil, fault.Invalidf(model.CodeBadStep, "there are %d steps; send 1 to %d at a time", len(req.Steps), model.MaxActSteps)
	}
	steps := make([]card.Step, len(req.Steps))
	for i, asked := range req.Steps {
		var err error
		if steps[i], err = s.resolveIDs(ctx, asked); err != nil {
			e := fault.Explain(err)
			return nil, fault.New(e.Class, e.Code, "step %d: %s", i+1, e.Message)
		}
	}
	logins := plan.Logins{}
	if s.recording != nil {
		for i := range steps {
			s.recording.secrets.Reveal(&steps[i])
		}
		steps = logins.FromSteps(steps)
	}
	if err := cardedit.CheckSteps(steps, req.Files); err != nil {
		return nil, err
	}
	steps, err := m.withStageSecrets(ctx, s, steps, req.Env)
	if err != nil {
		return nil, err
	}
	if len(logins) > 0 {
		s.SignIn(logins)
		s.recording.secrets.Learn(logins.Secrets())
	}
	for name, content := range req.Files {
		blob, err := s.blobs.Put(bytes.NewReader(content))
		if err != nil {
			return nil, err
		}
		s.AddFile(name, blob)
	}
	return steps, nil
}

// resolveIDs names by a semantic target what a step names by an observation's id.
func (s *session) resolveIDs(ctx context.Context, asked model.ActStep) (card.Step, error) {
	step := asked.Step
	if asked.ID != "" && (step.Named() || step.Frame != "") || asked.ToID != "" && step.To != nil {
		return step, fault.Invalidf(model.CodeBadStep, "an element is named twice; keep either its id, or its selector or target")
	}
	if asked.ID != "" {
		found, err := s.Resolve(ctx, asked.ID, step.Action == card.Expect)
		if err != nil {
			return step, err
		}
		step.Element, step.Frame, step.Tab = found.Element, found.Frame, found.Tab
	}
	if asked.ToID != "" {
		found, err := s.Resolve(ctx, asked.ToID, false)
		if err != nil {
			return step, err
		}
		if found.Frame != step.Frame || found.Tab != step.Tab {
			return step, fault.Invalidf(model.CodeBadStep, "a drag ends in the document in which it starts; pick another element")
		}
		step.To = &found.Element
	}
	return step, nil
}

// withStageSecrets types real secrets on a capture alone. A replay gets the card's stand-ins.
func (m *Manager) withStageSecrets(ctx context.Context, s *session, steps []card.Step, env map[string]string) ([]card.Step, error) {
	if s.recording != nil {
		for _, step := range steps {
			if step.Action != card.Goto {
				continue
			}
			if err := s.reach.MayOpen(*step.Value); err != nil {
				return nil, err
			}
		}
		steps, known, err := m.credentials.WithRealText(ctx, steps, model.Backend{Env: env})
		s.recording.secrets.Learn(known)
		return steps, err
	}
	for i, step := range steps {
		if step.Credential == "" && step.Env == "" {
			continue
		}
		same := slices.IndexFunc(s.journey, func(old card.Step) bool { return old.Credential == step.Credential && old.Env == step.Env })
		if same < 0 {
			return nil, fault.Invalidf(model.CodeBadStep, `step %d names a secret, and a replay never types one; give a "value", such as the card's stand-in`, i+1)
		}
		steps[i].Value = s.journey[same].Value
	}
	return steps, nil
}
