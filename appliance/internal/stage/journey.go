package stage

import (
	"context"
	"math"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Play runs the journey's next steps through step until, or all for -1. It ends
// early at a step that stops, and with ErrManual at a manual one.
func (s *Stage) Play(ctx context.Context, until int, onStep func(n int, step evidence.Step)) error {
	return s.turns.Do(ctx, func(ctx context.Context) error {
		if err := s.runner.Play(ctx, until, onStep); err != nil || s.closing.withEvidence || !s.closing.due(s.runner) {
			return err
		}
		return s.closing.pass(ctx, s.runner, math.Inf(1))
	})
}

// LastActing is the number of the last step that acts, or 0.
func LastActing(journey []card.Step) int { return steps.LastActing(journey) }

// Resume passes the manual step at which the journey waits.
func (s *Stage) Resume(ctx context.Context) error {
	return s.turns.Do(ctx, func(context.Context) error {
		if !s.runner.AtManual() {
			return &Error{CodeBadOptions, "the stage is not waiting at a manual step, so there is nothing to resume"}
		}
		s.runner.Resume()
		return nil
	})
}

// Position tells how many of the journey's steps are behind the stage.
func (s *Stage) Position() (done, total int) {
	_ = s.turns.take(context.Background(), func(context.Context) error {
		done, total = len(s.runner.Steps), len(s.runner.Journey)
		return nil
	})
	return done, total
}

// Acted is how one step went, and what was new after it.
type Acted struct {
	Step    evidence.Step
	Check   *evidence.Check
	Console []card.ConsoleEntry
	Misses  []evidence.Miss
}

// Act runs one more step. In a capture it joins the journey unless it stopped.
func (s *Stage) Act(ctx context.Context, step card.Step) (Acted, error) {
	return inTurn(ctx, s, func(ctx context.Context) (Acted, error) {
		var before, after evidence.Run
		s.world.Traffic(&before)
		checks, logged := len(s.runner.Checks), len(s.journal.Console())
		result, err := s.mode.act(ctx, step)
		if err != nil {
			return Acted{}, err
		}
		s.world.Traffic(&after)
		console := s.inspector().console(ctx)
		acted := Acted{Step: result, Console: console[min(logged, len(console)):], Misses: newMisses(before.Misses, after.Misses)}
		if len(s.runner.Checks) > checks {
			acted.Check = new(s.runner.Checks[checks])
		}
		return acted, nil
	})
}

func newMisses(before, after []evidence.Miss) []evidence.Miss {
	return slices.DeleteFunc(after, func(miss evidence.Miss) bool {
		return slices.ContainsFunc(before, func(old evidence.Miss) bool {
			return old.Step == miss.Step && old.Method == miss.Method && old.URL == miss.URL
		})
	})
}

// AddFile makes a file known to the upload steps that follow.
func (s *Stage) AddFile(name string, blob card.Blob) {
	_ = s.turns.take(context.Background(), func(context.Context) error {
		s.runner.AddFile(name, blob)
		return nil
	})
}
