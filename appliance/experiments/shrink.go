package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/deltadebug"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/symptom"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

const defaultCuts = 1000

// shrinking is a shrink under way.
type shrinking struct {
	*rig
	request model.ShrinkRequest
	// failing are the options under which the card fails.
	failing evidence.Options
	plain   evidence.Run
	failure symptom.Failure
	cuts    atomic.Int64
	// steps are the indexes that stay so far, and without those of the exchanges that go.
	steps, without []int
}

// StartShrink checks a request and starts its experiment.
func (l *Lab) StartShrink(ctx context.Context, req model.ShrinkRequest) (model.Created, error) {
	s := &shrinking{request: req, failing: req.Options}
	err := checkBudget(req.Budget)
	switch {
	case err != nil:
		return model.Created{}, err
	case req.AppIsFixed && req.Options.App == "":
		return model.Created{}, fault.Invalidf(model.CodeBadOptions, "app_is_fixed needs the fixed code; name it as options.app")
	case req.Options.Strict || len(req.Options.Remaps) > 0 || slices.ContainsFunc(req.Options.Overlays, func(o evidence.Overlay) bool { return o.Exchange != nil }):
		return model.Created{}, fault.Invalidf(model.CodeBadOptions,
			"a shrink renumbers the exchanges and judges misses itself, so it takes no strict, no remap and no overlay with an exchange number; save remaps in the card with `edit`, and give each overlay a pattern")
	case req.AppIsFixed:
		s.failing = req.Options.OnCapturedCode()
	}
	if s.rig, err = l.openRig(ctx, req.Card, req.Options, req.Tunnel); err != nil {
		return model.Created{}, err
	}
	return l.start(ctx, model.Shrink, s.rig, s.run)
}

func (s *shrinking) run(ctx context.Context, e *experiment) error {
	if err := s.learnFailure(ctx, e); err != nil {
		return err
	}
	cutSteps := s.cutSteps
	if s.careful() {
		cutSteps = s.cutSpareSteps
	}
	err := cutSteps(ctx, e)
	if err == nil {
		err = s.cutExchanges(ctx, e)
	}
	minimal := err == nil
	if errors.Is(err, deltadebug.ErrBudget) {
		e.note("the budget of %d cuts ran out, so the card may not be as small as it can be; shrink the result again", s.budget())
	} else if err != nil {
		return err
	}
	return s.finish(ctx, e, minimal)
}

// careful is set when nothing tells what the fix needs, and the result must still serve to prove it.
func (s *shrinking) careful() bool { return !s.request.AppIsFixed && !s.request.Smallest }

func (s *shrinking) budget() int { return cmp.Or(s.request.Budget, defaultCuts) }

func (s *shrinking) learnFailure(ctx context.Context, e *experiment) error {
	plain := setup{card: s.opened.Card, options: s.failing, frames: s.store.Blobs(ctx)}
	trials, err := s.tryAll(ctx, plain, plain)
	if err = cmp.Or(err, hungUnchanged(trials)); err != nil {
		return err
	}
	s.plain = trials[0].Run
	if err := s.store.FinishRun(ctx, s.plain); err != nil {
		return err
	}
	e.update(func(x *model.Experiment) { x.Plain = s.plain.ID })
	var fails bool
	switch s.failure, fails = symptom.FailureOf(s.plain); {
	case s.plain.Status != trials[1].Run.Status || fails && !s.failure.Recurs(trials[1].Run, s.failure.Step):
		return unstable("how they fail")
	case !fails:
		return fault.Invalidf(model.CodeCardPasses, "the card passes, so there is no failure to keep and it cannot be shrunk; add the check that shows the bug with `reprobox edit --add`")
	case s.opened.Card.Journey[s.failure.Step-1].Action == card.Manual:
		return fault.Invalidf(model.CodeCardPasses, "the card stops at its manual step %d before anything fails, so it cannot be shrunk; replace that step with clicks and keys", s.failure.Step)
	}
	for i := range s.failure.Step {
		s.steps = append(s.steps, i)
	}
	if fixed, err := s.passesWhenFixed(ctx, s.steps, nil); err != nil || fixed {
		return err
	}
	return fault.Invalidf(model.CodeBadOptions, "the card does not pass on the app that is said to fix it; see why with `reprobox verify`")
}

