// Package replay runs a sealed page on a clock of its own.
//
// Page time moves in ticks. Between two ticks it stands still while the page
// finishes everything that it has begun (the barrier), and answers reach the
// page one at a time. So nothing that the page can see depends on how fast the
// machine is.
package replay

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/match"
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
	// DrawAll draws every frame, so that taking its picture or not changes no later one.
	DrawAll bool
}

// Player is the clock and the network of one replay. Handle, Serve, Now and
// Traffic may be called at any time; the other methods by one goroutine.
type Player struct {
	Options
	// life bounds work that no call is waiting for.
	life  context.Context
	end   context.CancelFunc
	clock clock
	// animatedImages is set once the page has been given an image that may move,
	// and keptLayers once it has been given code that names will-change.
	animatedImages, keptLayers atomic.Bool

	mu  sync.Mutex
	now card.Moment
	// nativeMS is where Chromium's virtual clock stands, in page time.
	nativeMS float64
	pushes   pushes
	// stepStarts holds the page time at which each step began.
	stepStarts map[int]float64
	network
	warnings []string
	err      error
	// stirred is set when the page was given something since its tasks last ran.
	stirred bool
	// born is set when a document has been created since the barrier last cleared.
	born    bool
	changed chan struct{}
	changes atomic.Int64
}

// New returns a player whose clock stands at the card's start.
func New(options Options) *Player {
	p := &Player{Options: options, stepStarts: map[int]float64{0: 0}, network: newNetwork(), changed: make(chan struct{}, 1)}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Close ends what the player still has under way.
func (p *Player) Close() { p.end() }

// Now is the page time and the step.
func (p *Player) Now() card.Moment {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.now
}

// BeginStep notes that step n starts to act or to watch now.
func (p *Player) BeginStep(n int) {
	p.change(func() { p.now.Step, p.stepStarts[n] = n, p.now.MS })
	p.clock.quietFrames = 0
}

// change runs apply under the lock and wakes whoever waits at the barrier.
func (p *Player) change(apply func()) {
	p.mu.Lock()
	apply()
	p.mu.Unlock()
	p.changes.Add(1)
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

func (p *Player) warn(warning string) {
	if !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

// fail ends the replay at its next barrier.
func (p *Player) fail(err error) {
	p.change(func() {
		if p.err == nil && p.life.Err() == nil {
			p.err = &AnswerError{err}
		}
	})
}

// AnswerError is an app, a route or a store that could not give its answer.
type AnswerError struct{ error }

func (e *AnswerError) Unwrap() error { return e.error }

// Handle takes the browser's events.
func (p *Player) Handle(event browser.Event) {
	switch e := event.(type) {
	case browser.Logged:
	case browser.TimeStopped:
		p.mu.Lock()
		p.stirred = false
		p.mu.Unlock()
	case browser.Told:
		notice := injected.ParseNotice(e.Payload)
		if notice.Minted != nil {
			p.Ledger.Add(*notice.Minted)
			return
		}
		p.change(func() { p.noticed(notice) })
	default:
		p.change(func() { p.observe(event) })
	}
}

// Serve takes the proxy's requests.
func (p *Player) Serve(call intercept.Call) {
	if intercept.ServeBlank(call) {
		return
	}
	held := intercept.Hold(call)
	p.change(func() { p.arrive(held) })
	defer p.change(func() {})
	held.Serve()
}

// Fetch gives a script or a source map as the page would get it.
func (p *Player) Fetch(ctx context.Context, url string) ([]byte, error) {
	return p.Source.Fetch(ctx, url)
}
