package stage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// frameSeparator joins the selectors of nested iframes.
const frameSeparator = " >> "

// scene is the document that a step works in.
type scene struct {
	tab *browser.Tab
	doc *browser.Document
	// around holds the documents that contain it, outermost first, each with
	// the selector of its iframe.
	around []enclosure
}

type enclosure struct {
	doc      *browser.Document
	selector string
}

func (s *Stage) tab(index int) (*browser.Tab, error) {
	tabs := s.browser.Tabs()
	switch {
	case index >= len(tabs):
		return nil, &page.ProblemError{Problem: fmt.Sprintf("tab %d has not opened; there are %d", index, len(tabs))}
	case tabs[index].Closed():
		return nil, &page.ProblemError{Problem: fmt.Sprintf("tab %d has closed", index), Permanent: true}
	}
	return tabs[index], nil
}

// scene finds a step's tab and frame, or gives a *page.ProblemError.
func (s *Stage) scene(ctx context.Context, step card.Step) (scene, error) {
	step = s.inWidget(step)
	tab, err := s.tab(step.Tab)
	if err != nil {
		return scene{}, err
	}
	at := scene{tab: tab}
	if at.doc, err = tab.Document(ctx, page.Script); err != nil || step.Frame == "" {
		return at, err
	}
	for selector := range strings.SplitSeq(step.Frame, frameSeparator) {
		iframe := card.Step{Element: card.Element{Selector: selector}}
		located, err := page.Locate(ctx, at.doc, iframe)
		if err != nil {
			return at, err
		}
		if located.Problem != "" {
			return at, &page.ProblemError{Problem: "frame " + selector + ": " + located.Problem, Permanent: located.Permanent}
		}
		at.around = append(at.around, enclosure{at.doc, selector})
		if at.doc, err = at.doc.Child(ctx, page.ElementExpression(iframe)); err != nil {
			return at, err
		}
	}
	return at, nil
}

// persist calls try until it gives no *page.ProblemError, and stops the step
// with the last one when that is permanent or the step's time is up.
func (s *Stage) persist(ctx context.Context, a *attempt, try func() error) error {
	last := &page.ProblemError{Problem: "its document did not load"}
	worked := false
	_, err := s.poll(ctx, a.timeoutMS, func() (bool, error) {
		err := try()
		if errors.As(err, &last) {
			return last.Permanent, nil
		}
		worked = err == nil
		return worked, err
	})
	switch {
	case err != nil || worked:
		return err
	case last.Permanent:
		return stop(last.Problem)
	}
	return stop(fmt.Sprintf("%s (waited %g s)", last.Problem, a.timeoutMS/1000))
}

// target is an element that is ready for a step.
type target struct {
	scene
	page.Prepared
}

// point is where the pointer reaches the element, in the tab's viewport.
func (t target) point() browser.Mouse { return browser.Mouse{X: t.X, Y: t.Y} }

func usesPointer(action card.Action) bool {
	return slices.Contains([]card.Action{card.Click, card.DblClick, card.Hover, card.Check, card.Uncheck, card.Drag}, action)
}

// awaitTarget waits until step's element can be acted on, and has stopped moving.
func (s *Stage) awaitTarget(ctx context.Context, a *attempt, step card.Step) (target, error) {
	var found target
	err := s.persist(ctx, a, func() (err error) {
		if found, err = s.prepare(ctx, step); err != nil || !usesPointer(step.Action) {
			return err
		}
		if restless, err := s.world.Restless(ctx); err != nil || !restless {
			return err
		}
		if err := s.wait(ctx, float64(browser.FrameInterval.Milliseconds())); err != nil {
			return err
		}
		before := found
		if found, err = s.prepare(ctx, step); err == nil && math.Hypot(found.X-before.X, found.Y-before.Y) >= 1 {
			return &page.ProblemError{Problem: "the element keeps moving"}
		}
		return err
	})
	if err == nil {
		s.active = found.tab
	}
	return found, err
}

func (s *Stage) prepare(ctx context.Context, step card.Step) (target, error) {
	at, err := s.scene(ctx, step)
	found := target{scene: at}
	if err != nil || !step.Named() {
		return found, err
	}
	if found.Prepared, err = page.Prepare(ctx, at.doc, step); err != nil {
		return found, err
	}
	if found.Problem != "" {
		return found, &page.ProblemError{Problem: found.Problem, Permanent: found.Permanent}
	}
	if !usesPointer(step.Action) {
		return found, nil
	}
	for _, outer := range slices.Backward(at.around) {
		offset, err := page.FrameOffset(ctx, outer.doc, outer.selector, found.X, found.Y)
		if err != nil {
			return found, err
		}
		if offset.Problem != "" {
			return found, &page.ProblemError{Problem: "frame " + outer.selector + ": " + offset.Problem, Permanent: offset.Permanent}
		}
		found.X, found.Y = offset.PointX, offset.PointY
	}
	return found, nil
}
