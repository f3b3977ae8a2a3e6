package stage

import (
	"context"
	"errors"
	"sync"
)

// turns lets one caller at a time use a stage, until it is closed or broken.
type turns struct {
	turn    chan struct{}
	closed  chan struct{}
	closing sync.Once
	// broken belongs to whoever has the turn.
	broken error
}

func newTurns() *turns { return &turns{turn: make(chan struct{}, 1), closed: make(chan struct{})} }

// Do runs work in its turn, unless the stage is closed or broken.
func (t *turns) Do(ctx context.Context, work func(context.Context) error) error {
	return t.take(ctx, func(ctx context.Context) error {
		if t.broken != nil {
			return t.broken
		}
		err := work(ctx)
		if err == nil {
			return nil
		}
		if err = explain(err); t.Ends(err) || ctx.Err() != nil {
			t.broken = err
		}
		return err
	})
}

// Ends reports whether nothing more can be done on a stage after err.
func (*turns) Ends(err error) bool {
	var e *Error
	if errors.As(explain(err), &e) {
		return e.Code != CodeStaleID && e.Code != CodeBadOptions
	}
	// A tick that was cut short cannot be taken up again.
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// take runs work in its turn, even on a broken stage.
func (t *turns) take(ctx context.Context, work func(context.Context) error) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-t.closed:
		return errClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case <-t.closed:
		return errClosed
	default:
		return t.whileOpen(ctx, work)
	}
}

// whileOpen runs work with a context that closing the stage ends.
func (t *turns) whileOpen(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-t.closed:
			cancel(errClosed)
		case <-ctx.Done():
		}
	}()
	return work(ctx)
}

// ifIdle runs work and reports true, unless somebody has the turn.
func (t *turns) ifIdle(work func()) bool {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
		work()
		return true
	default:
		return false
	}
}

// close interrupts whoever has the turn, and then runs last, once.
func (t *turns) close(last func()) {
	t.closing.Do(func() {
		close(t.closed)
		t.turn <- struct{}{}
		last()
	})
}
