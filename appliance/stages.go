package appliance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// liveStage is an open browser and all that it holds on to.
type liveStage struct {
	*stage.Stage
	reach *reach
	blobs card.BlobStore
	// card is what a replay stage plays, and recording what a capture stage needs to become a draft.
	card      *card.Card
	recording *recording
	journey   []card.Step
	options   evidence.Options
	// extraTime is added to the deadline of each call.
	extraTime time.Duration
	releases  []func()

	// turn is held for a whole operation, so that the steps of two callers never mix.
	turn     chan struct{}
	retiring sync.Once

	mu       sync.Mutex
	view     model.Stage
	timer    *time.Timer
	audience audience
}

// newStage takes one of the places for a browser. The caller closes the stage.
func (a *Appliance) newStage(kind model.StageKind) (*liveStage, error) {
	if err := a.accepting(); err != nil {
		return nil, err
	}
	s := &liveStage{turn: make(chan struct{}, 1)}
	s.view = model.Stage{ID: newID(), Kind: kind, State: model.StageReady, OpenedAt: time.Now().UTC()}
	s.onClose(func() { a.browsers.Add(-1) })
	if a.browsers.Add(1) > int64(a.config.MaxStages) {
		s.close()
		return nil, failure(Busy, model.CodeTooManyStages, "the limit max_stages of %d open stages is reached; close one, or raise the limit", a.config.MaxStages)
	}
	return s, nil
}

func (s *liveStage) onClose(release func()) { s.releases = append(s.releases, release) }

// close is called once, by whoever took the stage out of the registry or never put it in.
func (s *liveStage) close() {
	s.update(func(*model.Stage) {
		if s.timer != nil {
			s.timer.Stop()
		}
	})
	if s.Stage != nil {
		s.Close()
	}
	for _, release := range slices.Backward(s.releases) {
		release()
	}
}

// update changes the stage's view and returns it.
func (s *liveStage) update(change func(*model.Stage)) model.Stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.view)
	return s.view
}

func (s *liveStage) status() model.Stage { return s.update(func(*model.Stage) {}) }

// OpenStage opens a browser for a capture or on a card, and plays as far as req says.
func (a *Appliance) OpenStage(ctx context.Context, req model.StageRequest) (model.Stage, error) {
	var s *liveStage
	err := a.admitAgent(ctx, req)
	switch {
	case err != nil:
	case (req.Capture == nil) == (req.Card == ""):
		err = invalid(model.CodeBadRequest, `a stage takes either "card" or "capture"`)
	case req.Capture != nil:
		s, err = a.openCapture(ctx, *req.Capture)
	default:
		s, err = a.openReplay(ctx, req)
	}
	if err != nil {
		return model.Stage{}, err
	}
	work, stop := a.bounded(ctx, s.reach, s.extraTime)
	defer stop()
	if err := s.play(work, req.Step); err != nil {
		err = s.reach.blame(withCause(work, err))
		s.close()
		return model.Stage{}, err
	}
	view := s.update(func(view *model.Stage) {
		view.ExpiresAt = time.Now().UTC().Add(a.config.StageIdle)
		s.timer = time.AfterFunc(a.config.StageIdle, func() { a.expire(s) })
		view.Agent = req.Agent
		a.stages.add(view.ID, s)
	})
	if req.Agent {
		go a.superviseAgent(s)
	}
	return view, nil
}

func (a *Appliance) openReplay(ctx context.Context, req model.StageRequest) (_ *liveStage, err error) {
	if req.Options.Live || req.Options.State && req.Step != nil {
		return nil, invalid(model.CodeBadOptions, "a stage on a card is never live, and opens either at a step or at the saved state")
	}
	s, err := a.newStage(model.ReplayStage)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	opened, err := a.openCard(ctx, req.Card)
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = opened.Close() })
	s.card, s.journey, s.options, s.blobs = opened.Card, opened.Card.Journey, req.Options, a.store.Blobs(a.life)
	s.view.Card, s.view.Name = opened.Summary.ID, opened.Summary.Name
	if err := s.checkStep(req.Step); err != nil {
		return nil, err
	}
	if err := a.checkReplay(ctx, opened, model.RunRequest{Options: req.Options, Tunnel: req.Tunnel}); err != nil {
		return nil, err
	}
	if s.reach, err = a.reachFor(req.Tunnel, req.Options, nil); err != nil {
		return nil, err
	}
	s.onClose(s.reach.close)
	ctx, stop := a.bounded(ctx, s.reach, 0)
	defer stop()
	s.Stage, err = a.engine.Replay(ctx, stage.ReplayOptions{
		Card: s.card, Bodies: card.Layered{Top: s.blobs, Base: opened}, Blobs: s.blobs, Run: req.Options, App: s.reach.app, Dial: s.reach.dial,
		Watchable: true,
	})
	return s, s.reach.blame(withCause(ctx, err))
}

func (s *liveStage) checkStep(step *int) error {
	if done := s.status().Done; step != nil && (*step < done || *step > len(s.journey)) {
		return invalid(model.CodeBadStep, "step %d cannot be reached; this stage can play to steps %d to %d", *step, done, len(s.journey))
	}
	return nil
}

// play runs the journey through a step, or to its end when that is nil.
func (s *liveStage) play(ctx context.Context, through *int) error {
	if err := cmp.Or(s.checkStep(through), s.reach.lost()); err != nil {
		return err
	}
	until := -1
	if through != nil {
		until = *through
	}
	err := s.Play(ctx, until, func(n int, step evidence.Step) {
		s.update(func(view *model.Stage) {
			if view.Done = n; step.Status == card.StepStopped {
				view.State, view.Reason = model.StageStopped, s.scrubbedText(step.Error)
			}
		})
	})
	done, total := s.Position()
	s.update(func(view *model.Stage) {
		view.Done, view.Total = done, total
		if !errors.Is(err, stage.ErrManual) {
			return
		}
		view.State, view.Reason, err = model.StagePaused, "", nil
		if next := slices.IndexFunc(s.journey[min(done, len(s.journey)):], func(step card.Step) bool { return step.Action == card.Manual }); next >= 0 {
			view.Reason = s.journey[done+next].String()
		}
	})
	return err
}

func (a *Appliance) ownStages() []model.Stage { return mapped(a.stages.all(), (*liveStage).status) }

// Stages lists the open stages of every node, oldest first.
func (a *Appliance) Stages() model.StageList {
	stages := append(a.ownStages(), gather[model.Stage](a.life, a, offerStages)...)
	slices.SortFunc(stages, func(x, y model.Stage) int { return x.OpenedAt.Compare(y.OpenedAt) })
	return model.StageList{Stages: stages}
}

// Stage returns an open stage, without waiting for what it is doing.
func (a *Appliance) Stage(id string) (model.Stage, error) {
	s, found := a.stages.get(id)
	if !found {
		return model.Stage{}, stageNotFound(id)
	}
	return s.status(), nil
}

// CloseStage closes a stage. It discards a capture, stopped or not, that was not saved.
func (a *Appliance) CloseStage(ctx context.Context, id string) error {
	if s, found := a.stages.get(id); found && a.stages.remove(id) {
		s.close()
		return nil
	}
	if _, err := a.Draft(ctx, id); err != nil {
		return stageNotFound(id)
	}
	return a.DiscardDraft(ctx, id)
}
