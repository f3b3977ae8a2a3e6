package schedule

import (
	"math"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// pushes counts what may have pushed Chromium's clock since it was brought to fromMS.
// A load that ends at once pushes it to shortestLoadMS past the load's start, and so does
// the browser's receipt for a write to Web Storage. But a receipt comes at a real time.
type pushes struct {
	fromMS float64
	// untimed counts what comes at a real time: the receipt for a task's writes, or the start of a player's load.
	untimed int
	// loads counts those that may each wait for the one before.
	loads int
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
	if p.untimed == 0 {
		return 0
	}
	count := p.untimed + p.loads
	if p.pictures {
		count++
	}
	return p.fromMS + float64(count)*shortestLoadMS
}

func (Stored) apply(s *Scheduler) {
	s.clock.pushes.untimed++
	s.barrier.noticed()
}

func (e ClockRead) apply(s *Scheduler) { s.clock.nativeMS = e.NativeMS }

// furthest is the latest that Chromium's clock can stand at. Unlike nativeMS it is the
// same in every replay, so whatever the page can notice is reckoned from it.
func (s *Scheduler) furthest() float64 { return max(s.clock.nativeMS, s.clock.pushes.limitMS()) }

func (s *Scheduler) run(d time.Duration) Action {
	s.then(func() Action {
		s.clock.nativeMS += float64(d.Microseconds()) / 1000
		return nil
	})
	return RunFor{Duration: d}
}

// runTo brings Chromium's clock to pageMS, which is marginMS or more past furthest.
// The clock can only be moved by an amount, so while a receipt may still push it, it
// is moved by no more than would fit behind that push, and then read.
func (s *Scheduler) runTo(pageMS float64) Action {
	const sameMS = 0.05
	limitMS := min(s.clock.pushes.limitMS(), pageMS-marginMS)
	s.clock.pushes = pushes{fromMS: pageMS}
	var approach task
	approach = func() Action {
		if s.clock.nativeMS < limitMS-sameMS {
			s.then(func() Action { return ReadClock{} }, approach)
			return s.run(duration(min(pageMS-limitMS, limitMS-s.clock.nativeMS)))
		}
		if d := duration(pageMS - s.clock.nativeMS); d > 0 {
			return s.run(d)
		}
		return nil
	}
	return approach()
}

func duration(ms float64) time.Duration { return time.Duration(math.Round(ms*1000)) * time.Microsecond }
