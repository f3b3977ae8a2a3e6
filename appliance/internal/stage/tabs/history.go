package tabs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
)

// Revisit moves a tab through its history: back for -1, forward for 1.
func (s *Set) Revisit(ctx context.Context, tab *browser.Tab, by int) error {
	entries, current, err := tab.History(ctx)
	if err != nil {
		return err
	}
	// The blank pages through which storage is restored are none of the app's.
	if to := current + by; to >= 0 && to < len(entries) && Origin(entries[to].URL) != "" && !strings.HasSuffix(entries[to].URL, intercept.BlankPath) {
		return s.move(ctx, tab, func(ctx context.Context) error { return tab.Revisit(ctx, entries[to]) })
	}
	if by < 0 {
		return Stop("the tab has no earlier page")
	}
	return Stop("the tab has no later page")
}

// Reload loads a tab's page again.
func (s *Set) Reload(ctx context.Context, tab *browser.Tab) error {
	return s.move(ctx, tab, tab.Reload)
}

// move waits for the navigation that begin starts. The browser's process decides when
// that gets under way, so the wait is in real time, and a replay's clock stands still.
func (s *Set) move(ctx context.Context, tab *browser.Tab, begin func(context.Context) error) error {
	before := tab.Place().Moves
	if err := begin(ctx); err != nil {
		return err
	}
	looks := time.NewTicker(time.Millisecond)
	defer looks.Stop()
	for begun := time.Now(); tab.Place().Moves == before && !tab.Closed(); <-looks.C {
		if time.Since(begun) > LoadLimitMS*time.Millisecond {
			return Stop(fmt.Sprintf("the page did not come in %d s", LoadLimitMS/1000))
		}
		if err := s.World.Settle(ctx); err != nil {
			return err
		}
	}
	if err := s.World.PageFailure(); err != nil {
		return Stop("the page could not be opened: " + err.Error())
	}
	return nil
}
