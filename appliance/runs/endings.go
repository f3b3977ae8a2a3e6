package runs

import (
	"slices"
	"sync"
)

// endings wakes the callers that wait for runs. Its zero value is ready.
type endings struct {
	mu       sync.Mutex
	waiting  map[string][]chan struct{}
	released bool
}

// watch returns a channel that is closed when the run ends, or when waiting is pointless.
func (e *endings) watch(id string) (ended <-chan struct{}, stop func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	signal := make(chan struct{})
	if e.released {
		close(signal)
		return signal, func() {}
	}
	if e.waiting == nil {
		e.waiting = map[string][]chan struct{}{}
	}
	e.waiting[id] = append(e.waiting[id], signal)
	return signal, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.waiting[id] = slices.DeleteFunc(e.waiting[id], func(c chan struct{}) bool { return c == signal }); len(e.waiting[id]) == 0 {
			delete(e.waiting, id)
		}
	}
}

func (e *endings) ended(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, signal := range e.waiting[id] {
		close(signal)
	}
	delete(e.waiting, id)
}

func (e *endings) release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, signals := range e.waiting {
		for _, signal := range signals {
			close(signal)
		}
	}
	clear(e.waiting)
	e.released = true
}

// Wake tells those who wait for a run that it has ended.
func (a *Archive) Wake(id string) { a.endings.ended(id) }

// StopWaiting wakes everyone, now and from now on: no more runs will end here.
func (a *Archive) StopWaiting() { a.endings.release() }
