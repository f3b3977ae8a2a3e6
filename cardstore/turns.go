package cardstore

import (
	"context"
	"sync"
)

// turns lets this process's writers of one object go one after another, so
// that all but the first find it written. Parallel runs draw the same frame,
// and SeaweedFS holds up colliding writes for seconds.
type turns struct {
	// taken maps a key to a channel that is closed when its turn ends.
	taken sync.Map
}

func (t *turns) take(ctx context.Context, key string) (done func(), err error) {
	ours := make(chan struct{})
	for {
		theirs, busy := t.taken.LoadOrStore(key, ours)
		if !busy {
			return func() {
				t.taken.Delete(key)
				close(ours)
			}, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
