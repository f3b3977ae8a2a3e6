package appliance

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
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

// needsJob reports whether a run's record alone is too little to run it.
func needsJob(o evidence.Options) bool {
	return o.Live || o.App != "" || len(o.Routes) > 0 || len(o.Remaps) > 0
}

func (a *Appliance) jobs() cardstore.Collection[[]byte] {
	return cardstore.Records[[]byte](a.store, "jobs")
}

// plannedRun has been checked and is not yet queued.
type plannedRun struct {
	run evidence.Run
	job job
}

// StartRun checks a request and queues its run.
func (a *Appliance) StartRun(ctx context.Context, req model.RunRequest) (model.Created, error) {
	planned, err := a.planRun(ctx, req)
	if err == nil {
		err = a.pinBaseline(ctx, &planned)
	}
	if err != nil {
		return model.Created{}, err
	}
	return model.Created{ID: planned.run.ID}, a.enqueue(ctx, planned)
}

// planRun refuses at once all that can be known to be wrong without a browser.
func (a *Appliance) planRun(ctx context.Context, req model.RunRequest) (plannedRun, error) {
	if err := a.accepting(); err != nil {
		return plannedRun{}, err
	}
	req.Options.Live = req.Options.Live || req.Scenario != nil
	run := evidence.Run{ID: newID(), Status: evidence.Queued, Options: req.Options, CreatedAt: time.Now().UTC()}
	var opened *cardstore.OpenedCard
	var err error
	switch {
	case req.Scenario != nil && req.Card != "":
		return plannedRun{}, invalid(model.CodeBadRequest, `a run takes "card" or "scenario", not both`)
	case req.Scenario != nil:
		run.Name = req.Scenario.Name
	default:
		if opened, err = a.openCard(ctx, req.Card); err != nil {
			return plannedRun{}, err
		}
		defer opened.Close()
		req.Card = opened.Summary.ID
		run.Card, run.Lineage, run.Name = req.Card, opened.Card.Lineage, opened.Summary.Name
	}
	if req.Options.Live {
		var plan *livePlan
		if plan, err = a.planLive(ctx, liveRequestOf(req), opened, &card.MemoryBlobs{}); err == nil {
			plan.reach.close()
		}
	} else {
		err = a.checkReplay(ctx, opened, req)
	}
	return plannedRun{run: run, job: job{Request: req}}, err
}

func (a *Appliance) enqueue(ctx context.Context, planned plannedRun) error {
	q, err := a.runQueue()
	if err != nil {
		return err
	}
	// A caller that hangs up must not leave a run that is stored and never queued.
	ctx = context.WithoutCancel(ctx)
	run := planned.run
	run.Private = !a.config.Serving
	if needsJob(run.Options) {
		sealed, err := a.vault.Seal("job "+run.ID, planned.job)
		if err == nil {
			err = a.jobs().Put(ctx, run.ID, sealed)
		}
		if err != nil {
			return err
		}
	}
	if err = a.store.PutRun(ctx, whole(run)); err == nil {
		err = q.Enqueue(ctx, run.ID)
	}
	if err != nil {
		_ = errors.Join(a.store.DeleteRun(ctx, run.ID), a.jobs().Delete(ctx, run.ID)) // The run was never acknowledged.
		return err
	}
	a.log.Info().Str("run", run.ID).Str("request_id", CallerOf(ctx).RequestID).Msg("run queued")
	return nil
}

// Run returns a run once it has ended, or as it stands after wait. The id may be cut short.
func (a *Appliance) Run(ctx context.Context, id string, wait time.Duration) (evidence.Run, error) {
	// A notice of the end may be lost, or come from a process with a queue of its own.
	const recheck = time.Second
	if !idForm.MatchString(id) {
		if resolved, err := a.store.ResolveRun(ctx, id); err == nil {
			id = resolved
		} else if is[*cardstore.AmbiguousError](err) {
			return evidence.Run{}, err
		}
	}
	ended, stop := a.endings.watch(id)
	defer stop()
	for deadline := time.Now().Add(wait); ; {
		run, err := a.store.Run(ctx, id)
		if err != nil || run.Status.Ended() || !time.Now().Before(deadline) {
			return run, orNotFound(err, model.CodeRunNotFound, "no run has the id %.80q; see `reprobox runs`", id)
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(min(recheck, time.Until(deadline))):
		case <-ended:
			deadline = time.Time{}
		}
	}
}

// ListRuns lists the runs of a card, or all runs when cardID is empty, newest first.
func (a *Appliance) ListRuns(ctx context.Context, cardID string, page Page) (model.RunList, error) {
	offset, limit, err := page.window()
	if err != nil {
		return model.RunList{}, err
	}
	query := cardstore.RunQuery{Offset: offset, Limit: limit}
	if cardID != "" {
		summary, err := a.findCard(ctx, cardID)
		if err != nil {
			return model.RunList{}, err
		}
		query.Card, query.Lineage = summary.ID, summary.Lineage
	}
	runs, total, err := a.store.Runs(ctx, query)
	return model.RunList{Next: nextCursor(offset, limit, total), Runs: mapped(runs, func(r evidence.Run) model.RunSummary {
		return model.RunSummary{ID: r.ID, Card: r.Card, Name: r.Name, Status: r.Status, Reason: r.Reason, CreatedAt: r.CreatedAt}
	})}, err
}

// CancelRun ends a run with an error, unless it has ended already.
func (a *Appliance) CancelRun(ctx context.Context, id string) error {
	run, err := a.Run(ctx, id, 0)
	if err != nil || run.Status.Ended() {
		return err
	}
	return a.finish(ctx, broken(run, errCancelled))
}

var errCancelled = &Error{Conflict, model.CodeCancelled, "the run was cancelled"}

// Blob streams a frame, a snapshot or a download.
func (a *Appliance) Blob(ctx context.Context, sha256 string) (io.ReadCloser, error) {
	content, _, err := a.store.OpenBlob(ctx, sha256)
	return content, orNotFound(err, model.CodeNotFound, "nothing is stored under the hash %.80q; take it from a run's frames, steps or downloads", sha256)
}

// whole gives a run every list that callers count on.
func whole(run evidence.Run) evidence.Run {
	run.Steps, run.Checks, run.Frames = orEmpty(run.Steps), orEmpty(run.Checks), orEmpty(run.Frames)
	run.Misses, run.Console, run.Requests = orEmpty(run.Misses), orEmpty(run.Console), orEmpty(run.Requests)
	return run
}

func broken(run evidence.Run, err error) evidence.Run {
	e := Explain(err)
	run.Status, run.ErrorCode, run.Reason = evidence.Errored, e.Code, e.Message
	return run
}
