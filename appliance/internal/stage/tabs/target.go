package tabs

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

// FrameSeparator joins the selectors of nested iframes.
const FrameSeparator = " >> "

// JoinFrames names a frame within another.
func JoinFrames(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + FrameSeparator + inner
}

// Scene is the document that a step works in.
type Scene struct {
	Tab *browser.Tab
	Doc *browser.Document
	// around holds the documents that contain it, outermost first, each with
	// the selector of its iframe.
	around []enclosure
}

type enclosure struct {
	Doc      *browser.Document
	selector string
}

// Tab finds a tab by its number, or gives a *page.ProblemError.
func (s *Set) Tab(index int) (*browser.Tab, error) {
	tabs := s.Browser.Tabs()
	switch {
	case index >= len(tabs):
		return nil, &page.ProblemError{Problem: fmt.Sprintf("tab %d has not opened; there are %d", index, len(tabs))}
	case tabs[index].Closed():
		return nil, &page.ProblemError{Problem: fmt.Sprintf("tab %d has closed", index), Permanent: true}
	}
	return tabs[index], nil
}

func (s *Set) underRoot(step card.Step) card.Step {
	outermost, _, _ := strings.Cut(step.Frame, FrameSeparator)
	if s.Root != "" && step.Tab == 0 && !strings.HasSuffix(outermost, s.Root) {
		step.Frame = strings.TrimSuffix(JoinFrames(s.Root, step.Frame), FrameSeparator)
	}
	return step
}

// Scene finds a step's tab and frame, or gives a *page.ProblemError.
func (s *Set) Scene(ctx context.Context, step card.Step) (Scene, error) {
	step = s.underRoot(step)
	tab, err := s.Tab(step.Tab)
	if err != nil {
		return Scene{}, err
	}
	at := Scene{Tab: tab}
	if at.Doc, err = tab.Document(ctx, page.Script); err != nil || step.Frame == "" {
		return at, err
	}
	for selector := range strings.SplitSeq(step.Frame, FrameSeparator) {
		iframe := card.Step{Element: card.Element{Selector: selector}}
		located, err := page.Locate(ctx, at.Doc, iframe)
		if err != nil {
			return at, err
		}
		if located.Problem != "" {
			return at, &page.ProblemError{Problem: "frame " + selector + ": " + located.Problem, Permanent: located.Permanent}
		}
		at.around = append(at.around, enclosure{at.Doc, selector})
		if at.Doc, err = at.Doc.Child(ctx, page.ElementExpression(iframe)); err != nil {
			return at, err
		}
	}
	return at, nil
}

// Persist calls try until it gives no *page.ProblemError, and stops the step
// with the last one when that is permanent or the step's time is up.
func (s *Set) Persist(ctx context.Context, limitMS float64, try func() error) error {
	last := &page.ProblemError{Problem: "its document did not load"}
	worked := false
	_, err := s.Poll(ctx, limitMS, func() (bool, error) {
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
		return Stop(last.Problem)
	}
	return Stop(fmt.Sprintf("%s (waited %g s)", last.Problem, limitMS/1000))
}

// Target is an element that is ready for a step.
type Target struct {
	Scene
	page.Prepared
}

// Point is where the pointer reaches the element, in the tab's viewport.
func (t Target) Point() browser.Mouse { return browser.Mouse{X: t.X, Y: t.Y} }

// AwaitTarget waits until step's element can be acted on, and has stopped moving.
func (s *Set) AwaitTarget(ctx context.Context, limitMS float64, step card.Step) (Target, error) {
	var found Target
	err := s.Persist(ctx, limitMS, func() (err error) {
		found, err = s.Ready(ctx, step)
		return err
	})
	if err == nil {
		s.active = found.Tab
	}
	return found, err
}

// Ready finds step's element for input that follows at once, or gives a *page.ProblemError.
func (s *Set) Ready(ctx context.Context, step card.Step) (Target, error) {
	first, err := s.Prepare(ctx, step)
	restless := false
	if err == nil && step.Action.Points() {
		restless, err = s.World.Restless(ctx)
	}
	if err == nil && restless {
		err = s.Wait(ctx, float64(browser.FrameInterval.Milliseconds()))
	}
	if err != nil {
		return first, err
	}
	if waited, err := s.World.BeforeInput(ctx); err != nil || !waited && !restless {
		return first, err
	}
	found, err := s.Prepare(ctx, step)
	if err == nil && restless && math.Hypot(found.X-first.X, found.Y-first.Y) >= 1 {
		return found, &page.ProblemError{Problem: "the element keeps moving"}
	}
	return found, err
}

// Prepare finds step's element as it is now, or gives a *page.ProblemError.
func (s *Set) Prepare(ctx context.Context, step card.Step) (Target, error) {
	at, err := s.Scene(ctx, step)
	found := Target{Scene: at}
	if err != nil || !step.Named() {
		return found, err
	}
	if found.Prepared, err = page.Prepare(ctx, at.Doc, step); err != nil {
		return found, err
	}
	if found.Problem != "" {
		return found, &page.ProblemError{Problem: found.Problem, Permanent: found.Permanent}
	}
	if !step.Action.Points() {
		return found, nil
	}
	for _, outer := range slices.Backward(at.around) {
		offset, err := page.FrameOffset(ctx, outer.Doc, outer.selector, found.X, found.Y)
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

// WhyUnseen says why a person cannot see the iframes around the scene, and is empty if they can.
func (at Scene) WhyUnseen(ctx context.Context) (string, error) {
	for _, outer := range at.around {
		reading, err := page.Read(ctx, outer.Doc, card.Step{Element: card.Element{Selector: outer.selector}})
		if !reading.Holds && err == nil {
			return "in a hidden frame", nil
		}
		if reading.Unseen != "" || err != nil {
			return reading.Unseen, err
		}
	}
	return "", nil
}
