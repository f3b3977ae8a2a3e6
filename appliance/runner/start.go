package runner

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// job is what a worker needs beyond the run's record. It may hold secrets, so it is stored sealed.
type job struct {
	Request model.RunRequest `json:"request"`
	// SharedRoutes is set when the routes and remaps were written for other code, and may fit no request.
	SharedRoutes bool `json:"shared_routes,omitempty"`
}

// NeedsJob reports whether a run's record alone is too little to run it.
func NeedsJob(o evidence.Options) bool {
	return o.Live || o.App != "" || len(o.Routes) > 0 || len(o.Remaps) > 0
}

func (r *Runner) jobs() cardstore.Collection[[]byte] {
	return cardstore.Records[[]byte](r.store, "jobs")
}

// Planned has been checked and is not yet queued.
type Planned struct {
	Run evidence.Run
	job job
}

// Start checks a request and queues its run.
func (r *Runner) Start(ctx context.Context, req model.RunRequest) (model.Created, error) {
	planned, err := r.Plan(ctx, req)
	if err == nil {
		planned.job.Request.Baseline = nil
		err = r.baselines.Pin(ctx, &planned.Run, req.Baseline)
	}
	if err != nil {
		return model.Created{}, err
	}
	return model.Created{ID: planned.Run.ID}, r.Enqueue(ctx, planned)
}

// Plan refuses at once all that can be known to be wrong without a browser.
func (r *Runner) Plan(ctx context.Context, req model.RunRequest) (Planned, error) {
	if err := r.life.Accepting(); err != nil {
		return Planned{}, err
	}
	req.Options.Live = req.Options.Live || req.Scenario != nil
	run := evidence.Run{ID: ids.New(), Status: evidence.Queued, Options: req.Options, CreatedAt: time.Now().UTC()}
	var opened *cardstore.OpenedCard
	var err error
	switch {
	case req.Scenario != nil && req.Card != "":
		return Planned{}, fault.Invalidf(model.CodeBadRequest, `a run takes "card" or "scenario", not both`)
	case req.Scenario != nil:
		run.Name = req.Scenario.Name
	default:
		if opened, err = r.cards.Open(ctx, req.Card); err != nil {
			return Planned{}, err
		}
		defer opened.Close()
		req.Card = opened.Summary.ID
		run.Card, run.Lineage, run.Name = req.Card, opened.Card.Lineage, opened.Summary.Name
	}
	if req.Options.Live {
		var live *plan.LivePlan
		if live, err = r.planner.Live(ctx, plan.LiveOf(req), opened, &card.MemoryBlobs{}); err == nil {
			live.Reach.Close()
		}
	} else {
		err = r.planner.CheckReplay(ctx, opened, req)
	}
	return Planned{Run: run, job: job{Request: req}}, err
}

// Enqueue stores a planned run and queues it.
func (r *Runner) Enqueue(ctx context.Context, planned Planned) error {
	q, err := r.open()
	if err != nil {
		return err
	}
	// A caller that hangs up must not leave a run that is stored and never queued.
	ctx = context.WithoutCancel(ctx)
	run := planned.Run
	run.Private = !r.config.Serving
	if NeedsJob(run.Options) {
		sealed, err := r.vault.Seal("job "+run.ID, planned.job)
		if err == nil {
			err = r.jobs().Put(ctx, run.ID, sealed)
		}
		if err != nil {
			return err
		}
	}
	if err = r.store.PutRun(ctx, runs.Whole(run)); err == nil {
		err = q.Enqueue(ctx, audit.CallerOf(ctx).Name, run.ID)
	}
	if err != nil {
		_ = errors.Join(r.store.DeleteRun(ctx, run.ID), r.jobs().Delete(ctx, run.ID)) // The run was never acknowledged.
		return err
	}
	r.log.Info().Str("run", run.ID).Str("request_id", audit.CallerOf(ctx).RequestID).Msg("run queued")
	return nil
}

// Cancel ends a run with an error, unless it has ended already.
func (r *Runner) Cancel(ctx context.Context, id string) error {
	run, err := r.runs.Get(ctx, id, 0)
	if err != nil || run.Status.Ended() {
		return err
	}
	return r.finish(ctx, runs.Broken(run, errCancelled))
}

var errCancelled = fault.New(fault.Conflict, model.CodeCancelled, "the run was cancelled")

// ShareRoutes notes that the run's routes and remaps were written for other code, and may fit no request.
func (p *Planned) ShareRoutes() { p.job.SharedRoutes = true }
