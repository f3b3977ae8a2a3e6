package queue

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Job is one delivery of a run's id.
type Job struct {
	ID string
	// Delivery counts from 1. It grows each time that a worker dies on the job,
	// is stopped, or returns an error.
	Delivery int
}

// Handler does a job. Nil removes the job from the queue; an error has it
// delivered again after a pause.
type Handler func(ctx context.Context, job Job) error

const (
	// answerWait is how long a request that was lost in an outage goes unnoticed.
	answerWait = 5 * time.Second
	// idlePause is how soon a job is found that no notice told of, such as that of a dead worker.
	idlePause    = 500 * time.Millisecond
	firstPause   = 250 * time.Millisecond
	longestPause = 10 * time.Second
)

// Work runs handler for jobs, at most slots at a time, and takes a job only
// when a slot is free. It rides out outages. It returns once ctx has ended or
// the queue is drained, and its handlers have returned. The end of ctx also
// cancels the handlers; [Queue.Drain] lets them finish.
func (q *Queue) Work(ctx context.Context, slots int, handler Handler) error {
	if slots < 1 {
		return errors.New("work on the run queue: a worker needs at least one slot")
	}
	q.mu.Lock()
	if q.draining.Err() != nil {
		q.mu.Unlock()
		return nil
	}
	q.working.Add(1)
	q.mu.Unlock()
	defer q.working.Done()

	jobs, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.stopped, cancel)()
	taking, stopTaking := context.WithCancel(jobs)
	defer stopTaking()
	defer context.AfterFunc(q.draining, stopTaking)()

	queued := make(chan struct{}, 1)
	unsubscribe, err := q.Subscribe(topicQueued, func([]byte) {
		select {
		case queued <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	defer unsubscribe()

	var running sync.WaitGroup
	defer running.Wait()
	busy := make(chan struct{}, slots)
	for {
		select {
		case busy <- struct{}{}:
		case <-taking.Done():
			return nil
		}
		message := q.next(taking, queued)
		if message == nil {
			return nil
		}
		running.Go(func() {
			q.handle(jobs, message, handler)
			<-busy
		})
	}
}

// next waits for a job. It returns nil once ctx has ended or the queue drains.
func (q *Queue) next(ctx context.Context, queued <-chan struct{}) jetstream.Msg {
	for ctx.Err() == nil && q.draining.Err() == nil {
		// An error is an outage, which is waited out like an empty queue.
		if message, _ := q.take(ctx); message != nil {
			return message
		}
		select {
		case <-queued:
		case <-time.After(idlePause):
		case <-ctx.Done():
		}
	}
	return nil
}

// handle needs no answer to what it tells the server: whatever is lost ends in
// another delivery.
func (q *Queue) handle(ctx context.Context, message jetstream.Msg, handler Handler) {
	_, id, _ := strings.Cut(strings.TrimPrefix(message.Subject(), jobSubject), ".")
	job := Job{ID: id, Delivery: 1}
	if meta, err := message.Metadata(); err == nil {
		job.Delivery = int(meta.NumDelivered)
	}
	result := make(chan error, 1)
	go func() { result <- handler(ctx, job) }()
	heartbeat := time.NewTicker(q.config.AckWait / 6)
	defer heartbeat.Stop()
	for {
		select {
		case <-heartbeat.C:
			_ = message.InProgress()
		case err := <-result:
			switch {
			case err == nil:
				confirm, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
				_ = message.DoubleAck(confirm)
				cancel()
			case ctx.Err() != nil:
				_ = message.Nak()
				_ = q.conn.FlushTimeout(time.Second)
			default:
				_ = message.NakWithDelay(min(firstPause<<min(job.Delivery-1, 10), longestPause))
			}
			return
		}
	}
}

// Drain stops this process from taking jobs and waits for its handlers. If ctx
// ends first, it cancels them, which gives their jobs back, and returns ctx's error.
func (q *Queue) Drain(ctx context.Context) error {
	q.mu.Lock()
	q.drain()
	q.mu.Unlock()
	inTime := context.AfterFunc(ctx, q.stop)
	q.working.Wait()
	if !inTime() {
		return ctx.Err()
	}
	return nil
}
