package capture

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

// longestTurn is how long one file may hold up the next, since a page may hang.
const longestTurn = 10 * time.Second

// turns lets a document's scripts and style sheets end one at a time, each once the page has done all
// that the one before set off. A replay releases them so. Left alone, a busy page takes in several at
// once, in an order that depends on their compilation, and no card could tell what ran between them.
type turns struct {
	// stopped ends with the capture.
	stopped context.Context
	stop    context.CancelFunc

	mu sync.Mutex
	// open holds, by id, a channel for each file that closes when the page has taken it in.
	open map[string]chan struct{}
	// lined holds the ids of those that are in a line. Two requests for one URL may pass for the same
	// load, and the second must not wait for its own end.
	lined map[string]bool
	// latest holds, by loader, a channel that closes when the last turn in that document's line is over.
	latest map[string]chan struct{}
}

func newTurns() *turns {
	t := &turns{open: map[string]chan struct{}{}, lined: map[string]bool{}, latest: map[string]chan struct{}{}}
	t.stopped, t.stop = context.WithCancel(context.Background())
	return t
}

func (t *turns) handle(event browser.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case browser.LoadStarted:
		if (e.Kind == card.KindScript || e.Kind == card.KindStylesheet) && e.Loader != "" && t.open[e.ID] == nil {
			t.open[e.ID] = make(chan struct{})
		}
	case browser.LoadEnded:
		if taken := t.open[e.ID]; taken != nil {
			close(taken)
			delete(t.open, e.ID)
			delete(t.lined, e.ID)
		}
	}
}

// await returns when load may end. realm is a document on the thread that takes it in.
func (t *turns) await(ctx context.Context, load browser.LoadStarted, realm *browser.Realm) {
	over := make(chan struct{})
	t.mu.Lock()
	taken, before := t.open[load.ID], t.latest[load.Loader]
	if taken == nil || t.lined[load.ID] {
		t.mu.Unlock()
		return
	}
	t.lined[load.ID], t.latest[load.Loader] = true, over
	t.mu.Unlock()
	if before != nil {
		select {
		case <-before:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(over)
		turn, cancel := context.WithTimeout(t.stopped, longestTurn)
		defer cancel()
		select {
		case <-taken:
			_ = realm.Start(injected.AwaitRest).Result(turn, nil)
		case <-turn.Done():
		}
	}()
}

// awaitTurn holds back the end of an answer with this header, if it is a document's script or style sheet.
func (s *Session) awaitTurn(ctx context.Context, call intercept.Call, header http.Header) {
	if kind := header.Get("Content-Type"); !strings.Contains(kind, "script") && !strings.Contains(kind, "css") {
		return
	}
	load := s.loadOf(call)
	for _, realm := range s.Browser.Realms() {
		if realm.Target == load.Target {
			s.turns.await(ctx, load, realm)
			return
		}
	}
}
