// Package life bounds the appliance's work in time: by a deadline each, and all of it by the
// shutdown.
package life

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

// Life is the time from an appliance's start to its end.
type Life struct {
	ctx        context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	draining   atomic.Bool
	runTimeout time.Duration
	log        zerolog.Logger
}

// Begin takes only the values of ctx: a life ends with [Life.End].
func Begin(ctx context.Context, runTimeout time.Duration, log zerolog.Logger) *Life {
	l := &Life{runTimeout: runTimeout, log: log}
	l.ctx, l.end = context.WithCancel(context.WithoutCancel(ctx))
	return l
}

// Context ends when the appliance closes.
func (l *Life) Context() context.Context { return l.ctx }

// Go starts work that [Life.Wait] waits for.
func (l *Life) Go(work func()) { l.background.Go(work) }

// Drain has new work refused from now on.
func (l *Life) Drain() { l.draining.Store(true) }

// Draining tells those who wait for news that none will come.
func (l *Life) Draining() bool { return l.draining.Load() }

// Accepting is asked before new work is taken on.
func (l *Life) Accepting() error {
	if l.Draining() {
		return errShuttingDown
	}
	return nil
}

// End tells all work to stop.
func (l *Life) End() { l.end() }

// Wait returns once the work that [Life.Go] started has stopped.
func (l *Life) Wait() { l.background.Wait() }

var errShuttingDown = fault.New(fault.Unavailable, model.CodeShuttingDown, "the appliance is shutting down; try again once it is back")

// Guarded turns a panic into an error, for work that runs outside a request.
func (l *Life) Guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			l.log.Error().Bytes("stack", debug.Stack()).Msg("panic")
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

// SalvageTime bounds the gathering of evidence from a run that broke.
const SalvageTime = 5 * time.Second

// WithDeadline gives work the time of one run, and extra.
func (l *Life) WithDeadline(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	limit := l.runTimeout + extra
	return context.WithTimeoutCause(ctx, limit, fault.New(fault.Broken, model.CodeRunDeadline,
		"the work did not end within %v; check whether the page hangs, and raise run_timeout if it only needs longer", limit))
}
