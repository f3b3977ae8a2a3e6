package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// work does one delivery of a run. An error has the queue deliver it again.
func (r *Runner) work(ctx context.Context, delivery queue.Job) error {
	if _, underWay := r.running.Get(delivery.ID); underWay {
		return errors.New("the run is under way here, and a heartbeat was late")
	}
	runCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.running.Add(delivery.ID, cancel)
	defer r.running.Remove(delivery.ID)

	record, err := r.store.Run(ctx, delivery.ID)
	switch {
	case errors.Is(err, cardstore.ErrNotFound) || errors.Is(err, cardstore.ErrDamaged) || err == nil && record.Status.Ended():
		return nil
	case err != nil:
		return err
	case record.Status == evidence.Running && record.Options.Live:
		return r.finish(ctx, runs.Broken(record, errLiveInterrupted))
	}
	var deaths int
	if delivery.Delivery > 1 || record.Status == evidence.Running {
		if deaths, err = r.deathsOf(ctx, record); err != nil {
			return unlessEnded(err)
		}
	}
	if deaths >= r.config.MaxAttempts {
		return r.finish(ctx, runs.Broken(record, errSetAside(deaths)))
	}
	defer r.takeTurn(deaths)()
	if runCtx.Err() != nil {
		return ctx.Err()
	}
	record.Status = evidence.Running
	if err := r.store.PutRun(ctx, record); err != nil {
		return unlessEnded(err)
	}
	r.log.Info().Str("run", record.ID).Str("card", record.Card).Msg("run started")
	r.metrics.RunStarted(record)
	return r.attempt(ctx, runCtx, record)
}

func unlessEnded(err error) error {
	if errors.Is(err, cardstore.ErrExists) {
		return nil
	}
	return err
}

// attempt runs a run and ends it, or gives it back. ctx ends with the worker,
// and runCtx also when the run is ended from outside.
func (r *Runner) attempt(ctx, runCtx context.Context, record evidence.Run) error {
	start := time.Now()
	var run evidence.Run
	err := r.life.Guarded(func() (err error) {
		run, err = r.perform(runCtx, record)
		return err
	})
	switch {
	case ctx.Err() != nil && r.config.Serving:
		r.giveBack(ctx, record)
		return ctx.Err()
	case ctx.Err() != nil:
		err = errCancelled // A private queue has no next start.
	case runCtx.Err() != nil:
		return nil // It has its result, or was deleted.
	}
	run.ID, run.Card, run.Lineage, run.Name = record.ID, record.Card, record.Lineage, record.Name
	run.Options, run.CreatedAt, run.WallMS = record.Options, record.CreatedAt, time.Since(start).Milliseconds()
	if err == nil {
		err = r.baselines.Check(context.WithoutCancel(ctx), record.Baseline, &run)
	}
	if cardstore.Retryable(err) && r.config.Serving && !record.Options.Live {
		r.log.Warn().Str("run", record.ID).Str("error", fault.ForLog(err)).Msg("the run starts again once the store works")
		r.giveBack(ctx, record)
		return err
	}
	if err != nil {
		run = runs.Broken(run, err)
	}
	return r.outlast(ctx, func(ctx context.Context) error { return r.finish(ctx, run) })
}

var errLiveInterrupted = fault.New(fault.Broken, model.CodeInterrupted, "the appliance stopped during this live run, which is not repeated because it may have changed the real backend; start it again")

// perform returns whatever evidence there is, also beside an error.
func (r *Runner) perform(ctx context.Context, record evidence.Run) (run evidence.Run, err error) {
	j := job{Request: model.RunRequest{Card: record.Card, Options: record.Options}}
	if NeedsJob(record.Options) {
		sealed, err := r.jobs().Get(ctx, record.ID)
		if err == nil {
			err = r.vault.Open("job "+record.ID, sealed, &j)
		}
		if err != nil {
			return run, fmt.Errorf("reading the run's request: %w", err)
		}
	}
	if record.Options.Live {
		return r.player.Live(ctx, j.Request)
	}
	if run, err = r.player.Replay(ctx, j.Request); err == nil && !j.SharedRoutes {
		err = play.UnusedPattern(run, j.Request.Options)
	}
	return run, err
}

// finish stores a run's result. Of several results, the first stands.
func (r *Runner) finish(ctx context.Context, run evidence.Run) error {
	run.Private = false
	err := r.store.FinishRun(ctx, runs.Whole(run))
	if errors.Is(err, cardstore.ErrExists) {
		return nil
	} else if err != nil {
		return err
	}
	if NeedsJob(run.Options) {
		if err := r.jobs().Delete(ctx, run.ID); err != nil {
			r.log.Warn().Err(err).Str("run", run.ID).Msg("the request of an ended run stays stored")
		}
	}
	// A deletion removes the card and then its runs, so it has seen this run or is seen here.
	if _, err := r.store.Card(ctx, run.Card); run.Card != "" && errors.Is(err, cardstore.ErrNotFound) {
		_ = r.store.DeleteRun(ctx, run.ID) // The deletion may have been first.
	}
	r.log.Info().Str("run", run.ID).Str("card", run.Card).Str("status", string(run.Status)).Str("code", run.ErrorCode).
		Int("misses", len(run.Misses)).Int64("ms", run.WallMS).Msg("run ended")
	r.metrics.RunEnded(run)
	r.AnnounceEnd(run.ID)
	return nil
}
