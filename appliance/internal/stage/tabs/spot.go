package tabs

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Spot is an element that a person means, however deep in iframes.
type Spot struct {
	page.Description
	Doc *browser.Document
	// Home holds its tab and frame.
	Home card.Step
	// X and Y are the point in Doc's viewport, which lies at Left and Top in the tab's.
	X, Y, Left, Top float64
}

// Step is a step on the element.
func (p Spot) Step(action card.Action) card.Step {
	step := p.Home
	step.Action, step.Element = action, p.Element
	return step
}

// BoxInTab is the element's box in the tab's viewport.
func (p Spot) BoxInTab() evidence.Box {
	box := p.Box
	box.X, box.Y = box.X+int(p.Left), box.Y+int(p.Top)
	return box
}

// Descend asks describe in the tab's document, and again in each iframe that it gives.
func Descend(ctx context.Context, tab *browser.Tab, x, y float64, describe func(Spot) (page.Description, error)) (p Spot, err error) {
	p = Spot{Home: card.Step{Tab: tab.Index}, X: x, Y: y}
	if p.Doc, err = tab.Document(ctx, page.Script); err != nil {
		return p, err
	}
	for {
		if p.Description, err = describe(p); err != nil || p.Control != page.ControlFrame {
			return p, err
		}
		inner, err := p.Doc.Child(ctx, page.ElementExpression(card.Step{Element: card.Element{Selector: p.Selector}}))
		if errors.Is(err, browser.ErrGone) {
			return p, nil
		} else if err != nil {
			return p, err
		}
		p.Doc, p.Home.Frame = inner, JoinFrames(p.Home.Frame, p.Selector)
		p.X, p.Y, p.Left, p.Top = p.InnerX, p.InnerY, x-p.InnerX, y-p.InnerY
	}
}

// SpotAt describes what is at a point of a tab. With forCheck its name does not depend on its own text.
func SpotAt(ctx context.Context, tab *browser.Tab, x, y float64, forCheck bool) (Spot, error) {
	return Descend(ctx, tab, x, y, func(p Spot) (page.Description, error) { return page.Describe(ctx, p.Doc, p.X, p.Y, forCheck) })
}

// FocusedSpot describes what has the focus.
func FocusedSpot(ctx context.Context, tab *browser.Tab) (Spot, error) {
	return Descend(ctx, tab, 0, 0, func(p Spot) (page.Description, error) { return page.DescribeFocused(ctx, p.Doc, false) })
}

// IsPassing reports whether err only says that the page had nothing there just then.
func IsPassing(err error) bool {
	_, problem := errors.AsType[*page.ProblemError](err)
	return problem || errors.Is(err, browser.ErrGone)
}
