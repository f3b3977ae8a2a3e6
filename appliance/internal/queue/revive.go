package queue

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// After one failed write, as on a full disk, JetStream takes no more jobs until
// it is restarted, and lets each attempt time out. So the durable embedded queue
// tries the disk first, and restarts a server that has failed once the disk works.

func (q *Queue) ownsDisk() bool { return q.server != nil && q.server.lock != nil }

// suspect returns a function that marks the server that runs now as failed.
func (q *Queue) suspect() func() {
	if !q.ownsDisk() {
		return func() {}
	}
	running := q.server.nats.Load()
	return func() {
		if q.server.nats.Load() == running {
			q.server.failed.Store(running)
		}
	}
}

func (q *Queue) revive(ctx context.Context) error {
	if !q.ownsDisk() {
		return nil
	}
	s := q.server
	s.restarting.Lock()
	defer s.restarting.Unlock()
	if s.closed {
		return os.ErrClosed
	}
	const room = 64 << 10
	probe := filepath.Join(s.dir, "probe")
	if err := os.WriteFile(probe, make([]byte, room), 0o600); err != nil {
		_ = os.Remove(probe)
		return err
	}
	if err := os.Remove(probe); err != nil || s.failed.Load() != s.nats.Load() {
		return err
	}
	reconnects := q.conn.Stats().Reconnects
	s.stop()
	if err := s.start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, pollWait)
	defer cancel()
	for q.conn.Stats().Reconnects == reconnects || !q.conn.IsConnected() {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return errors.New("it is restarting after a failed write")
		}
	}
	_, err := q.declare(ctx)
	return err
}
