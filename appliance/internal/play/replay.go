// Package play plays a planned run in a browser, and returns its evidence.
package play

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/credentials"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Player plays runs that nobody watches.
type Player struct {
	engine      *stage.Engine
	store       *cardstore.Store
	cards       *cards.Library
	network     *reach.Network
	planner     *plan.Planner
	credentials *credentials.Keeper
	locals      knownLocals
}

func New(
	engine *stage.Engine, store *cardstore.Store, cards *cards.Library, network *reach.Network,
	planner *plan.Planner, credentials *credentials.Keeper,
) *Player {
	return &Player{engine: engine, store: store, cards: cards, network: network, planner: planner, credentials: credentials, locals: newKnownLocals()}
}

// Replay runs a card, sealed.
func (p *Player) Replay(ctx context.Context, req model.RunRequest) (evidence.Run, error) {
	options := req.Options
	r, err := p.network.For(req.Tunnel, options, nil)
	if err != nil {
		return evidence.Run{}, err
	}
	defer r.Close()
	opened, err := p.cards.Open(ctx, req.Card)
	if err != nil {
		return evidence.Run{}, err
	}
	defer opened.Close()
	bodies, stopUnpacking := unpackAhead(ctx, opened.Card, opened)
	defer stopUnpacking()

	play := func(planned stage.ReplayOptions) (evidence.Run, error) {
		planned.Card, planned.Bodies, planned.Dial = opened.Card, bodies, r.Dial
		if err := p.planner.WithServer(ctx, &planned, r, req.Backend, false); err != nil {
			return evidence.Run{}, err
		}
		work, stop := r.Bounded(ctx, 0)
		defer stop()
		st, err := p.engine.Replay(work, planned)
		if err != nil {
			return evidence.Run{}, fault.WithCause(work, err)
		}
		defer st.Close()
		run, err := Through(work, st)
		if err == nil && listsSources(planned.Run) {
			run.Sources = st.Sources(work, run.Code)
		}
		return run, err
	}
	planned := stage.ReplayOptions{Blobs: p.store.Blobs(ctx), Run: options, App: r.App}
	run, err := play(planned)
	if err == nil && stage.TraceShows(opened.Card, options) {
		// So the run is one without, and the first play only lends it its trace.
		traced := run
		planned.Run.Trace = false
		if run, err = play(planned); err != nil {
			run = traced
		} else {
			borrowTrace(&run, traced)
		}
	}
	if err == nil {
		p.addCauses(ctx, &run, opened.Summary.ID, p.Subject(opened, req, r))
	}
	if options.App != "" {
		run.Warnings = append(run.Warnings, capturedCodeWarnings(run)...)
	}
	if err == nil && options.App != "" {
		err = judgeHarm(opened.Card, options, &run, func() (evidence.Run, error) {
			control := options.OnCapturedCode()
			control.Trace, control.Measure, control.Coverage, control.Sources = false, false, false, false
			control.NoTimeline = true
			return play(stage.ReplayOptions{Blobs: &card.MemoryBlobs{}, Run: control, Control: true})
		})
	}
	return run, r.Blame(err)
}

// listsSources leaves out a run with a server of the caller's, which would be asked for its pages again.
func listsSources(o evidence.Options) bool {
	return o.Coverage || o.Sources && !o.Serve && !reachesServer(o)
}

func reachesServer(o evidence.Options) bool {
	return slices.ContainsFunc(o.Routes, func(r evidence.Route) bool { return r.To != evidence.Block })
}

func borrowTrace(run *evidence.Run, traced evidence.Run) {
	for i := range min(len(run.Steps), len(traced.Steps)) {
		step, shown := &run.Steps[i], traced.Steps[i]
		if step.Status != shown.Status || step.EndMS != shown.EndMS {
			run.Warnings = append(run.Warnings, fmt.Sprintf("the trace has no pictures from step %d on, because that step went differently in the second replay that takes them", i+1))
			return
		}
		step.Picture, step.Snapshot = shown.Picture, shown.Snapshot
	}
}

// Through plays a journey unattended, and returns its evidence also beside an error.
func Through(ctx context.Context, st *stage.Stage) (evidence.Run, error) {
	err := st.Play(ctx, -1, func(int, evidence.Step) {})
	if err == nil || errors.Is(err, stage.ErrManual) {
		run, err := st.Evidence(ctx)
		if err == nil && run.Status == evidence.Errored {
			err = &stage.Error{Code: run.ErrorCode, Message: run.Reason}
		}
		return run, fault.WithCause(ctx, err)
	}
	err = fault.WithCause(ctx, err)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), life.SalvageTime)
	defer cancel()
	run, _ := st.Evidence(ctx) // The first error says more.
	return run, err
}

// UnusedPattern fails a run that went through without ever meeting a route or a
// remap: it did not test what it was asked to.
func UnusedPattern(run evidence.Run, options evidence.Options) error {
	if run.Status == evidence.Stopped {
		return nil
	}
	patterns := slices.Concat(
		lists.Map(options.Routes, func(r evidence.Route) string { return r.Pattern }),
		lists.Map(options.Remaps, func(r card.Remap) string { return r.Pattern }),
	)
	for _, text := range patterns {
		pattern, err := match.ParsePattern(text)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(run.Requests, func(r evidence.Request) bool { return pattern.Fits(r.Method, r.URL) }) {
			return fault.Invalidf(model.CodeUnusedPattern, "the pattern %q fits no request of this run; compare it with the run's requests, or with `reprobox inspect CARD --exchanges`", text)
		}
	}
	return nil
}
