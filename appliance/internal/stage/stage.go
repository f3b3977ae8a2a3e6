// Package stage opens a browser for a capture, a replay or a person's window, and lets its callers take turns on it.
// What the three share is in [Stage] and the packages below. What each adds is its mode.
package stage

import (
	"context"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/pool"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/internal/stage/driver"
	"github.com/reprobox/reprobox/appliance/internal/stage/journal"
	"github.com/reprobox/reprobox/appliance/internal/stage/outline"
	"github.com/reprobox/reprobox/appliance/internal/stage/state"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/internal/stage/widget"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// mode is what one kind of stage adds to what all share.
type mode interface {
	// act runs a step that is not the journey's.
	act(ctx context.Context, step card.Step) (evidence.Step, error)
	// driving is what becomes of a person's input.
	driving() driver.Mode
	// shown is the picture that viewers see, or nil when one must be drawn.
	shown() ([]byte, error)
	// status adds to what viewers are told.
	status(*model.LiveStatus)
	// handle takes an event before anything else does, and reports whether that is the end of it.
	handle(browser.Event) bool
}

// parts are what a mode makes a stage from.
type parts struct {
	lease   *pool.Lease
	world   tabs.World
	scripts *injected.Scripts
	options evidence.Options
	// debugger is nil unless a question is being asked.
	debugger *browser.Debugger
	// card is the one being replayed, or the draft of the one being captured.
	card *card.Card
	// blobs takes evidence, and files holds what upload steps send.
	blobs card.BlobStore
	files card.Blobs
	// recording, when not nil, is what check holds the calls of an MCP app against.
	recording *mcpapp.Recording
	check     widget.Check
	// server is nil unless the app's own server was started for the stage.
	server *seal.Server
}

// Stage is an open browser. Its methods are safe for concurrent use, and take turns.
type Stage struct {
	parts
	mode    mode
	turns   *turns
	journal *journal.Journal
	driver  atomic.Pointer[Driver]

	// The rest belongs to whoever has the turn.
	tabs     *tabs.Set
	runner   *steps.Runner
	observer *outline.Observer
	mapper   *sources.Mapper
	coverage coverage
	closing  closing
	// host is that of an MCP app, and nil for a web page.
	host *widget.Host
}

func newStage(p parts) *Stage {
	s := &Stage{
		parts: p, turns: newTurns(), journal: new(journal.Journal), mapper: sources.NewMapper(p.world.Fetch),
		tabs: tabs.New(p.lease.Context, p.world, p.lease.Process.RealTime),
	}
	s.observer, s.coverage = outline.New(s.tabs), newCoverage(s.mapper)
	s.runner = steps.New(steps.Options{
		Tabs: s.tabs, Journal: s.journal, Card: p.card, Blobs: p.blobs, Files: p.files, Renderer: p.lease.Renderer().Fingerprint, Trace: p.options.Trace,
	})
	if p.card.MCP != nil {
		s.host = widget.NewHost(s.tabs, p.card.MCP, s.runner.Warn)
		s.runner.OnWidget(s.host)
	}
	return s
}

// start connects the browser to the stage's world, runs open, and closes the stage if that fails.
func (s *Stage) start(ctx context.Context, open func(context.Context) error) (*Stage, error) {
	s.lease.Proxy.Handle(s.world.Serve)
	err := s.turns.Do(ctx, func(ctx context.Context) error {
		if err := s.confine(ctx); err != nil {
			return err
		}
		err := s.lease.Context.Start(ctx, browser.Setup{
			Environment: s.card.Environment, Library: injected.Library(), Script: s.scripts.Document(), Coverage: s.options.Coverage, Listener: s.handle,
			Debugger: s.debugger, Now: s.world.Now,
			ClientHints:  s.card.Format > card.FirstFormat,
			WorkerScript: func(url string) string { return s.scripts.Worker(url, s.world.Now().MS) },
		})
		if err != nil {
			return s.refusedEnvironment(ctx, err)
		}
		if err := s.lendClipboard(ctx); err != nil {
			return err
		}
		if err := s.world.Start(ctx); err != nil {
			return err
		}
		return open(ctx)
	})
	if err != nil {
		err = s.orServerFailure(ctx, err)
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stage) refusedEnvironment(ctx context.Context, err error) error {
	if s.lease.Process.Err() != nil || ctx.Err() != nil {
		return err
	}
	return &Error{CodeBadOptions, err.Error() + "; check the time zone and the locale"}
}

func (s *Stage) keeper() state.Keeper {
	return state.Keeper{Tabs: s.tabs, Process: s.lease.Process, Journal: s.journal, Warn: s.runner.Warn}
}

func (s *Stage) handle(event browser.Event) {
	if s.mode.handle(event) {
		return
	}
	switch event.(type) {
	case browser.DialogOpened, browser.ChooserOpened:
		if d := s.driver.Load(); d != nil && d.Ask(event) {
			return
		}
	}
	s.world.Handle(event)
	if e, is := event.(browser.Navigated); is && s.scripts.Visited(e.URL) {
		s.lease.Context.SetScript(s.scripts.Document())
	}
	if e, is := event.(browser.Told); is && s.scripts.Hear(e.Payload) {
		s.lease.Context.SetScript(s.scripts.Document())
	}
	if e, is := event.(browser.Told); is && s.host != nil {
		s.journal.NoteBlocked(injected.ParseNotice(e.Payload).Blocked, s.world.Now)
	}
	s.journal.Note(event, s.world.Now)
}

// Close discards the browser's context. It interrupts whatever the stage is doing.
func (s *Stage) Close() {
	s.turns.close(func() {
		s.world.Close()
		s.server.Close()
		s.lease.Release(s.turns.broken != nil)
	})
}

// Done is closed once the stage is.
func (s *Stage) Done() <-chan struct{} { return s.turns.closed }

// inTurn returns what work does, in its turn.
func inTurn[T any](ctx context.Context, s *Stage, work func(context.Context) (T, error)) (value T, err error) {
	err = s.turns.Do(ctx, func(ctx context.Context) (err error) {
		value, err = work(ctx)
		return err
	})
	return value, err
}
