package runner

import (
	"context"
	"math"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/queue"
)

const topicRunEnded = "run.ended"

// open returns the queue, and opens it and starts the workers if need be.
func (r *Runner) open() (*queue.Queue, error) {
	r.queueMu.Lock()
	defer r.queueMu.Unlock()
	if r.queue != nil {
		return r.queue, nil
	}
	if err := r.life.Accepting(); err != nil {
		return nil, err
	}
	q, err := queue.Open(r.life.Context(), r.config.Queue)
	if err != nil {
		return nil, err
	}
	_, err = q.Subscribe(topicRunEnded, func(id []byte) { r.runEnded(string(id)) })
	if err == nil && r.fleet.Shared() {
		err = r.fleet.Join(r.life.Context(), q)
	}
	if err != nil {
		q.Close()
		return nil, err
	}
	r.queue = q
	if r.config.Workers == 0 {
		return q, nil
	}
	r.life.Go(func() {
		if err := q.Work(r.life.Context(), r.config.Workers, r.work); err != nil && !r.life.Draining() {
			r.log.Error().Err(err).Msg("the workers stopped")
		}
	})
	return q, nil
}

// AnnounceEnd tells every node that a run has ended or is gone.
func (r *Runner) AnnounceEnd(id string) {
	r.runEnded(id)
	if r.fleet.Shared() {
		_ = r.queue.Publish(topicRunEnded, []byte(id)) // Other nodes also look in the store.
	}
}

// runEnded wakes those who wait for a run, and stops the work on one that was cancelled.
func (r *Runner) runEnded(id string) {
	r.runs.Wake(id)
	if cancel, found := r.running.Get(id); found {
		cancel(errCancelled)
	}
}

// opened is nil until the queue has been needed.
func (r *Runner) opened() *queue.Queue {
	r.queueMu.Lock()
	defer r.queueMu.Unlock()
	return r.queue
}

// Connect opens the queue now, and not when it is first needed.
func (r *Runner) Connect() error {
	_, err := r.open()
	return err
}

// Ping returns nil when the queue works.
func (r *Runner) Ping(ctx context.Context) error {
	q, err := r.open()
	if err != nil {
		return err
	}
	return q.Ping(ctx)
}

// Depth counts the runs that wait or are under way, on all nodes. It is NaN
// during an outage, so that the other metrics are still served.
func (r *Runner) Depth() float64 {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(r.life.Context(), patience)
	defer cancel()
	q, err := r.open()
	if err != nil {
		return math.NaN()
	}
	depth, err := q.Depth(ctx)
	if err != nil {
		return math.NaN()
	}
	return float64(depth)
}
