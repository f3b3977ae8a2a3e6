package appliance

import (
	"maps"
	"slices"
	"sync"
)

// registry holds what lives in this process, by id. Its zero value is ready.
type registry[T any] struct {
	mu    sync.Mutex
	items map[string]T
}

func (r *registry[T]) add(id string, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.items == nil {
		r.items = map[string]T{}
	}
	r.items[id] = item
}

func (r *registry[T]) get(id string) (T, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	item, found := r.items[id]
	return item, found
}

// remove reports whether the item was there; of several calls at once, one is told so.
func (r *registry[T]) remove(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, found := r.items[id]
	delete(r.items, id)
	return found
}

func (r *registry[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.items))
}
