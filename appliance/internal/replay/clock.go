package replay

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
)

const (
	tickMS = float64(browser.FrameInterval) / float64(time.Millisecond)
	// A document's animation clock takes a frame's time, blurred at random by up
	// to 0.1 ms. But it never goes back, and when it is read between frames it
	// moves on by exact intervals. So it is read before each frame, and the frame
	// is stamped with a time that the clock has already passed.
	frameLagMS = tickMS + marginMS
	// marginMS is more than the barrier's microseconds ever add up to.
	marginMS = 2
	// framesAfterChange is how many frames a change needs: one to start its
	// transitions and observers, and one to show what those did.
	framesAfterChange = 2
)

// clock is what the driving goroutine remembers between ticks.
type clock struct {
	// frameBaseMS is page time 0 on the clock that frames are stamped with.
	frameBaseMS float64
	// bornMS is Chromium's clock when the newest document had been created.
	bornMS float64
	// drawnMS is the time of the latest frame.
	drawnMS float64
	// last is how the realms stood when the barrier last cleared.
	last survey
	// activity is last.activity at the latest frame.
	activity    int
	quietFrames int
	// stuck holds the workers that have not answered their last question.
	stuck map[*browser.Realm]browser.Evaluation
}

// ErrNoTab means that the page closed its last tab.
var ErrNoTab = errors.New("the page closed its last tab")

// markAfter is the first tick that is clearly later than ms.
func markAfter(ms float64) float64 { return markFrom(ms + marginMS) }

// markFrom is the first tick not earlier than ms.
func markFrom(ms float64) float64 {
	const sameMS = 0.0005
	return math.Round(math.Ceil((ms-sameMS)/tickMS)*tickMS*1000) / 1000
}

// Tick moves on by one frame. It draws tab, which may be nil, and returns its picture if encoding is not nil.
func (p *Player) Tick(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	return p.tickTo(ctx, 0, tab, encoding)
}

// tickTo runs the timers up to pageMS, draws a frame there, and releases the
// answers that are due.
func (p *Player) tickTo(ctx context.Context, pageMS float64, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	pageMS = max(pageMS, markAfter(max(p.now.MS, p.furthestMS())))
	p.change(func() { p.now.MS = pageMS })
	prepare := injected.PrepareFrame
	if p.clock.last.nextTimerMS > pageMS && !p.clock.last.threads {
		// With no timer to run, the clock can move in the same round trip.
		prepare = injected.Advance(pageMS) + ";" + prepare
	} else if err := p.runTimers(ctx, pageMS); err != nil {
		return nil, err
	}

	// A load that ends in the tick it began in pushes Chromium's clock on by 10 ms.
	// And a document's first frame must be stamped later than its creation.
	pageMS = max(pageMS, markAfter(p.furthestMS()), markFrom(p.clock.bornMS+frameLagMS+0.2))
	p.change(func() { p.now.MS = pageMS })
	if err := p.runTo(ctx, pageMS); err != nil {
		return nil, err
	}
	p.clock.quietFrames++
	picture, err := p.draw(ctx, prepare, tab, encoding)
	if err != nil {
		return nil, err
	}
	if err := p.Settle(ctx); err != nil {
		return nil, err
	}
	if err := p.releaseDue(ctx); err != nil {
		return nil, err
	}
	if p.clock.activity != p.clock.last.activity {
		p.clock.activity, p.clock.quietFrames = p.clock.last.activity, 0
	}
	return picture, nil
}

func (p *Player) runTimers(ctx context.Context, pageMS float64) error {
	// A document that a timer opens takes its time from Chromium's clock.
	if pageMS-p.furthestMS() > 1.5*tickMS {
		if err := p.runTo(ctx, pageMS-tickMS); err != nil {
			return err
		}
	}
	p.tellAll(injected.Advance(pageMS))
	if p.clock.last.nextTimerMS > pageMS {
		return nil
	}
	return p.Settle(ctx)
}

// Pass moves on to the next tick in which something can happen, but not past untilMS.
func (p *Player) Pass(ctx context.Context, untilMS float64) error {
	next := min(untilMS, p.clock.last.nextTimerMS, p.nextDue())
	if p.clock.quietFrames < framesAfterChange || p.clock.last.wantsFrame {
		next = 0
	}
	if next > markAfter(p.now.MS) {
		end, err := p.animationEnd(ctx)
		if err != nil {
			return err
		}
		next = min(next, end)
	}
	_, err := p.tickTo(ctx, markFrom(next), nil, nil)
	return err
}

func (p *Player) askDocuments(expression string) []browser.Evaluation {
	var asked []browser.Evaluation
	for _, r := range p.Browser.Realms() {
		if !r.Target.IsWorker() {
			asked = append(asked, r.Start(expression))
		}
	}
	return asked
}

func (p *Player) animationEnd(ctx context.Context) (float64, error) {
	soonest := math.Inf(1)
	for _, evaluation := range p.askDocuments(injected.AskAnimationEnd) {
		end := math.Inf(1)
		if err := evaluation.Result(ctx, &end); err != nil && !errors.Is(err, browser.ErrGone) {
			return 0, err
		}
		soonest = min(soonest, end)
	}
	return soonest, nil
}

// Restless reports whether an element may be somewhere else in the next frame.
func (p *Player) Restless(ctx context.Context) (bool, error) {
	if p.clock.last.wantsFrame || p.clock.quietFrames == 0 {
		return true, nil
	}
	end, err := p.animationEnd(ctx)
	return !math.IsInf(end, 1), err
}

// tellAll evaluates an expression in every realm, without waiting.
func (p *Player) tellAll(expression string) {
	for _, r := range p.Browser.Realms() {
		r.Start(expression)
	}
}

// FillStorage runs work that writes to the page's storage from outside its scripts.
// It takes a tick, so that the next document begins at the same time in every replay.
func (p *Player) FillStorage(ctx context.Context, work func() error) error {
	p.change(func() { p.pushes.writes++ })
	if err := p.await(ctx, work); err != nil {
		return err
	}
	_, err := p.Tick(ctx, nil, nil)
	return err
}

// await runs work that needs the page's tasks to run.
func (p *Player) await(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		if err := p.run(ctx, time.Microsecond); err != nil {
			return errors.Join(err, <-done)
		}
		select {
		case err := <-done:
			return errors.Join(err, p.Settle(ctx))
		case <-time.After(time.Millisecond):
		}
	}
}
