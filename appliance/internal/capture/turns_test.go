package capture

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

func atRest(context.Context) {}

func TestHowLongAFileWaitsBehindAScriptThatIsNeverTakenIn(t *testing.T) {
	first := browser.LoadStarted{ID: "1", Loader: "page", Kind: card.KindScript}
	for name, c := range map[string]struct {
		second browser.LoadStarted
		want   time.Duration
	}{
		"a style sheet of its document": {browser.LoadStarted{ID: "2", Loader: "page", Kind: card.KindStylesheet}, longestTurn},
		"a script of the next document": {browser.LoadStarted{ID: "2", Loader: "next", Kind: card.KindScript}, 0},
		"a fetch":                       {browser.LoadStarted{ID: "2", Loader: "page", Kind: card.KindFetch}, 0},
		"a request that passes for it":  {first, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			turns := newTurns()
			defer turns.stop()
			turns.handle(first)
			turns.handle(c.second)
			began := time.Now()
			turns.await(t.Context(), first, atRest)
			turns.await(t.Context(), c.second, atRest)
			if waited := time.Since(began); waited != c.want {
				t.Errorf("%s waited %s, want %s", name, waited, c.want)
			}
		})
	}
}

func TestHowLongInputWaitsForAScript(t *testing.T) {
	tab := &browser.Tab{Target: new(browser.Target)}
	script := browser.LoadStarted{ID: "1", Target: tab.Target, FrameID: "inner", Loader: "page", Kind: card.KindScript}
	const work = 300 * time.Millisecond
	for name, c := range map[string]struct {
		after browser.Event
		want  time.Duration
	}{
		"that is taken in":            {browser.LoadEnded{ID: "1"}, time.Second + work},
		"whose frame moves on":        {browser.Navigated{Tab: tab, FrameID: "inner", Loader: "next"}, time.Second + work},
		"whose tab moves on":          {browser.Navigated{Tab: tab, FrameID: "top", Loader: "next", TopLevel: true}, time.Second + work},
		"whose frame goes":            {browser.FrameGone{FrameID: "inner"}, time.Second + work},
		"whose tab closes":            {browser.TargetGone{Target: tab.Target}, time.Second + work},
		"beside a frame that is left": {browser.Navigated{Tab: tab, FrameID: "other", Loader: "next"}, longestTurn + work},
	} {
		synctest.Test(t, func(t *testing.T) {
			turns := newTurns()
			defer turns.stop()
			turns.handle(script)
			began := time.Now()
			turns.await(t.Context(), script, func(context.Context) { <-time.After(work) })
			time.AfterFunc(time.Second, func() { turns.handle(c.after) })
			turns.awaitInput(t.Context())
			if waited := time.Since(began); waited != c.want {
				t.Errorf("for one %s it waited %s, want %s", name, waited, c.want)
			}
		})
	}
}

func TestAScriptThatComesDuringInputWaitsForItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := newTurns()
		defer turns.stop()
		script := browser.LoadStarted{ID: "1", Loader: "page", Kind: card.KindScript}
		turns.handle(script)
		turns.awaitInput(t.Context())
		began := time.Now()
		time.AfterFunc(time.Second, turns.afterInput)
		turns.await(t.Context(), script, atRest)
		if waited := time.Since(began); waited != time.Second {
			t.Errorf("it waited %s", waited)
		}
	})
}
