package replay

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Options set up a Player.
type Options struct {
	Card    *card.Card
	Source  *answer.Source
	Ledger  *match.Ledger
	Browser *browser.Context
	// WithoutJourney is set when the card's steps will not be played, so that
	// their place in the capture means nothing.
	WithoutJourney bool
	// SameCode is set when the code and the answers are those of the capture.
	SameCode bool
	// Timeline holds each answer and step back until its time in the capture.
	Timeline bool
	// DrawAll draws every frame, so that taking its picture or not changes no later one.
	DrawAll bool
	// Decisions keeps the scheduler's log, for Traffic.
	Decisions bool
}

// Player is the clock and the network of one replay. Handle, Serve, Now and
// Traffic may be called at any time; the other methods by one goroutine.
type Player struct {
	Options
	// life bounds work that no call is waiting for.
	life context.Context
	end  context.CancelFunc
	// begun is where the scheduler's real time counts from.
	begun time.Time
	// frameBaseMS is page time 0 on the clock that frames are stamped with.
	frameBaseMS float64
	// animatedImages is set once the page has been given an image that may move,
	// and keptLayers once it has been given code that names will-change.
	animatedImages, keptLayers atomic.Bool
	// changed ends a schedule.Wait.
	changed chan struct{}

	mu        sync.Mutex
	scheduler *schedule.Scheduler
	alarm     *time.Timer
	proxy     proxy
}

// ErrNoTab means that the page closed its last tab.
var ErrNoTab = errors.New("the page closed its last tab")

// AnswerError is an app, a route or a store that could not give its answer.
type AnswerError struct{ error }

func (e *AnswerError) Unwrap() error { return e.error }

// New returns a player whose clock stands at the card's start.
func New(options Options) *Player {
	p := &Player{
		Options: options, begun: time.Now(), changed: make(chan struct{}, 1), proxy: proxy{byURL: map[string][]*call{}},
		scheduler: schedule.New(schedule.Config{
			Card: options.Card, WithoutJourney: options.WithoutJourney, SameCode: options.SameCode, Timeline: options.Timeline, Log: options.Decisions,
		}),
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.alarm = time.AfterFunc(time.Hour, func() { p.apply(schedule.Woke{}) })
	return p
}

// Start stops the browser's clock. It must come before the first page.
func (p *Player) Start(ctx context.Context) (err error) {
	p.realmsChanged(false)
	p.frameBaseMS, err = p.Browser.Tabs()[0].StopTime(ctx, p.Card.StartTime)
	return err
}

// Close ends what the player still has under way.
func (p *Player) Close() {
	p.end()
	p.alarm.Stop()
}

// Now is the page time and the step.
func (p *Player) Now() card.Moment {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.scheduler.Now()
}

// BeginStep notes that step n starts to act or to watch now.
func (p *Player) BeginStep(n int) { p.apply(schedule.StepBegan{N: n}) }

// Settle returns when the page has finished all that it can without more time or another answer.
func (p *Player) Settle(ctx context.Context) error { return p.pursue(ctx, schedule.Settle{}, nil) }

// Tick moves on by one frame. It draws tab, which may be nil, and returns its picture if encoding is not nil.
func (p *Player) Tick(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	shot := shot{tab: tab, encoding: encoding}
	err := p.pursue(ctx, schedule.Tick{}, &shot)
	return shot.picture, err
}

// Pass moves on to the next tick in which something can happen, but not past untilMS.
func (p *Player) Pass(ctx context.Context, untilMS float64) error {
	return p.pursue(ctx, schedule.Pass{UntilMS: untilMS}, nil)
}

// CatchUp lets page time pass until the page has what it had in the capture when step n began.
func (p *Player) CatchUp(ctx context.Context, n int) error {
	return p.pursue(ctx, schedule.CatchUp{N: n}, nil)
}

// OwedUntil is the page time up to which CatchUp would wait, as things stand.
func (p *Player) OwedUntil(n int) float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.scheduler.OwedUntil(n)
}

// Quiet lets page time pass until the answers that are due within limitMS have come.
func (p *Player) Quiet(ctx context.Context, limitMS float64) error {
	return p.pursue(ctx, schedule.Quiet{LimitMS: limitMS}, nil)
}

// BeforePicture does nothing: CatchUp has delivered what the capture waited for.
func (p *Player) BeforePicture(context.Context) error { return nil }

// BeforeInput does nothing: the barrier has followed each answer.
func (p *Player) BeforeInput(context.Context) (waited bool, err error) { return false, nil }

// Restless reports whether an element may be somewhere else in the next frame.
func (p *Player) Restless(ctx context.Context) (bool, error) {
	p.mu.Lock()
	restless := p.scheduler.Restless()
	p.mu.Unlock()
	if restless {
		return true, nil
	}
	ends, err := p.animationEnds(ctx)
	return len(ends) > 0, err
}

// FillStorage runs work that writes to the page's storage from outside its scripts, and needs its
// tasks to run. It takes a tick, so that the next document begins at the same time in every replay.
func (p *Player) FillStorage(ctx context.Context, work func() error) error {
	p.apply(schedule.Stored{})
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		if err := p.pursue(ctx, schedule.RunTasks{}, nil); err != nil {
			return errors.Join(err, <-done)
		}
		select {
		case err := <-done:
			if err = errors.Join(err, p.Settle(ctx)); err != nil {
				return err
			}
			return p.pursue(ctx, schedule.Tick{}, nil)
		case <-time.After(time.Millisecond):
		}
	}
}

// Fetch gives a script or a source map as the page would get it.
func (p *Player) Fetch(ctx context.Context, url string) ([]byte, error) {
	return p.Source.Fetch(ctx, url)
}
