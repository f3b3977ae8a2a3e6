package ids

import (
	"maps"
	"slices"
	"sync"
)

// Table holds what lives in this process, by id. Its zero value is ready.
type Table[T any] struct {
	mu    sync.Mutex
	items map[string]T
}

func (t *Table[T]) Add(id string, item T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items == nil {
		t.items = map[string]T{}
	}
	t.items[id] = item
}

func (t *Table[T]) Get(id string) (T, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	item, found := t.items[id]
	return item, found
}

// Remove reports whether the item was there; of several calls at once, one is told so.
func (t *Table[T]) Remove(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, found := t.items[id]
	delete(t.items, id)
	return found
}

func (t *Table[T]) All() []T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.items))
}
