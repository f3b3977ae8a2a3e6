package capture

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhenDataPassesTheGate(t *testing.T) {
	for name, c := range map[string]struct {
		inputTakes time.Duration
		want       string
	}{
		"after the input, in its order":  {100 * time.Millisecond, "[100ms 102ms 104ms]"},
		"at once when the input is over": {15 * time.Millisecond, "[15ms 20ms 30ms]"},
		"in the end, if the page hangs":  {time.Minute, "[2s 2.002s 2.004s]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var g gate
			var passing sync.WaitGroup
			began, passed := time.Now(), make([]time.Duration, 3)
			g.shut()
			for i := range passed {
				passing.Go(func() {
					time.Sleep(time.Duration(i+1) * 10 * time.Millisecond)
					g.pass(t.Context())
					passed[i] = time.Since(began)
				})
			}
			time.Sleep(c.inputTakes)
			g.open()
			if passing.Wait(); fmt.Sprint(passed) != c.want {
				t.Errorf("%s: it passed at %v, want %s", name, passed, c.want)
			}
		})
	}
}
