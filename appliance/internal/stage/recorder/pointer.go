package recorder

import (
	"context"
	"math"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// dragFrom is how many pixels a hand may slip during a click.
const dragFrom = 8

// pressed is a button that is down.
type pressed struct {
	tabs.Spot
	surface bool
	from    browser.Mouse
	dragged bool
	// n is the number of its step.
	n int
}

// Move notes what the pointer passes over.
func (r *Recorder) Move(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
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
	r.pressed = &pressed{Spot: p, surface: found.Surface, from: mouse}
	defer func() { r.pressed.n = r.own }()
	if last := r.lastOn(p, card.Click); last != nil && clicks > 0 && clicks%2 == 0 && mouse.Button == "left" {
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
	switch {
	case mouse.Button != "left":
		return manual(p.Home.Tab, "Click %s with the %s button", p.Element.Describe(), mouse.Button)
	case mouse.Modifiers != 0:
		return manual(p.Home.Tab, "Click %s while holding %s", p.Element.Describe(), strings.Join(mouse.Modifiers.Names(), "+"))
	case p.Control == page.ControlCheckbox && p.Checked:
		return p.Step(card.Uncheck)
	case (p.Control == page.ControlCheckbox || p.Control == page.ControlRadio) && !p.Checked:
		return p.Step(card.Check)
	}
	step := p.Step(card.Click)
	if found.Offset != nil {
		step.X, step.Y = &found.Offset.X, &found.Offset.Y
	}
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
	switch {
	case step.Action == card.Manual:
	case p.Control == page.ControlPicker:
		if held, err := page.ReadHeld(ctx, p.Doc); err == nil && held.Value != nil {
			step = p.Step(card.Fill)
			step.Value = held.Value
		}
	case !native && (!p.dragged || p.Control == page.ControlText || ended.Slipped && !p.surface):
	case !native && ended.Selected:
		r.drop()
		return nil
	case ended.To != nil && !p.surface:
		step = p.Step(card.Drag)
		step.To = ended.To
	case native:
		r.drop() // It was dropped where it was.
		return nil
	default:
		step = manual(p.Home.Tab, "Drag %s from %.0f, %.0f to %.0f, %.0f", p.Element.Describe(), p.from.X, p.from.Y, mouse.X, mouse.Y)
	}
	r.amend(step)
	return nil
}
