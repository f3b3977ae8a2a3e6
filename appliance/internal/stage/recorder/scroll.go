package recorder

import (
	"context"
	"math"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// scrollWatch follows the documents under a wheel until the next step, for they scroll some frames after it turns.
type scrollWatch struct {
	// homes holds each document's tab and frame.
	homes map[*browser.Document]card.Step
	// extent is the scroller's size at the last scroll step.
	extent int
}

// Wheel records a turn that the page uses itself. Of any other it records where it scrolls to.
func (r *Recorder) Wheel(ctx context.Context, tab *browser.Tab, mouse browser.Mouse, dx, dy float64) error {
	w := &r.scroll
	if w.homes == nil {
		w.homes = map[*browser.Document]card.Step{}
	}
	p, err := tabs.Descend(ctx, tab, mouse.X, mouse.Y, func(p tabs.Spot) (page.Description, error) {
		w.homes[p.Doc] = p.Home
		if err := page.WatchScrollers(ctx, p.Doc, p.X, p.Y); err != nil {
			return page.Description{}, err
		}
		return page.Describe(ctx, p.Doc, p.X, p.Y, true)
	})
	step := p.Step(card.Wheel)
	step.DX, step.DY, step.Modifiers = int(math.Round(dx)), int(math.Round(dy)), mouse.Modifiers.Names()
	if err != nil || step.DX == 0 && step.DY == 0 {
		return err
	}
	step.X, step.Y = offsetIn(p.Box, p.X, p.Y)
	last := r.lastOn(p, card.Wheel)
	goesOn := last != nil && glidesOn(*last, step)
	if !goesOn {
		r.begin()
	}
	var taken bool
	if err = tab.TurnWheel(ctx, mouse, float64(step.DX), float64(step.DY)); err == nil {
		taken, err = page.WheelTaken(ctx, p.Doc)
	}
	switch {
	case !taken:
		r.abandon()
	case goesOn:
		step.DX, step.DY = step.DX+last.DX, step.DY+last.DY
		r.amend(step)
	default:
		r.add(step, p.Selector)
	}
	return err
}

// glidesOn reports whether a turn is one of a touchpad's many small ones, which add up to a step of about a notch.
// A wheel's notches stay apart, since many pages count turns and not pixels.
func glidesOn(last, next card.Step) bool {
	const notch = 100
	return math.Hypot(float64(last.DX+next.DX), float64(last.DY+next.DY)) <= notch && last.DX*next.DX >= 0 && last.DY*next.DY >= 0 &&
		*last.X == *next.X && *last.Y == *next.Y && slices.Equal(last.Modifiers, next.Modifiers)
}

// takeScrolls records where the wheel has scrolled to. With last it stops watching.
func (r *Recorder) takeScrolls(ctx context.Context, last bool) error {
	w := &r.scroll
	for doc, home := range w.homes {
		moves, err := page.TakeScrolls(ctx, doc, last)
		if err != nil && !tabs.IsPassing(err) {
			return err
		}
		for _, moved := range moves {
			p := tabs.Spot{Home: home, Description: page.Description{Element: moved.Step.Element, Selector: moved.Step.Describe()}}
			step := p.Step(card.Scroll)
			step.X, step.Y = moved.Step.X, moved.Step.Y
			// A list that grows as it is scrolled can be replayed only in the same stages.
			if r.lastOn(p, card.Scroll) != nil && moved.Extent == w.extent {
				r.amend(step)
				continue
			}
			r.begin()
			r.add(step, p.Selector)
			w.extent = moved.Extent
		}
	}
	if last {
		w.homes = nil
	}
	return nil
}
