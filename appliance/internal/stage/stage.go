package stage

import (
	"context"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/capture"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// world is a page's time and network: real in a capture, the card's in a replay.
// Steps are written once, against this.
type world interface {
	Start(ctx context.Context) error
	Close()
	Handle(browser.Event)
	Serve(intercept.Call)

	Now() card.Moment
	BeginStep(n int)
	// CatchUp waits until the page has what it had in the capture when step n began.
	CatchUp(ctx context.Context, n int) error
	// Settle waits for what the page can do without time passing.
	Settle(ctx context.Context) error
	// Tick draws one frame, with the picture of a tab if encoding is not nil.
	Tick(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error)
	// Pass lets some time pass, at most up to untilMS.
	Pass(ctx context.Context, untilMS float64) error
	// Quiet waits up to limitMS for the answers that are on their way.
	Quiet(ctx context.Context, limitMS float64) error
	// Restless reports whether an element may be somewhere else in the next frame.
	Restless(ctx context.Context) (bool, error)
	// FillStorage runs work that writes to the page's storage, and needs its tasks to run.
	FillStorage(ctx context.Context, work func() error) error
	BeforePicture(ctx context.Context) error
	FullPage(ctx context.Context, tab *browser.Tab) ([]byte, error)

	// Fetch gives a script or a source map.
	Fetch(ctx context.Context, url string) ([]byte, error)
	Traffic(run *evidence.Run)
}

// Stage is a live browser, open for a capture or on a replayed card. Its
// methods are safe for concurrent use, and take turns.
type Stage struct {
	engine  *Engine
	slot    *slot
	browser *browser.Context
	world   world
	// capture is the world of a capture, and nil in a replay.
	capture *capture.Session
	scripts *injected.Scripts
	mapper  *sources.Mapper
	options evidence.Options
	// card is the one being replayed, or the draft of the one being captured.
	card  *card.Card
	blobs card.BlobStore
	// files holds what upload steps send.
	files card.Blobs

	turn    chan struct{}
	closed  chan struct{}
	closing sync.Once
	journal journal
	screen  screen

	// The rest belongs to whoever has the turn.
	progress progress
	outline  outlineMemory
	mcp      mcpHost
	// active is the tab that the last step used.
	active *browser.Tab
	// awaited holds, for each tab, the visit whose load has been waited for.
	awaited        map[*browser.Tab]int
	executedFiles  map[string]bool
	coveredScripts map[string]bool
	broken         error
}

// progress is how far the journey has come, and what its steps have found.
type progress struct {
	journey []card.Step
	// steps has an entry for each step that has run or was skipped, extra one
	// for each that a replay was given besides.
	steps, extra []evidence.Step
	checks       []evidence.Check
	frames       []evidence.Frame
	warnings     []string
	stopped      bool
	finished     bool
}

func (e *Engine) newStage(slot *slot, c *card.Card, blobs card.BlobStore, options evidence.Options) *Stage {
	s := &Stage{
		engine: e, slot: slot, browser: slot.context, card: c, blobs: blobs, options: options, active: slot.context.Tabs()[0],
		turn: make(chan struct{}, 1), closed: make(chan struct{}), awaited: map[*browser.Tab]int{},
		outline: outlineMemory{homes: map[string]card.Step{}}, executedFiles: map[string]bool{}, coveredScripts: map[string]bool{},
	}
	s.progress.journey = c.Journey
	if e.config.MemoryLimitMB > 0 {
		go e.watchMemory(slot.process, s.closed)
	}
	return s
}

// start connects the browser to the stage's world, runs open, and closes the stage if that fails.
func (s *Stage) start(ctx context.Context, open func(context.Context) error) (*Stage, error) {
	s.connectScreen()
	s.mapper = sources.NewMapper(s.world.Fetch)
	s.slot.proxy.Handle(s.world.Serve)
	err := s.do(ctx, func(ctx context.Context) error {
		err := s.browser.Start(ctx, browser.Setup{
			Environment: s.card.Environment, Library: injected.Library(), Script: s.scripts.Document(), Coverage: s.options.Coverage, Listener: s.handle,
			WorkerScript: func(url string) string { return s.scripts.Worker(url, s.world.Now().MS) },
		})
		if err != nil {
			return s.refusedEnvironment(ctx, err)
		}
		if err := s.world.Start(ctx); err != nil {
			return err
		}
		return open(ctx)
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stage) refusedEnvironment(ctx context.Context, err error) error {
	if s.slot.process.Err() != nil || ctx.Err() != nil {
		return err
	}
	return &Error{CodeBadOptions, err.Error() + "; check the time zone and the locale"}
}

func (s *Stage) handle(event browser.Event) {
	if s.forViewers(event) {
		return
	}
	s.world.Handle(event)
	if e, is := event.(browser.Navigated); is && s.scripts.Visited(e.URL) {
		s.browser.SetScript(s.scripts.Document())
	}
	if e, is := event.(browser.Told); is && s.card.MCP != nil {
		s.journal.noteBlocked(injected.ParseNotice(e.Payload).Blocked, s.world.Now)
	}
	s.journal.note(event, s.world.Now)
}

// do runs work in its turn, unless the stage is closed or broken.
func (s *Stage) do(ctx context.Context, work func(context.Context) error) error {
	return s.inTurn(ctx, func(ctx context.Context) error {
		if s.broken != nil {
			return s.broken
		}
		err := work(ctx)
		if err == nil {
			return nil
		}
		if err = explain(err); endsStage(err) || ctx.Err() != nil {
			s.broken = err
		}
		return err
	})
}

var errClosed = &Error{CodeClosed, "the stage is closed; open a new one"}

func (s *Stage) inTurn(ctx context.Context, work func(context.Context) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-s.closed:
		return errClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	select {
	case <-s.closed:
		return errClosed
	default:
	}
	go func() {
		select {
		case <-s.closed:
			cancel(errClosed)
		case <-ctx.Done():
		}
	}()
	return work(ctx)
}

// Close discards the browser's context. It interrupts whatever the stage is doing.
func (s *Stage) Close() {
	s.closing.Do(func() {
		close(s.closed)
		s.turn <- struct{}{}
		s.world.Close()
		s.engine.release(s.slot, s.broken != nil)
	})
}

// Done is closed once the stage is.
func (s *Stage) Done() <-chan struct{} { return s.closed }
