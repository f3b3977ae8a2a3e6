package cardstore

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/reprobox/reprobox/cardstore/card"
)

// The bounds on cards that stay parsed in memory while nobody has them open.
const (
	idleCards     = 32
	idleExchanges = 50_000
)

// OpenedCard is a card and its blobs.
type OpenedCard struct {
	// Card is shared with other callers, so it must not be changed; see [OpenedCard.Copy].
	Card    *card.Card
	Summary Summary

	cache  *cache
	loaded *loadedCard
	closed sync.Once
}

// Open implements card.Blobs.
func (o *OpenedCard) Open(b card.Blob) (io.ReadCloser, error) { return o.loaded.parsed.Open(b) }

// Copy returns a card that the caller may change, as for a revision.
func (o *OpenedCard) Copy() (*card.Card, error) {
	parsed, err := card.ReadLazily(o.loaded.file, o.loaded.size)
	if err != nil {
		return nil, err
	}
	// It would speak of a card that is about to be changed.
	parsed.Card.Proof = nil
	return parsed.Card, nil
}

// Close ends the use of the card's blobs.
func (o *OpenedCard) Close() error {
	o.closed.Do(func() { o.cache.release(o.loaded) })
	return nil
}

// cache holds card files in a folder, which processes may share, and the
// latest of them parsed.
type cache struct {
	dir  string
	size int64

	mu sync.Mutex
	// loaded is ordered by last use, the latest last.
	loaded []*loadedCard
}

type loadedCard struct {
	id string
	// users counts callers; dropped is set once the cache no longer lists the card.
	users   int
	dropped bool
	// turn is held by the caller who loads the fields below.
	turn   chan struct{}
	file   *os.File
	size   int64
	parsed *card.File
}

func newCache(dir string, size int64) (*cache, error) {
	return &cache{dir: dir, size: size}, os.MkdirAll(dir, 0o700)
}

func (c *cache) acquire(ctx context.Context, id string, download func() (io.ReadCloser, error)) (*loadedCard, error) {
	c.mu.Lock()
	entry := &loadedCard{id: id, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(c.loaded, func(l *loadedCard) bool { return l.id == id }); i >= 0 {
		entry = c.loaded[i]
		c.loaded = slices.Delete(c.loaded, i, i+1)
	}
	entry.users++
	c.loaded = append(c.loaded, entry)
	c.mu.Unlock()

	var err error
	select {
	case entry.turn <- struct{}{}:
		if entry.parsed == nil {
			err = c.load(entry, download)
		}
		<-entry.turn
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		c.release(entry)
		return nil, err
	}
	return entry, nil
}

func (c *cache) load(entry *loadedCard, download func() (io.ReadCloser, error)) error {
	file, size, err := c.openFile(entry.id, download)
	if err != nil {
		return err
	}
	parsed, err := card.ReadLazily(file, size)
	if err != nil {
		_ = file.Close()
		return err
	}
	entry.file, entry.size, entry.parsed = file, size, parsed
	return nil
}

func (c *cache) release(entry *loadedCard) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.users--
	entry.closeIfUnused()
	var cards, exchanges int
	var size int64
	for _, l := range slices.Backward(c.loaded) {
		if l.users > 0 {
			continue
		}
		if l.parsed != nil {
			cards, exchanges, size = cards+1, exchanges+len(l.parsed.Card.Exchanges), size+l.size
		}
		l.dropped = l.parsed == nil || cards > 1 && (cards > idleCards || exchanges > idleExchanges || size > c.size)
	}
	c.unlistDropped()
}

// forget drops a deleted card.
func (c *cache) forget(id string) {
	c.drop(func(l *loadedCard) bool { return l.id == id })
	_ = os.Remove(c.path(id))
}

func (c *cache) close() { c.drop(func(*loadedCard) bool { return true }) }

func (c *cache) drop(chosen func(*loadedCard) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.loaded {
		l.dropped = chosen(l)
	}
	c.unlistDropped()
}

func (c *cache) unlistDropped() {
	c.loaded = slices.DeleteFunc(c.loaded, func(l *loadedCard) bool {
		l.closeIfUnused()
		return l.dropped
	})
}

func (l *loadedCard) closeIfUnused() {
	if l.dropped && l.users == 0 && l.file != nil {
		_ = l.file.Close()
	}
}