// cutSpareSteps cuts only among the steps that no fix needs.
func (s *shrinking) cutSpareSteps(ctx context.Context, e *experiment) error {
	journey, traced := s.opened.Card.Journey, s.failing
	traced.Trace = true
	t, err := s.try(ctx, setup{card: s.opened.Card, options: traced, watch: true})
	if err != nil {
		return err
	}
	spare := symptom.Spare(journey, t, s.failure, func(step int) bool {
		return slices.ContainsFunc(t.Run.Requests, func(r evidence.Request) bool {
			return r.Step == step && r.Method != http.MethodGet && r.Kind != card.KindPreflight && r.Kind != card.KindBeacon
		})
	})
	all := slices.Concat(spare...)
	pinned := slices.DeleteFunc(slices.Clone(s.steps), func(i int) bool { return slices.Contains(all, i) })
	withPinned := func(groups []int) []int {
		steps := slices.Concat(lists.Map(groups, func(g int) []int { return spare[g] })...)
		return slices.Sorted(slices.Values(append(steps, pinned...)))
	}
	groups := make([]int, len(spare))
	for g := range groups {
		groups[g] = g
	}
	e.say("cutting %d steps", len(journey))
	kept, err := deltadebug.Minimize(ctx, groups, s.workers, func(ctx context.Context, kept []int) (bool, error) {
		return s.holds(ctx, e, withPinned(kept), nil, s.missesNothing)
	})
	s.steps = withPinned(kept)
	if len(pinned) > 2 {
		e.note("%d steps and all data were kept because a fix may need them; to cut more, shrink against the fixed code (--fixed), or ask for the smallest card (--smallest)", len(pinned)-1)
	}
	return err
}

// cutSteps leaves the failing step, and of those before it the ones that it needs.
func (s *shrinking) cutSteps(ctx context.Context, e *experiment) error {
	journey, before, pinned := s.opened.Card.Journey, s.steps[:len(s.steps)-1], []int{s.failure.Step - 1}
	last := stage.LastActing(journey[:len(before)]) - 1
	acted := last >= 0
	if acted && s.failure.ByAbsence && !s.request.AppIsFixed {
		// An element is also missing when nothing was done to bring it.
		before, pinned = slices.Concat(before[:last], before[last+1:]), append(pinned, last)
		e.note("the check fails because something is absent, which would also be so with no steps at all; step %d was kept as its likely cause, and shrinking against the fixed code would show which other steps it needs", last+1)
	}
	withPinned := func(kept []int) []int { return slices.Sorted(slices.Values(slices.Concat(kept, pinned))) }
	e.say("cutting %d steps", len(journey))
	kept, err := deltadebug.Minimize(ctx, before, s.workers, func(ctx context.Context, kept []int) (bool, error) {
		return s.holds(ctx, e, withPinned(kept), nil, s.missesNothing)
	})
	s.steps = withPinned(kept)
	if acted && !s.request.AppIsFixed && !slices.Contains(s.steps, last) {
		e.note("step %d was removed, and it was the last action before the failure; if the bug is that this action does nothing, no fix can pass the shrunk card, so shrink against the fixed code instead", last+1)
	}
	return err
}

func (s *shrinking) missesNothing(run evidence.Run) bool {
	return len(symptom.NewMisses(s.plain, run)) == 0
}

// cutExchanges drops those that the steps no longer ask for, then those that the page shows no sign of.
func (s *shrinking) cutExchanges(ctx context.Context, e *experiment) error {
	c, err := cardedit.Cut(s.opened, s.steps, nil)
	if err != nil {
		return err
	}
	t, err := s.try(ctx, setup{card: c, options: s.failing})
	if err != nil {
		return err
	}
	unused, idle := s.spareExchanges(c, t.Run)
	e.say("cutting %d exchanges", len(c.Exchanges))
	if err := s.dropExchanges(ctx, e, unused, s.missesNothing); err != nil || s.request.KeepAnswers || s.careful() {
		return err
	}
	return s.dropExchanges(ctx, e, idle, func(run evidence.Run) bool {
		return run.Outline == t.Run.Outline && slices.Equal(run.Frames, t.Run.Frames)
	})
}

// spareExchanges lists those that a run never asked for, and those that it may do without.
func (s *shrinking) spareExchanges(c *card.Card, run evidence.Run) (unused, idle []int) {
	for i, x := range c.Exchanges {
		asked := slices.IndexFunc(run.Requests, func(r evidence.Request) bool {
			return r.Exchange != nil && *r.Exchange == i || r.From == evidence.FromApp && r.URL == x.Request.URL
		})
		switch isCode := x.Kind.IsCode(); {
		case cardedit.IsAttendant(x), isCode && (asked >= 0 || s.failing.App != ""):
		case c.Server != nil && (x.Kind == card.KindServer || weburl.Origin(x.Request.URL) == c.Origin):
			// The captured code needs the server's answers, and a fix on the server its calls. No one run uses both.
		case s.careful() && slices.Contains([]card.Kind{card.KindFetch, card.KindXHR, card.KindEventSource, card.KindWebSocket, card.KindDocument}, x.Kind):
			// A fix may ask for what only later steps did.
		case asked < 0:
			unused = append(unused, i)
		// That the page ignores the answer to one of the steps may be the very bug.
		case run.Requests[asked].From == evidence.FromCard && (run.Requests[asked].Step == 0 && len(s.steps) > 1 || s.request.AppIsFixed):
			idle = append(idle, i)
		}
	}
	return unused, idle
}

