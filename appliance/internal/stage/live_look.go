package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// spot is an element that a person means, however deep in iframes.
type spot struct {
	page.Description
	doc *browser.Document
	// home holds its tab and frame.
	home card.Step
	// x and y are the point in doc's viewport, which lies at left and top in the tab's.
	x, y, left, top float64
}

func (p spot) step(action card.Action) card.Step {
	step := p.home
	step.Action, step.Element = action, p.Element
	return step
}

func (p spot) boxInTab() evidence.Box {
	box := p.Box
	box.X, box.Y = box.X+int(p.left), box.Y+int(p.top)
	return box
}

// descend asks describe in the tab's document, and again in each iframe that it gives.
func descend(ctx context.Context, tab *browser.Tab, x, y float64, describe func(spot) (page.Description, error)) (p spot, err error) {
	p = spot{home: card.Step{Tab: tab.Index}, x: x, y: y}
	if p.doc, err = tab.Document(ctx, page.Script); err != nil {
		return p, err
	}
	for {
		if p.Description, err = describe(p); err != nil || p.Control != page.ControlFrame {
			return p, err
		}
		inner, err := p.doc.Child(ctx, page.ElementExpression(card.Step{Element: card.Element{Selector: p.Selector}}))
		if errors.Is(err, browser.ErrGone) {
			return p, nil
		} else if err != nil {
			return p, err
		}
		p.doc, p.home.Frame = inner, joinFrames(p.home.Frame, p.Selector)
		p.x, p.y, p.left, p.top = p.InnerX, p.InnerY, x-p.InnerX, y-p.InnerY
	}
}

func spotAt(ctx context.Context, tab *browser.Tab, x, y float64, forCheck bool) (spot, error) {
	return descend(ctx, tab, x, y, func(p spot) (page.Description, error) { return page.Describe(ctx, p.doc, p.x, p.y, forCheck) })
}

func focusedSpot(ctx context.Context, tab *browser.Tab) (spot, error) {
	return descend(ctx, tab, 0, 0, func(p spot) (page.Description, error) { return page.DescribeFocused(ctx, p.doc, false) })
}

// Shown is a PNG of what the stage's viewers see. Unlike [Stage.Picture] it
// leaves the clock of a watchable replay where it is.
func (s *Stage) Shown(ctx context.Context) ([]byte, error) {
	if picture, _, _ := s.screen.latest(); picture != nil && s.screen.keep {
		return asPNG(picture)
	}
	return s.Picture(ctx, PictureOptions{})
}

// Viewport is the size of the stage's pictures.
func (s *Stage) Viewport() card.Viewport { return s.card.Environment.Viewport }

func asPNG(picture []byte) ([]byte, error) {
	if bytes.HasPrefix(picture, []byte("\x89PNG")) {
		return picture, nil
	}
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, fmt.Errorf("reading the browser's picture: %w", err)
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, decoded)
	return encoded.Bytes(), err
}

// isPassing reports whether err only says that the page had nothing there just then.
func isPassing(err error) bool {
	_, problem := errors.AsType[*page.ProblemError](err)
	return problem || errors.Is(err, browser.ErrGone)
}
