package browser

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPageThatWaitsForUsHasNotHung(t *testing.T) {
	for name, c := range map[string]struct {
		excusedFor, answersAfter time.Duration
		want                     error
	}{
		"without an excuse":      {0, 31 * time.Second, ErrHung},
		"during one":             {100 * time.Second, 95 * time.Second, nil},
		"just after one":         {59 * time.Second, 80 * time.Second, nil},
		"long after it has gone": {59 * time.Second, 91 * time.Second, ErrHung},
	} {
		synctest.Test(t, func(t *testing.T) {
			conn := newConn(nil, defaultPatience, nil)
			if c.excusedFor > 0 {
				context := Context{process: &Process{root: session{conn: conn}}}
				defer time.AfterFunc(c.excusedFor, context.Excuse()).Stop()
			}
			answered := make(chan struct{})
			defer time.AfterFunc(c.answersAfter, func() { close(answered) }).Stop()
			if err := conn.await(t.Context(), answered, "a test"); !errors.Is(err, c.want) {
				t.Errorf("%s: %v, want %v", name, err, c.want)
			}
		})
	}
}