func (s *shrinking) dropExchanges(ctx context.Context, e *experiment, candidates []int, also func(evidence.Run) bool) error {
	gone := func(kept []int) []int {
		return slices.Concat(s.without, slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return slices.Contains(kept, i) }))
	}
	kept, err := deltadebug.Minimize(ctx, candidates, s.workers, func(ctx context.Context, kept []int) (bool, error) {
		return s.holds(ctx, e, s.steps, gone(kept), also)
	})
	s.without = gone(kept)
	return err
}

// holds reports whether a cut still fails in the same way.
func (s *shrinking) holds(ctx context.Context, e *experiment, steps, without []int, also func(evidence.Run) bool) (bool, error) {
	if s.cuts.Add(1) > int64(s.budget()) {
		return false, deltadebug.ErrBudget
	}
	defer e.update(func(x *model.Experiment) { x.Done++ })
	run, err := s.replayCut(ctx, steps, without, s.failing)
	if err != nil || !s.failure.Recurs(run, len(steps)) || !also(run) {
		return false, err
	}
	return s.passesWhenFixed(ctx, steps, without)
}

func (s *shrinking) passesWhenFixed(ctx context.Context, steps, without []int) (bool, error) {
	if !s.request.AppIsFixed {
		return true, nil
	}
	run, err := s.replayCut(ctx, steps, without, s.options)
	return run.Status == evidence.Passed, err
}

// replayCut returns an empty run for a cut that takes away what an overlay changes.
func (s *shrinking) replayCut(ctx context.Context, steps, without []int, options evidence.Options) (evidence.Run, error) {
	c, err := cardedit.Cut(s.opened, steps, without)
	if err != nil || len(options.Overlays) > 0 && plan.CheckAnswers(c, s.bodies, options) != nil {
		return evidence.Run{}, err
	}
	t, err := s.try(ctx, setup{card: c, options: options})
	return t.Run, err
}

func (s *shrinking) finish(ctx context.Context, e *experiment, minimal bool) error {
	old := s.opened.Card
	shrunk := &model.Shrunk{Card: cards.SummaryOf(s.opened.Summary), Run: s.plain.ID, Minimal: minimal && !s.careful(), RemovedSteps: []model.Part{}, RemovedExchanges: []model.Part{},
		Failure: fmt.Sprintf("%s: %s", old.Journey[s.failure.Step-1], s.failure.Text)}
	for i, step := range old.Journey {
		if part := (model.Part{Number: i + 1, Text: step.String()}); slices.Contains(s.steps, i) {
			shrunk.KeptSteps = append(shrunk.KeptSteps, part)
		} else {
			shrunk.RemovedSteps = append(shrunk.RemovedSteps, part)
		}
	}
	left := cardedit.ExchangesLeft(old.Exchanges, s.without)
	for i, x := range old.Exchanges {
		if _, stays := slices.BinarySearch(left, i); !stays {
			shrunk.RemovedExchanges = append(shrunk.RemovedExchanges, model.Part{Number: i, Text: x.Request.Method + " " + x.Request.URL})
		}
	}
	outcome := "nothing can be removed: the failure or its fix needs every step and exchange"
	if !minimal {
		outcome = "the budget ran out before anything could be removed"
	}
	if len(shrunk.RemovedSteps)+len(shrunk.RemovedExchanges) > 0 {
		c, err := cardedit.Cut(s.opened, s.steps, s.without)
		if err != nil {
			return err
		}
		outcome = fmt.Sprintf("shrunk from %d steps to %d, and from %d exchanges to %d", len(old.Journey), len(c.Journey), len(old.Exchanges), len(c.Exchanges))
		c.Parent, c.Change = s.opened.Summary.ID, outcome
		var run evidence.Run
		if shrunk.Card, run, err = s.writeWithRun(ctx, c, s.failing); err != nil {
			return err
		}
		if shrunk.Run = run.ID; !s.missesNothing(run) {
			e.note("requests that lost their answers without changing the page: %d; if a fix may need those answers, shrink with --keep-answers", len(symptom.NewMisses(s.plain, run)))
		}
	}
	e.update(func(x *model.Experiment) { x.Shrunk, x.Reason = shrunk, outcome })
	return nil
}
