package stage

import (
	"context"
	"math"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// dragFrom is how many pixels a hand may slip during a click.
const dragFrom = 8

// pressed is a button that is down.
type pressed struct {
	spot
	surface bool
	from    browser.Mouse
	dragged bool
	// n is the number of its step.
	n int
}

func (r *recorder) move(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if r == nil {
		return nil
	}
	_, err := descend(ctx, tab, mouse.X, mouse.Y, func(p spot) (page.Description, error) {
		return page.NotePointer(ctx, p.doc, p.x, p.y)
	})
	if isPassing(err) {
		return nil
	}
	return err
}

// press records a click when the button goes down, since a page may leave at that.
func (r *recorder) press(ctx context.Context, p spot, mouse browser.Mouse, clicks int) error {
	if r == nil {
		return nil
	}
	if err := r.takeScrolls(ctx, true); err != nil {
		return err
	}
	found, err := page.Press(ctx, p.doc, p.x, p.y)
	if err != nil {
		return err
	}
	r.pressed = &pressed{spot: p, surface: found.Surface, from: mouse}
	defer func() { r.pressed.n = r.own }()
	if last := r.lastOn(p, card.Click); last != nil && clicks > 0 && clicks%2 == 0 && mouse.Button == "left" {
		double := *last
		double.Action = card.DblClick
		r.amend(double)
		return nil
	}
	for _, element := range found.Hovers {
		hover := p.step(card.Hover)
		hover.Element = element
		r.begin()
		r.add(hover, "")
	}
	r.begin()
	r.add(clickStep(p, found, mouse), p.Selector)
	return nil
}

func clickStep(p spot, found page.Pressed, mouse browser.Mouse) card.Step {
	switch {
	case mouse.Button != "left":
		return manual(p.home.Tab, "Click %s with the %s button", p.Element.Describe(), mouse.Button)
	case mouse.Modifiers != 0:
		return manual(p.home.Tab, "Click %s while holding %s", p.Element.Describe(), modifierNames(mouse.Modifiers, ""))
	case p.Control == page.ControlCheckbox && p.Checked:
		return p.step(card.Uncheck)
	case (p.Control == page.ControlCheckbox || p.Control == page.ControlRadio) && !p.Checked:
		return p.step(card.Check)
	}
	step := p.step(card.Click)
	if found.Offset != nil {
		step.X, step.Y = &found.Offset.X, &found.Offset.Y
	}
	return step
}

func (r *recorder) drag(mouse browser.Mouse) {
	if r != nil && r.pressed != nil && math.Hypot(mouse.X-r.pressed.from.X, mouse.Y-r.pressed.from.Y) >= dragFrom {
		r.pressed.dragged = true
	}
}

// release lets the button go, and amends the click if it has turned out to be something else.
func (r *recorder) release(ctx context.Context, mouse browser.Mouse, native bool, letGo func() error) error {
	if r == nil || r.pressed == nil || r.pressed.n != r.own || r.own != len(r.stage.progress.steps) {
		return letGo()
	}
	p := *r.pressed
	r.pressed = nil
	step := r.stage.progress.journey[r.own-1]
	var ended page.Released
	if p.dragged || native {
		var err error
		if ended, err = page.Release(ctx, p.doc, mouse.X-p.left, mouse.Y-p.top); err != nil && !isPassing(err) {
			return err
		}
	}
	if err := letGo(); err != nil {
		return err
	}
	switch {
	case step.Action == card.Manual:
	case p.Control == page.ControlPicker:
		if held, err := page.ReadHeld(ctx, p.doc); err == nil && held.Value != nil {
			step = p.step(card.Fill)
			step.Value = held.Value
		}
	case !native && (!p.dragged || p.Control == page.ControlText || ended.Slipped && !p.surface):
	case !native && ended.Selected:
		r.drop()
		return nil
	case ended.To != nil && !p.surface:
		step = p.step(card.Drag)
		step.To = ended.To
	case native:
		r.drop() // It was dropped where it was.
		return nil
	default:
		step = manual(p.home.Tab, "Drag %s from %.0f, %.0f to %.0f, %.0f", p.Element.Describe(), p.from.X, p.from.Y, mouse.X, mouse.Y)
	}
	r.amend(step)
	return nil
}

// scrollWatch follows the documents under a wheel until the next step, for they scroll some frames after it turns.
type scrollWatch struct {
	// homes holds each document's tab and frame.
	homes map[*browser.Document]card.Step
	// canvas is what the wheel turned over, until something scrolls.
	canvas *spot
	// extent is the scroller's size at the last scroll step.
	extent int
}

func (r *recorder) wheel(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if r == nil {
		return nil
	}
	w, onCanvas := &r.scroll, false
	first := w.homes == nil
	if first {
		w.homes = map[*browser.Document]card.Step{}
	}
	p, err := descend(ctx, tab, mouse.X, mouse.Y, func(p spot) (_ page.Description, err error) {
		w.homes[p.doc] = p.home
		if onCanvas, err = page.WatchScrollers(ctx, p.doc, p.x, p.y); err != nil {
			return page.Description{}, err
		}
		return page.Describe(ctx, p.doc, p.x, p.y, true)
	})
	if first && onCanvas {
		w.canvas = &p
	}
	return err
}

// takeScrolls records where the wheel has scrolled to. With last it stops watching.
func (r *recorder) takeScrolls(ctx context.Context, last bool) error {
	w := &r.scroll
	for doc, home := range w.homes {
		moves, err := page.TakeScrolls(ctx, doc, last)
		if err != nil && !isPassing(err) {
			return err
		}
		for _, moved := range moves {
			p := spot{home: home, Description: page.Description{Element: moved.Step.Element, Selector: moved.Step.Describe()}}
			step := p.step(card.Scroll)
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
		r.add(manual(p.home.Tab, "Turn the wheel over %s", p.Element.Describe()), p.Selector)
	}
	w.homes, w.canvas = nil, nil
	return nil
}
