package capture

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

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
			turns.await(t.Context(), first, nil)
			turns.await(t.Context(), c.second, nil)
			if waited := time.Since(began); waited != c.want {
				t.Errorf("%s waited %s, want %s", name, waited, c.want)
			}
		})
	}
}
