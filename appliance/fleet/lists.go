package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"sync"
	"time"
)

// Tell offers this node's part of a list, as JSON, which may be longer than a NATS message.
// Call it before the node joins.
func Tell[T any](f *Fleet, name string, list func(context.Context) ([]T, error)) {
	f.lists[name] = func(ctx context.Context, _ string) (net.Conn, error) {
		items, err := list(ctx)
		if err != nil {
			return nil, err
		}
		near, far := net.Pipe()
		go func() {
			_ = json.NewEncoder(near).Encode(items) // The asker may be gone.
			_ = near.Close()
		}()
		return far, nil
	}
}

// Gather joins the lists that the other API nodes tell. One that does not answer is left out.
func Gather[T any](ctx context.Context, f *Fleet, name string) (all []T) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, peer := range f.Peers() {
		asking.Go(func() {
			var items []T
			conn, err := f.Dial(ctx, name+" of "+peer, "")
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() })
				err = json.NewDecoder(conn).Decode(&items)
			}
			if err != nil && !errors.Is(err, ErrNotOffered) {
				f.log.Warn().Err(err).Msg("a list lacks the " + name + " of another node")
			}
			mu.Lock()
			defer mu.Unlock()
			all = append(all, items...)
		})
	}
	asking.Wait()
	return all
}
