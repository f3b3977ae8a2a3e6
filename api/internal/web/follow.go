package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	// seenHeader holds the version of a page that its script is showing.
	seenHeader = "Reprobox-Seen"
	// longestHold stays below the idle limits of common proxies.
	longestHold = 25 * time.Second

	// A followed page is loaded again at one of these intervals. The store is the
	// only source, so that changes through other processes show too.
	briskly = 400 * time.Millisecond
	calmly  = time.Second
)

// follow serves a page that keeps itself up to date: the request of a script
// that has seen the page as it stands is held until the page changes.
func (s *Site) follow(c echo.Context, interval time.Duration, load func(context.Context) (page, error)) error {
	ctx, seen := c.Request().Context(), c.Request().Header.Get(seenHeader)
	for deadline := time.Now().Add(longestHold); ; {
		p, err := load(ctx)
		if err != nil {
			return err
		}
		t, err := templateOf(p.Template)
		if err != nil {
			return err
		}
		hash := sha256.New()
		if err := t.ExecuteTemplate(hash, "main", p.Data); err != nil {
			return err
		}
		if p.Version = fmt.Sprintf("%.8x", hash.Sum(nil)); p.Version != seen {
			return s.render(c, p)
		}
		if s.appliance.ShuttingDown() {
			return c.NoContent(http.StatusServiceUnavailable)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		if time.Now().After(deadline) {
			return c.NoContent(http.StatusNoContent)
		}
	}
}
