// Package probe answers questions about a replay by playing it again under a debugger. A replay is exact, so what
// the probe sees is what happened in any other run. Nothing here is stored, and none of it runs against a real server.
package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Subject is a replay that can be played any number of times.
type Subject struct {
	Engine *stage.Engine
	// Options need no Blobs, and have no route to a server.
	Options stage.ReplayOptions
	// Prepare, when not nil, adds what each replay needs anew, such as the app's server.
	Prepare func(context.Context, *stage.ReplayOptions) error
	// Bound gives each replay its deadline, as a reach does.
	Bound func(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc)

	replays int
}

// Sealed reports whether a run with these options reaches no real backend.
func Sealed(options evidence.Options) bool {
	return !options.Live && !slices.ContainsFunc(options.Routes, func(r evidence.Route) bool { return r.To != evidence.Block })
}

// wholeJourney is the step to play to when a question names none.
const wholeJourney = -1

// replay is one play of a subject.
type replay struct {
	*stage.Stage
	debugger *browser.Debugger
	code     *code
}

// play opens the page, and calls use while it is open. debugger may be nil.
func (s *Subject) play(ctx context.Context, debugger *browser.Debugger, overlays []evidence.Overlay, use func(context.Context, replay) error) error {
	return s.playWith(ctx, func(*sources.Mapper) *browser.Debugger { return debugger }, overlays, use)
}

// playWith is play for a debugger that needs source maps while the page opens.
func (s *Subject) playWith(ctx context.Context, debug func(*sources.Mapper) *browser.Debugger, overlays []evidence.Overlay, use func(context.Context, replay) error) error {
	var r replay
	s.replays++
	options := s.Options
	options.Blobs = &card.MemoryBlobs{}
	options.Debug = func(mapper *sources.Mapper) *browser.Debugger {
		r.debugger = debug(mapper)
		r.code = newCode(mapper, r.debugger)
		return r.debugger
	}
	options.Run.Trace, options.Run.Measure, options.Run.Coverage = false, false, false
	options.Run.Overlays = slices.Concat(options.Run.Overlays, overlays)
	if s.Prepare != nil {
		if err := s.Prepare(ctx, &options); err != nil {
			return err
		}
	}
	ctx, stop := s.Bound(ctx, 0)
	defer stop()
	st, err := s.Engine.Replay(ctx, options)
	if err != nil {
		return fault.WithCause(ctx, err)
	}
	defer st.Close()
	r.Stage = st
	return fault.WithCause(ctx, use(ctx, r))
}

// playTo plays through a step, or as far as the journey goes.
func (r replay) playTo(ctx context.Context, step int) error {
	if err := r.Play(ctx, step, nil); !errors.Is(err, stage.ErrManual) {
		return err
	}
	return nil
}

// runTo is playTo with the evidence so far. look, if not nil, is called before that is taken, which at the end of a
// journey may let more time pass.
func (r replay) runTo(ctx context.Context, step int, look func() error) (run evidence.Run, err error) {
	if err = r.playTo(ctx, step); err == nil && look != nil {
		err = look()
	}
	if err == nil {
		run, err = r.Evidence(ctx)
	}
	if err == nil && run.Status == evidence.Errored {
		err = &stage.Error{Code: run.ErrorCode, Message: run.Reason}
	}
	return run, err
}

// Ask answers a question. other is the replay of its Against.
func (s *Subject) Ask(ctx context.Context, q model.Question, other *Subject) (reply model.Reply, err error) {
	step := wholeJourney
	if q.Step != nil {
		if step = *q.Step; step < 0 || step > len(s.Options.Card.Journey) {
			return reply, s.noStep(step)
		}
	}
	switch {
	case q.Log != "":
		reply, err = s.log(ctx, q.Log, step)
	case q.Element != "":
		reply, err = s.element(ctx, q.Element, step)
	case q.Origin != "":
		reply, err = s.origin(ctx, q.Origin, step, q.Replays)
	case other != nil:
		reply, err = s.differingLines(ctx, other, q.Lines, step)
		s.replays += other.replays
	default:
		reply, err = s.lines(ctx, q.Lines, step)
	}
	reply.Replays = s.replays
	return reply, err
}

func (s *Subject) noStep(step int) error {
	return fault.Invalidf(model.CodeBadQuestion, "the card has no step %d; give 1 to %d, or 0 for the opening of the page", step, len(s.Options.Card.Journey))
}

// withRun adds to a reply what it tells of the run that was played through a step.
func withRun(reply model.Reply, run evidence.Run, step int) model.Reply {
	reply.Frames = lists.Map(run.Frames, func(f evidence.Frame) string { return f.SHA256 })
	if done := stepsDone(run); run.Status == evidence.Stopped && (step == wholeJourney || done < step-1) {
		reply.Notes = append(reply.Notes, fmt.Sprintf("the journey stopped at step %d, so nothing after it ran", done+1))
	}
	return reply
}

func stepsDone(run evidence.Run) (count int) {
	for count < len(run.Steps) && run.Steps[count].Status != card.StepStopped && (run.Steps[count].Status != card.StepSkipped || run.Status != evidence.Stopped) {
		count++
	}
	return count
}
