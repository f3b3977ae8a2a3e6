package stage

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/outline"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Observe outlines the page. With several tabs open, each stands under a node with the role "tab".
func (s *Stage) Observe(ctx context.Context, options page.OutlineOptions) (outline.Observation, error) {
	return inTurn(ctx, s, func(ctx context.Context) (outline.Observation, error) {
		seen, err := s.observer.All(ctx, options)
		if problem, is := errors.AsType[*page.ProblemError](err); is {
			err = &Error{CodeBadOptions, problem.Problem}
		}
		return seen, err
	})
}

// Resolve turns an id from Observe into a step that names the element by what
// it means. With forCheck the name does not depend on the element's own text.
func (s *Stage) Resolve(ctx context.Context, id string, forCheck bool) (card.Step, error) {
	return inTurn(ctx, s, func(ctx context.Context) (card.Step, error) {
		step, err := s.observer.Resolve(ctx, id, forCheck)
		if errors.Is(err, outline.ErrStale) {
			err = &Error{CodeStaleID, fmt.Sprintf("the element %s is not on the page any more; observe again and use an id from that outline", id)}
		}
		return step, err
	})
}

// ElementInBox finds, among the elements under a box, the one whose outline is most like it.
func (s *Stage) ElementInBox(ctx context.Context, box evidence.Box) (outline.Boxed, error) {
	return inTurn(ctx, s, func(ctx context.Context) (outline.Boxed, error) { return outline.InBox(ctx, s.tabs.Shown(), box) })
}

// PictureOptions choose what a picture shows and its format.
type PictureOptions = tabs.PictureOptions

// Picture draws the tab that the last step used. In a replay that takes one tick.
func (s *Stage) Picture(ctx context.Context, options PictureOptions) ([]byte, error) {
	return inTurn(ctx, s, func(ctx context.Context) ([]byte, error) { return s.tabs.Picture(ctx, s.tabs.Shown(), options) })
}
