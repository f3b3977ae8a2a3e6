package play

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/origin"
	"github.com/reprobox/reprobox/appliance/internal/probe"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Subject is a sealed run, for probes to play as often as they need.
func (p *Player) Subject(opened *cardstore.OpenedCard, req model.RunRequest, r *reach.Reach) *probe.Subject {
	return &probe.Subject{
		Engine: p.engine, Bound: r.Bounded,
		Options: stage.ReplayOptions{Card: opened.Card, Bodies: opened, Run: req.Options, App: r.App, Dial: r.Dial},
		Prepare: func(ctx context.Context, o *stage.ReplayOptions) error {
			return p.planner.WithServer(ctx, o, r, req.Backend, false)
		},
	}
}

// addCauses gives a run the answers that its failed checks may come from, and the values at its errors.
func (p *Player) addCauses(ctx context.Context, run *evidence.Run, cardID string, subject *probe.Subject) {
	run.Leads = origin.Leads(subject.Options.Card, subject.Options.Bodies, subject.Options.Run.Overlays, *run)
	// The values take a second play, which nothing outside the seal must see.
	if probe.Sealed(subject.Options.Run) && (run.Server == nil || len(run.Server.Outside) == 0) {
		p.locals.add(run, cardID, subject.Options.Run, func() error { return subject.AddLocals(ctx, run) })
	}
}
