package recorder

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// scrollWatch follows the documents under a wheel until the next step, for they scroll some frames after it turns.
type scrollWatch struct {
	// homes holds each document's tab and frame.
	homes map[*browser.Document]card.Step
	// canvas is what the wheel turned over, until something scrolls.
	canvas *tabs.Spot
	// extent is the scroller's size at the last scroll step.
	extent int
}

// Wheel starts to watch what is under the wheel.
func (r *Recorder) Wheel(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	w, onCanvas := &r.scroll, false
	first := w.homes == nil
	if first {
		w.homes = map[*browser.Document]card.Step{}
	}
	p, err := tabs.Descend(ctx, tab, mouse.X, mouse.Y, func(p tabs.Spot) (_ page.Description, err error) {
		w.homes[p.Doc] = p.Home
		if onCanvas, err = page.WatchScrollers(ctx, p.Doc, p.X, p.Y); err != nil {
			return page.Description{}, err
		}
		return page.Describe(ctx, p.Doc, p.X, p.Y, true)
	})
	if first && onCanvas {
		w.canvas = &p
	}
	return err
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
			step.X, step.Y, w.canvas = moved.Step.X, moved.Step.Y, nil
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
	if !last {
		return nil
	}
	if p := w.canvas; p != nil && r.lastOn(*p, card.Manual) == nil {
		r.begin()
		r.add(manual(p.Home.Tab, "Turn the wheel over %s", p.Element.Describe()), p.Selector)
	}
	w.homes, w.canvas = nil, nil
	return nil
}
