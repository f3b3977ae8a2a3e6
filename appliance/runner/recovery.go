package runner

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// suspectAfter is the deaths after which a run gets its worker to itself,
	// so that the runs beside it are not set aside with it.
	suspectAfter = 2
	// commandRunLife is when a command's run is taken to have lost its process.
	commandRunLife = 24 * time.Hour
	outagePause    = 500 * time.Millisecond
)

// deaths counts, by run, the processes that died while they worked on it.
func (r *Runner) deaths() cardstore.Collection[int] {
	return cardstore.Records[int](r.store, "deaths")
}

// deathsOf counts one more for a run that is found running: a worker that
// lives either ends its run or gives it back as queued.
func (r *Runner) deathsOf(ctx context.Context, record evidence.Run) (int, error) {
	deaths, err := r.deaths().Get(ctx, record.ID)
	if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
		return 0, err
	}
	if record.Status != evidence.Running {
		return deaths, nil
	}
	deaths++
	// The run is queued again first, so that an outage here counts no death twice.
	record.Status = evidence.Queued
	if err := r.store.PutRun(ctx, record); err != nil {
		return 0, err
	}
	r.metrics.RunTakenOver()
	r.log.Warn().Str("run", record.ID).Int("deaths", deaths).Msg("taking over a run whose process died")
	return deaths, r.deaths().Put(ctx, record.ID, deaths)
}

func errSetAside(deaths int) error {
	return fault.New(fault.Broken, model.CodeSetAside, "the run was set aside, because the process that worked on it died %d times (the limit max_attempts); "+
		"look in the workers' logs, and give them more memory or lower run_memory_mb", deaths)
}

// takeTurn waits until a suspect can run alone, or until no suspect runs.
func (r *Runner) takeTurn(deaths int) (release func()) {
	if deaths >= suspectAfter {
		r.quarantine.Lock()
		return r.quarantine.Unlock
	}
	r.quarantine.RLock()
	return r.quarantine.RUnlock
}

// giveBack marks a run as queued again, so that its next worker counts no death.
// A live run stays running, which keeps it from being repeated.
func (r *Runner) giveBack(ctx context.Context, record evidence.Run) {
	if record.Options.Live {
		return
	}
	record.Status = evidence.Queued
	if err := r.outlast(ctx, func(ctx context.Context) error { return r.store.PutRun(ctx, record) }); err != nil && !errors.Is(err, cardstore.ErrExists) {
		r.log.Warn().Err(err).Str("run", record.ID).Msg("a run could not be marked as queued again")
	}
}

// outlast has a server repeat a write through an outage of the store. Once ctx has ended, it tries once.
func (r *Runner) outlast(ctx context.Context, write func(context.Context) error) error {
	const patience = time.Minute
	for {
		limit := patience
		if ctx.Err() != nil {
			limit = life.SalvageTime
		}
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
		err := write(attempt)
		cancel()
		if !r.config.Serving || ctx.Err() != nil || !cardstore.Retryable(err) && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		select {
		case <-time.After(outagePause):
		case <-ctx.Done():
		}
	}
}

// Requeue brings the queue in line with the store, which is the truth: a process
// may die between the two writes, and a restored backup has no queue.
func (r *Runner) Requeue(ctx context.Context) error {
	q, err := r.open()
	if err != nil {
		return err
	}
	pending, err := r.store.PendingRuns(ctx)
	for _, run := range pending {
		if err == nil && !run.Private {
			err = q.Enqueue(ctx, "", run.ID)
		}
	}
	return errors.Join(err, r.EndAbandoned(ctx))
}

var errAbandoned = fault.New(fault.Broken, model.CodeInterrupted, "the command that started this run was killed; start it again")

// EndAbandoned ends the runs whose command was killed long ago.
func (r *Runner) EndAbandoned(ctx context.Context) error {
	pending, err := r.store.PendingRuns(ctx)
	for _, run := range pending {
		if err == nil && run.Private && time.Since(run.CreatedAt) > commandRunLife {
			err = r.finish(ctx, runs.Broken(run, errAbandoned))
		}
	}
	return err
}
