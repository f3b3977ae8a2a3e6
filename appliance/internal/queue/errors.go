package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
)

// ErrLocked is a folder that another process has a queue in.
var ErrLocked = errors.New("another reprobox serve is using this data folder; stop it, talk to it with --server, or set REPROBOX_HOME to another folder")

// LimitName is the stable name of the limit on a queue's length.
const LimitName = "queue_length"

// FullError is a queue at its limit. The same call succeeds once runs have ended.
type FullError struct {
	Max int
}

func (e *FullError) Error() string {
	return fmt.Sprintf("past the limit %s of %d runs; try again when some have ended", LimitName, e.Max)
}

// UnavailableError is an outage. The same call may succeed later.
type UnavailableError struct {
	Cause error
}

func (e *UnavailableError) Error() string {
	return fmt.Sprintf("the run queue is unavailable (%v); try again, and check the NATS server if it lasts", e.Cause)
}

func (e *UnavailableError) Unwrap() error { return e.Cause }

func unavailable(ctx context.Context, err error) error {
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	if errors.Is(err, nats.ErrReconnectBufExceeded) {
		err = errors.New("the connection to NATS is down") // There is no buffer to exceed.
	}
	return &UnavailableError{Cause: err}
}
