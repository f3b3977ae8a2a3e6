package appliance

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const topicRunEnded = "run.ended"

// runQueue returns the queue, and opens it and starts the workers if need be.
func (a *Appliance) runQueue() (*queue.Queue, error) {
	a.queueMu.Lock()
	defer a.queueMu.Unlock()
	if a.queue != nil {
		return a.queue, nil
	}
	if err := a.accepting(); err != nil {
		return nil, err
	}
	config := queue.Config{MaxLength: a.config.QueueLength}
	if a.InFleet() {
		config.URL, config.Replicas = a.config.NATSURL, a.config.NATSReplicas
	} else if a.config.Serving {
		config.Dir = filepath.Join(a.config.Home, "queue")
	}
	q, err := queue.Open(a.life, config)
	if err != nil {
		return nil, err
	}
	_, err = q.Subscribe(topicRunEnded, func(id []byte) { a.runEnded(string(id)) })
	if err == nil && a.InFleet() {
		err = a.joinFleet(q)
	}
	if err != nil {
		q.Close()
		return nil, err
	}
	a.queue = q
	if a.config.Role == RoleAPI {
		return q, nil
	}
	a.background.Go(func() {
		if err := q.Work(a.life, a.config.Workers, a.work); err != nil && !a.draining.Load() {
			a.log.Error().Err(err).Msg("the workers stopped")
		}
	})
	return q, nil
}

// work does one delivery of a run. An error has the queue deliver it again.
func (a *Appliance) work(ctx context.Context, delivery queue.Job) error {
	if _, underWay := a.running.get(delivery.ID); underWay {
		return errors.New("the run is under way here, and a heartbeat was late")
	}
	runCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.running.add(delivery.ID, cancel)
	defer a.running.remove(delivery.ID)

	record, err := a.store.Run(ctx, delivery.ID)
	switch {
	case errors.Is(err, cardstore.ErrNotFound) || errors.Is(err, cardstore.ErrDamaged) || err == nil && record.Status.Ended():
		return nil
	case err != nil:
		return err
	case record.Status == evidence.Running && record.Options.Live:
		return a.finish(ctx, broken(record, errLiveInterrupted))
	}
	var deaths int
	if delivery.Delivery > 1 || record.Status == evidence.Running {
		if deaths, err = a.deathsOf(ctx, record); err != nil {
			return unlessEnded(err)
		}
	}
	if deaths >= a.config.MaxAttempts {
		return a.finish(ctx, broken(record, errSetAside(deaths)))
	}
	defer a.takeTurn(deaths)()
	if runCtx.Err() != nil {
		return ctx.Err()
	}
	record.Status = evidence.Running
	if err := a.store.PutRun(ctx, record); err != nil {
		return unlessEnded(err)
	}
	a.log.Info().Str("run", record.ID).Str("card", record.Card).Msg("run started")
	a.metrics.waitSeconds.Observe(time.Since(record.CreatedAt).Seconds())
	return a.attempt(ctx, runCtx, record)
}

func unlessEnded(err error) error {
	if errors.Is(err, cardstore.ErrExists) {
		return nil
	}
	return err
}

// attempt runs a run and ends it, or gives it back. ctx ends with the worker,
// and runCtx also when the run is ended from outside.
func (a *Appliance) attempt(ctx, runCtx context.Context, record evidence.Run) error {
	start := time.Now()
	var run evidence.Run
	err := a.guarded(func() (err error) {
		run, err = a.perform(runCtx, record)
		return err
	})
	switch {
	case ctx.Err() != nil && a.config.Serving:
		a.giveBack(ctx, record)
		return ctx.Err()
	case ctx.Err() != nil:
		err = errCancelled // A private queue has no next start.
	case runCtx.Err() != nil:
		return nil // It has its result, or was deleted.
	}
	run.ID, run.Card, run.Lineage, run.Name = record.ID, record.Card, record.Lineage, record.Name
	run.Options, run.CreatedAt, run.WallMS = record.Options, record.CreatedAt, time.Since(start).Milliseconds()
	if err == nil {
		err = a.checkBaseline(context.WithoutCancel(ctx), record.Baseline, &run)
	}
	if cardstore.Retryable(err) && a.config.Serving && !record.Options.Live {
		a.log.Warn().Str("run", record.ID).Str("error", ForLog(err)).Msg("the run starts again once the store works")
		a.giveBack(ctx, record)
		return err
	}
	if err != nil {
		run = broken(run, err)
	}
	return a.outlast(ctx, func(ctx context.Context) error { return a.finish(ctx, run) })
}

var errLiveInterrupted = &Error{Broken, model.CodeInterrupted,
	"the appliance stopped during this live run, which is not repeated because it may have changed the real backend; start it again"}

// perform returns whatever evidence there is, also beside an error.
func (a *Appliance) perform(ctx context.Context, record evidence.Run) (run evidence.Run, err error) {
	j := job{Request: model.RunRequest{Card: record.Card, Options: record.Options}}
	if needsJob(record.Options) {
		sealed, err := a.jobs().Get(ctx, record.ID)
		if err == nil {
			err = a.vault.Open("job "+record.ID, sealed, &j)
		}
		if err != nil {
			return run, fmt.Errorf("reading the run's request: %w", err)
		}
	}
	if record.Options.Live {
		return a.runLive(ctx, j.Request)
	}
	return a.replay(ctx, j)
}

// finish stores a run's result. Of several results, the first stands.
func (a *Appliance) finish(ctx context.Context, run evidence.Run) error {
	run.Private = false
	err := a.store.FinishRun(ctx, whole(run))
	if errors.Is(err, cardstore.ErrExists) {
		return nil
	} else if err != nil {
		return err
	}
	if needsJob(run.Options) {
		if err := a.jobs().Delete(ctx, run.ID); err != nil {
			a.log.Warn().Err(err).Str("run", run.ID).Msg("the request of an ended run stays stored")
		}
	}
	a.log.Info().Str("run", run.ID).Str("card", run.Card).Str("status", string(run.Status)).Str("code", run.ErrorCode).
		Int("misses", len(run.Misses)).Int64("ms", run.WallMS).Msg("run ended")
	a.metrics.runEnded(run)
	a.announceEnd(run.ID)
	return nil
}

func (a *Appliance) announceEnd(id string) {
	a.runEnded(id)
	if a.InFleet() {
		_ = a.queue.Publish(topicRunEnded, []byte(id)) // Other nodes also look in the store.
	}
}

// runEnded wakes those who wait for a run, and stops the work on one that was cancelled.
func (a *Appliance) runEnded(id string) {
	a.endings.ended(id)
	if cancel, found := a.running.get(id); found {
		cancel(errCancelled)
	}
}

func (a *Appliance) withDeadline(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	limit := a.config.RunTimeout + extra
	return context.WithTimeoutCause(ctx, limit, failure(Broken, model.CodeRunDeadline,
		"the work did not end within %v; the page may hang, or else raise run_timeout", limit))
}

// bounded gives work its deadline, and ends it when its tunnel drops.
func (a *Appliance) bounded(ctx context.Context, r *reach, extra time.Duration) (context.Context, context.CancelFunc) {
	ctx, stop := a.withDeadline(ctx, extra)
	if r.tunnel == nil {
		return ctx, stop
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-r.tunnel.Done():
			cancel(errTunnelGone)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil); stop() }
}
