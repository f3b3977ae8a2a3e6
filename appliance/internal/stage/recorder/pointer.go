package recorder

import (
	"context"
	"image"
	"math"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// dragFrom is how many pixels a hand may slip during a click, and panFrom how many if it stays on its element.
	dragFrom = 8
	panFrom  = 40
)

// pressed is a button that is down.
type pressed struct {
	tabs.Spot
	page.Pressed
	from    browser.Mouse
	dragged bool
	// n is the number of its step.
	n int
}

// offsetIn is a point of a document's viewport, counted from the corner of a box in it.
func offsetIn(box evidence.Box, x, y float64) (*int, *int) {
	return new(int(math.Round(x)) - box.X), new(int(math.Round(y)) - box.Y)
}

// Move notes what the pointer passes over.
func (r *Recorder) Move(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if r.picked != nil {
		// The person has gone back to the page without adding the check.
		r.picked = nil
		r.abandon()
	}
	_, err := tabs.Descend(ctx, tab, mouse.X, mouse.Y, func(p tabs.Spot) (page.Description, error) {
		return page.NotePointer(ctx, p.Doc, p.X, p.Y)
	})
	if tabs.IsPassing(err) {
		return nil
	}
	return err
}

// Press records a click when the button goes down, since a page may leave at that.
func (r *Recorder) Press(ctx context.Context, p tabs.Spot, mouse browser.Mouse, clicks int) error {
	if err := r.takeScrolls(ctx, true); err != nil {
		return err
	}
	found, err := page.Press(ctx, p.Doc, p.X, p.Y)
	if err != nil {
		return err
	}
	r.pressed = &pressed{Spot: p, Pressed: found, from: mouse}
	defer func() { r.pressed.n = r.own }()
	if last := r.lastOn(p, card.Click); last != nil && clicks > 0 && clicks%2 == 0 && mouse.Button == "left" && last.Button == "" {
		double := *last
		double.Action = card.DblClick
		r.amend(double)
		return nil
	}
	for _, element := range found.Hovers {
		hover := p.Step(card.Hover)
		hover.Element = element
		r.begin()
		r.add(hover, "")
	}
	r.begin()
	r.add(clickStep(p, found, mouse), p.Selector)
	return nil
}

func clickStep(p tabs.Spot, found page.Pressed, mouse browser.Mouse) card.Step {
	switch plain := mouse.Button == "left" && mouse.Modifiers == 0; {
	case plain && p.Control == page.ControlCheckbox && p.Checked:
		return p.Step(card.Uncheck)
	case plain && (p.Control == page.ControlCheckbox || p.Control == page.ControlRadio) && !p.Checked:
		return p.Step(card.Check)
	}
	step := p.Step(card.Click)
	if step.Modifiers = mouse.Modifiers.Names(); mouse.Button != "left" {
		step.Button = mouse.Button
	}
	if found.Astray {
		step.X, step.Y = offsetIn(p.Box, p.X, p.Y)
	}
	return step
}

// dragByPoints is a drag that ends on no other element: a stroke on a canvas, a slider, a pan or a swipe.
func (p pressed) dragByPoints(to browser.Mouse) card.Step {
	step, x, y := p.Step(card.Drag), to.X-p.Left, to.Y-p.Top
	step.X, step.Y = offsetIn(p.Box, p.X, p.Y)
	end, box := card.Element{Selector: "html"}, p.Root
	if p.Surface && image.Pt(int(x)-p.Box.X, int(y)-p.Box.Y).In(image.Rect(0, 0, p.Box.Width-1, p.Box.Height-1)) {
		end, box = p.Element, p.Box
	}
	end.X, end.Y = offsetIn(box, x, y)
	step.To = &end
	return step
}

// Drag notes a move with a button down.
func (r *Recorder) Drag(mouse browser.Mouse) {
	if r.pressed != nil && math.Hypot(mouse.X-r.pressed.from.X, mouse.Y-r.pressed.from.Y) >= dragFrom {
		r.pressed.dragged = true
	}
}

// Release lets the button go, and amends the click if it has turned out to be something else.
func (r *Recorder) Release(ctx context.Context, mouse browser.Mouse, native bool, letGo func() error) error {
	if r.pressed == nil || r.pressed.n != r.own || r.own != len(r.progress.Steps) {
		return letGo()
	}
	p := *r.pressed
	r.pressed = nil
	step := r.progress.Journey[r.own-1]
	var ended page.Released
	if p.dragged || native {
		var err error
		if ended, err = page.Release(ctx, p.Doc, mouse.X-p.Left, mouse.Y-p.Top); err != nil && !tabs.IsPassing(err) {
			return err
		}
	}
	if err := letGo(); err != nil {
		return err
	}
	pans := p.Surface || p.Role != "button" && p.Role != "link" && math.Hypot(mouse.X-p.from.X, mouse.Y-p.from.Y) >= panFrom
	switch {
	case step.Button != "":
	case p.Control == page.ControlPicker:
		if held, err := page.ReadHeld(ctx, p.Doc); err == nil && held.Value != nil {
			step = p.Step(card.Fill)
			step.Value = held.Value
		}
	case p.dragged && r.runner.Card.Environment.Device.Touch:
		step = p.dragByPoints(mouse)
	case !native && (!p.dragged || p.Control == page.ControlText || ended.Slipped && !pans):
	case !native && ended.Selected:
		r.drop()
		return nil
	case ended.To != nil && !p.Surface:
		step = p.Step(card.Drag)
		step.To = ended.To
	case native:
		r.drop() // It was dropped where it was.
		return nil
	default:
		step = p.dragByPoints(mouse)
	}
	r.amend(step)
	return nil
}
