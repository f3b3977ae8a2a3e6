package queue

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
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
	// pollWait bounds one request for a job, and so how long a request that was
	// lost in an outage goes unnoticed.
	pollWait     = 5 * time.Second
	outagePause  = 250 * time.Millisecond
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

	var running sync.WaitGroup
	defer running.Wait()
	busy := make(chan struct{}, slots)
	source := &source{queue: q}
	for {
		select {
		case busy <- struct{}{}:
		case <-taking.Done():
			return nil
		}
		message := source.next(taking)
		if message == nil {
			return nil
		}
		running.Go(func() {
			q.handle(jobs, message, handler)
			<-busy
		})
	}
}

// source pulls jobs one at a time.
type source struct {
	queue    *Queue
	consumer jetstream.Consumer
}

// next waits for a job. It returns nil once ctx has ended or the queue drains.
func (s *source) next(ctx context.Context) jetstream.Msg {
	for ctx.Err() == nil && s.queue.draining.Err() == nil {
		message, err := s.poll(ctx)
		if err == nil {
			return message
		}
		// A server that lost its data needs the queue declared again.
		s.consumer = nil
		if !errors.Is(err, nats.ErrTimeout) && !errors.Is(err, context.DeadlineExceeded) {
			select {
			case <-time.After(outagePause):
			case <-ctx.Done():
			}
		}
	}
	return nil
}

func (s *source) poll(ctx context.Context) (_ jetstream.Msg, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollWait)
	defer cancel()
	if s.consumer == nil {
		s.consumer, err = s.queue.js.Consumer(ctx, streamName, consumerName)
		if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
			s.consumer, err = s.queue.declare(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.consumer.Next(jetstream.FetchContext(ctx))
}

// handle needs no answer to what it tells the server: whatever is lost ends in
// another delivery.
func (q *Queue) handle(ctx context.Context, message jetstream.Msg, handler Handler) {
	job := Job{ID: strings.TrimPrefix(message.Subject(), jobSubject), Delivery: 1}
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
				_ = message.NakWithDelay(min(outagePause<<min(job.Delivery-1, 10), longestPause))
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
