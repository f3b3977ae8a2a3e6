package replay

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Start stops the browser's clock. It must come before the first page.
func (p *Player) Start(ctx context.Context) (err error) {
	p.clock.frameBaseMS, err = p.Browser.Tabs()[0].StopTime(ctx, p.Card.StartTime)
	return err
}

// run lets the page's tasks run, and Chromium's clock with them, for d.
func (p *Player) run(ctx context.Context, d time.Duration) error {
	// All tabs share one renderer, so any of them moves the clock of all.
	for _, tab := range p.Browser.OpenTabs() {
		err := tab.RunFor(ctx, d)
		if errors.Is(err, browser.ErrGone) {
			continue
		}
		if err == nil {
			p.mu.Lock()
			p.nativeMS += float64(d.Microseconds()) / 1000
			p.mu.Unlock()
		}
		return err
	}
	return ErrNoTab
}

// pushes counts what may have pushed Chromium's clock since it was brought to fromMS.
// A load that ends at once pushes it to shortestLoadMS past the load's start, and so does
// the browser's receipt for a write to Web Storage. But a receipt comes at a real time.
type pushes struct {
	fromMS float64
	// writes counts tasks, and loads those that may each wait for the one before.
	writes, loads int
	// pictures is set for images and fonts that need no network, which load side by side.
	pictures bool
}

func (p *pushes) note(l *load) {
	switch {
	case l.usesNetwork():
	case l.Kind == card.KindImage || l.Kind == card.KindFont:
		p.pictures = true
	default:
		p.loads++
	}
}

// limitMS is where the clock stands if every receipt comes at the worst moment, or 0 if none can come.
func (p *pushes) limitMS() float64 {
	if p.writes == 0 {
		return 0
	}
	count := p.writes + p.loads
	if p.pictures {
		count++
	}
	return p.fromMS + float64(count)*shortestLoadMS
}

// furthest is the latest that Chromium's clock can stand at. Unlike nativeMS it is the
// same in every replay, so whatever the page can notice is reckoned from it. It needs the lock.
func (p *Player) furthest() float64 { return max(p.nativeMS, p.pushes.limitMS()) }

func (p *Player) furthestMS() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.furthest()
}

// runTo brings Chromium's clock to pageMS, which is marginMS or more past furthestMS.
// The clock can only be moved by an amount, so while a receipt may still push it, it
// is moved by no more than would fit behind that push, and then read.
func (p *Player) runTo(ctx context.Context, pageMS float64) error {
	const sameMS = 0.05
	var limitMS float64
	p.change(func() { limitMS, p.pushes = min(p.pushes.limitMS(), pageMS-marginMS), pushes{fromMS: pageMS} })
	for p.nativeMS < limitMS-sameMS {
		if err := p.run(ctx, duration(min(pageMS-limitMS, limitMS-p.nativeMS))); err != nil {
			return err
		}
		realms := p.Browser.Realms()
		if i := slices.IndexFunc(realms, keepsTime); i >= 0 {
			var probed bool
			if err := realms[i].Start(injected.ProbeClock).Result(ctx, &probed); probed {
				p.takeProbe(realms[i])
			} else if err != nil && !errors.Is(err, browser.ErrGone) {
				return err
			}
		}
	}
	if d := duration(pageMS - p.nativeMS); d > 0 {
		return p.run(ctx, d)
	}
	return nil
}

func duration(ms float64) time.Duration { return time.Duration(math.Round(ms*1000)) * time.Microsecond }

// keepsTime reports whether a realm can read Chromium's clock for us.
func keepsTime(r *browser.Realm) bool {
	return !r.Target.IsWorker() && r.Target.Tab().Place().Visit > 0
}

func (p *Player) takeProbe(r *browser.Realm) {
	p.change(func() { p.nativeMS = r.Target.Tab().LastClockProbe() - float64(p.Card.StartTime.UnixMilli()) })
}
