package stage

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

// InDocument calls look with the document of a step, and moves no time. For a step without an action, that is in the tab that shows.
func (s *Stage) InDocument(ctx context.Context, step card.Step, look func(context.Context, *browser.Document) error) (lookErr error) {
	err := s.turns.Do(ctx, func(ctx context.Context) error {
		if step.Action == "" {
			step.Tab = s.tabs.Shown().Index
		}
		scene, err := s.tabs.Scene(ctx, step)
		if lookErr = err; err == nil {
			lookErr = look(ctx, scene.Doc)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return lookErr
}
