// Package stages holds the browsers that stay open between calls: captures, and replays that
// an agent or a person drives.
package stages

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/agents"
	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/credentials"
	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/fleet"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Config is the part of the appliance's settings that a [Manager] goes by.
type Config struct {
	MaxStages int
	// StageIdle is how long an unused stage stays open.
	StageIdle time.Duration
	// RunTimeout bounds the making of a draft from an idle capture.
	RunTimeout time.Duration
}

// Manager opens stages, lets callers take turns on them, and closes those that stay idle.
type Manager struct {
	config      Config
	life        *life.Life
	engine      *stage.Engine
	store       *cardstore.Store
	fleet       *fleet.Fleet
	cards       *cards.Library
	network     *reach.Network
	planner     *plan.Planner
	credentials *credentials.Keeper
	drafts      *drafts.Folder
	agents      *agents.Settings
	log         zerolog.Logger

	open ids.Table[*session]
	// browsers counts the open stages and unattended captures.
	browsers atomic.Int64
}

func New(
	config Config, life *life.Life, engine *stage.Engine, store *cardstore.Store, fleet *fleet.Fleet,
	cards *cards.Library, network *reach.Network, planner *plan.Planner, credentials *credentials.Keeper,
	drafts *drafts.Folder, agents *agents.Settings, log zerolog.Logger,
) *Manager {
	m := &Manager{
		config: config, life: life, engine: engine, store: store, fleet: fleet, cards: cards, network: network,
		planner: planner, credentials: credentials, drafts: drafts, agents: agents,
		log: log,
	}
	m.tellFleet()
	return m
}

// session is an open browser and all that it holds on to.
type session struct {
	*stage.Stage
	reach *reach.Reach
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

// newSession takes one of the places for a browser. The caller closes the stage.
func (m *Manager) newSession(kind model.StageKind) (*session, error) {
	if err := m.life.Accepting(); err != nil {
		return nil, err
	}
	s := &session{turn: make(chan struct{}, 1)}
	s.view = model.Stage{ID: ids.New(), Kind: kind, State: model.StageReady, OpenedAt: time.Now().UTC()}
	s.onClose(func() { m.browsers.Add(-1) })
	if m.browsers.Add(1) > int64(m.config.MaxStages) {
		s.close()
		return nil, fault.New(fault.Busy, model.CodeTooManyStages, "the limit max_stages of %d open stages is reached; close one, or raise the limit", m.config.MaxStages)
	}
	return s, nil
}

func (s *session) onClose(release func()) { s.releases = append(s.releases, release) }

// close is called once, by whoever took the stage out of the registry or never put it in.
func (s *session) close() {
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
func (s *session) update(change func(*model.Stage)) model.Stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.view)
	return s.view
}

func (s *session) status() model.Stage { return s.update(func(*model.Stage) {}) }

// Open opens a browser for a capture or on a card, and plays as far as req says.
func (m *Manager) Open(ctx context.Context, req model.StageRequest) (model.Stage, error) {
	var s *session
	err := m.admitAgent(ctx, req)
	switch {
	case err != nil:
	case (req.Capture == nil) == (req.Card == ""):
		err = fault.Invalidf(model.CodeBadRequest, `a stage takes either "card" or "capture"`)
	case req.Capture != nil:
		s, err = m.openCapture(ctx, *req.Capture, true)
	default:
		s, err = m.openReplay(ctx, req)
	}
	if err != nil {
		return model.Stage{}, err
	}
	work, stop := s.reach.Bounded(ctx, s.extraTime)
	defer stop()
	if err := s.play(work, req.Step); err != nil {
		err = s.reach.Blame(fault.WithCause(work, err))
		s.close()
		return model.Stage{}, err
	}
	view := s.update(func(view *model.Stage) {
		view.ExpiresAt = time.Now().UTC().Add(m.config.StageIdle)
		s.timer = time.AfterFunc(m.config.StageIdle, func() { m.expire(s) })
		view.Agent = req.Agent
		m.open.Add(view.ID, s)
	})
	if req.Agent {
		go m.superviseAgent(s)
	}
	return view, nil
}

