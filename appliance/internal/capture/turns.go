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
// A step's input takes a turn too, or it would overtake files that the card places before it.
type turns struct {
	// stopped ends with the capture.
	stopped context.Context
	stop    context.CancelFunc

	mu sync.Mutex
	// open holds, by id, the files that the page has not taken in.
	open map[string]*file
	// latest holds, by loader, a channel that closes when the last turn in that document's line is over.
	latest map[string]chan struct{}
	// input ends with the latest step's turn.
	input    context.Context
	endInput context.CancelFunc
}

type file struct {
	browser.LoadStarted
	taken chan struct{}
	// Two requests for one URL may pass for the same load, and the second must not wait for its own end.
	lined bool
}

func newTurns() *turns {
	t := &turns{open: map[string]*file{}, latest: map[string]chan struct{}{}}
	t.stopped, t.stop = context.WithCancel(context.Background())
	t.input, t.endInput = context.WithCancel(t.stopped)
	t.endInput()
	return t
}

func (t *turns) handle(event browser.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case browser.LoadStarted:
		if (e.Kind == card.KindScript || e.Kind == card.KindStylesheet) && e.Loader != "" && t.open[e.ID] == nil {
			t.open[e.ID] = &file{LoadStarted: e, taken: make(chan struct{})}
		}
	case browser.LoadEnded:
		if f := t.open[e.ID]; f != nil {
			t.end(f)
		}
	case browser.Navigated:
		t.abandon(func(f *file) bool {
			return f.Loader != e.Loader && (f.FrameID == e.FrameID || e.TopLevel && f.Target == e.Tab.Target)
		})
	case browser.FrameGone:
		t.abandon(func(f *file) bool { return f.FrameID == e.FrameID })
	case browser.TargetGone:
		t.abandon(func(f *file) bool { return f.Target == e.Target })
	}
}

func (t *turns) end(f *file) {
	close(f.taken)
	delete(t.open, f.ID)
}

// abandon ends the files of a document that has gone, of which DevTools tells no more.
func (t *turns) abandon(gone func(*file) bool) {
	for _, f := range t.open {
		if gone(f) {
			t.end(f)
		}
	}
}

// await returns when load may end. rest waits for the thread that takes it in.
func (t *turns) await(ctx context.Context, load browser.LoadStarted, rest func(context.Context)) {
	over := make(chan struct{})
	t.mu.Lock()
	f, before, input := t.open[load.ID], t.latest[load.Loader], t.input
	if f == nil || f.lined {
		t.mu.Unlock()
		return
	}
	f.lined, t.latest[load.Loader] = true, over
	t.mu.Unlock()
	awaitAll(ctx, before, input.Done())
	go func() {
		defer close(over)
		turn, cancel := context.WithTimeout(t.stopped, longestTurn)
		defer cancel()
		awaitAll(turn, f.taken)
		rest(turn)
	}()
}

// awaitInput returns when the files that have come are taken in. Those that come later wait for afterInput.
func (t *turns) awaitInput(ctx context.Context) {
	t.mu.Lock()
	t.endInput()
	var lines []<-chan struct{}
	for _, over := range t.latest {
		lines = append(lines, over)
	}
	t.input, t.endInput = context.WithTimeout(t.stopped, longestTurn)
	t.mu.Unlock()
	awaitAll(ctx, lines...)
}

func (t *turns) afterInput() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endInput()
}

// awaitAll waits until each channel is nil or closed, or ctx ends.
func awaitAll(ctx context.Context, channels ...<-chan struct{}) {
	for _, c := range channels {
		if c != nil {
			select {
			case <-c:
			case <-ctx.Done():
			}
		}
	}
}

// awaitTurn holds back the end of an answer with this header, if it is a document's script or style sheet.
func (s *Session) awaitTurn(ctx context.Context, call intercept.Call, header http.Header) {
	if kind := header.Get("Content-Type"); !strings.Contains(kind, "script") && !strings.Contains(kind, "css") {
		return
	}
	load := s.loadOf(call)
	for _, realm := range s.Browser.Realms() {
		if realm.Target == load.Target {
			s.turns.await(ctx, load, func(turn context.Context) { _ = realm.Start(injected.AwaitRest).Result(turn, nil) })
			return
		}
	}
}