func (m *Manager) openReplay(ctx context.Context, req model.StageRequest) (_ *session, err error) {
	if req.Options.Live || req.Options.State && req.Step != nil {
		return nil, fault.Invalidf(model.CodeBadOptions, "a stage on a card is never live, and opens either at a step or at the saved state")
	}
	s, err := m.newSession(model.ReplayStage)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	opened, err := m.cards.Open(ctx, req.Card)
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = opened.Close() })
	s.card, s.journey, s.options, s.blobs = opened.Card, opened.Card.Journey, req.Options, m.store.Blobs(m.life.Context())
	s.view.Card, s.view.Name = opened.Summary.ID, opened.Summary.Name
	if err := s.checkStep(req.Step); err != nil {
		return nil, err
	}
	if err := m.planner.CheckReplay(ctx, opened, model.RunRequest{Options: req.Options, Tunnel: req.Tunnel}); err != nil {
		return nil, err
	}
	if s.reach, err = m.network.For(req.Tunnel, req.Options, nil); err != nil {
		return nil, err
	}
	s.onClose(s.reach.Close)
	planned := stage.ReplayOptions{
		Card: s.card, Bodies: card.Layered{Top: s.blobs, Base: opened}, Blobs: s.blobs, Run: req.Options, App: s.reach.App, Dial: s.reach.Dial,
		Watchable: true,
	}
	if err := m.planner.WithServer(ctx, &planned, s.reach, model.Backend{}, true); err != nil {
		return nil, err
	}
	ctx, stop := s.reach.Bounded(ctx, 0)
	defer stop()
	s.Stage, err = m.engine.Replay(ctx, planned)
	return s, s.reach.Blame(fault.WithCause(ctx, err))
}

func (s *session) checkStep(step *int) error {
	if done := s.status().Done; step != nil && (*step < done || *step > len(s.journey)) {
		return fault.Invalidf(model.CodeBadStep, "step %d cannot be reached; this stage can play to steps %d to %d", *step, done, len(s.journey))
	}
	return nil
}

// play runs the journey through a step, or to its end when that is nil.
func (s *session) play(ctx context.Context, through *int) error {
	if err := cmp.Or(s.checkStep(through), s.reach.Lost()); err != nil {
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

func (m *Manager) own() []model.Stage { return lists.Map(m.open.All(), (*session).status) }

const fleetList = "stages"

func (m *Manager) tellFleet() {
	fleet.Tell(m.fleet, fleetList, func(context.Context) ([]model.Stage, error) { return m.own(), nil })
}

// Browsers counts the stages and captures that are open on this node.
func (m *Manager) Browsers() int { return int(m.browsers.Load()) }

// Done returns a channel that is closed with an open stage, after a capture's draft has been written.
func (m *Manager) Done(id string) (<-chan struct{}, error) {
	s, found := m.open.Get(id)
	if !found {
		return nil, stageNotFound(id)
	}
	return s.Done(), nil
}

// List lists the open stages of every node, oldest first.
func (m *Manager) List() model.StageList {
	stages := append(m.own(), fleet.Gather[model.Stage](m.life.Context(), m.fleet, fleetList)...)
	slices.SortFunc(stages, func(x, y model.Stage) int { return x.OpenedAt.Compare(y.OpenedAt) })
	return model.StageList{Stages: stages}
}

// Get returns an open stage, without waiting for what it is doing.
func (m *Manager) Get(id string) (model.Stage, error) {
	s, found := m.open.Get(id)
	if !found {
		return model.Stage{}, stageNotFound(id)
	}
	return s.status(), nil
}

// Close closes a stage. It discards a capture, stopped or not, that was not saved.
func (m *Manager) Close(ctx context.Context, id string) error {
	if s, found := m.open.Get(id); found && m.open.Remove(id) {
		s.close()
		return nil
	}
	if _, err := m.drafts.Get(ctx, id); err != nil {
		return stageNotFound(id)
	}
	return m.drafts.Discard(ctx, id)
}
