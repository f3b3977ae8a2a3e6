// Package state saves a browser's cookies, storage and view in a card, and restores them.
package state

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/journal"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Keeper saves and restores the state of a stage.
type Keeper struct {
	Tabs    *tabs.Set
	Process *browser.Process
	Journal *journal.Journal
	// Warn is told what could not be restored.
	Warn func(format string, args ...any)
}

// openBlank shows an empty page of an origin in the first tab, whose session storage is the one saved.
func (k Keeper) openBlank(ctx context.Context, origin string) (*browser.Document, error) {
	tab := k.Tabs.Browser.OpenTabs()[0]
	visit := tab.Place().Visit
	departure, err := tab.Navigate(ctx, tabs.Origin(origin)+intercept.BlankPath)
	if departure.Failure != "" {
		return nil, fmt.Errorf("reaching the storage of %s: %s", origin, departure.Failure)
	}
	if err != nil {
		return nil, err
	}
	if err := k.Tabs.World.Settle(ctx); err != nil {
		return nil, err
	}
	var doc *browser.Document
	opened, err := k.Tabs.Poll(ctx, tabs.LoadLimitMS, func() (_ bool, err error) {
		if place := tab.Place(); place.Visit == visit || place.Loading {
			return false, nil
		}
		doc, err = tab.Document(ctx, page.Script)
		return err == nil, err
	})
	if err == nil && !opened {
		err = fmt.Errorf("reaching the storage of %s: its blank page did not load", origin)
	}
	return doc, err
}

// RestoreStorage gives the browser a state's cookies and storage. The cookies expire later by cookieShift.
func (k Keeper) RestoreStorage(ctx context.Context, state *card.State, cookieShift time.Duration) error {
	if state == nil {
		return nil
	}
	for _, cookie := range state.Cookies {
		if cookie.Expires > 0 {
			cookie.Expires += cookieShift.Seconds()
		}
		if err := k.Tabs.Browser.SetCookie(ctx, cookie); err != nil {
			if k.Process.Err() != nil || ctx.Err() != nil {
				return err
			}
			k.Warn("the cookie %s of %s could not be restored: %v", cookie.Name, cookie.Domain, err)
		}
	}
	for _, origin := range state.Origins {
		if tabs.Origin(origin.Origin) == "" {
			continue
		}
		doc, err := k.openBlank(ctx, origin.Origin)
		if err != nil {
			return err
		}
		if err := k.Tabs.World.FillStorage(ctx, func() error { return page.RestoreStorage(ctx, doc, origin) }); err != nil {
			return fmt.Errorf("restoring the storage of %s: %w", origin.Origin, err)
		}
	}
	return nil
}

// OpenFinal shows a card's saved state.
func (k Keeper) OpenFinal(ctx context.Context, state *card.State, cookieShift time.Duration) error {
	if err := k.RestoreStorage(ctx, state, cookieShift); err != nil {
		return err
	}
	doc, err := k.openBlank(ctx, state.URL)
	if err != nil {
		return err
	}
	if err := k.Tabs.Wait(ctx, state.AtMS-k.Tabs.World.Now().MS); err != nil {
		return err
	}
	// A router reads history.state as it starts, and only a reload keeps that.
	address, _ := json.Marshal(state.URL)
	if err := doc.Eval(ctx, fmt.Sprintf("history.replaceState(null, '', %s)", address), nil); err != nil {
		return err
	}
	if len(state.HistoryState) > 0 {
		if err := page.RestoreHistoryState(ctx, doc, state.HistoryState); err != nil {
			return err
		}
	}
	if err := k.Tabs.Shown().ForgetHistory(ctx); err != nil {
		return err
	}
	if err := doc.Eval(ctx, "location.reload()", nil); err != nil {
		return err
	}
	if err := k.Tabs.RestAndDraw(ctx); err != nil {
		return err
	}
	return k.restoreView(ctx, *state)
}

// restoreView sets form values, focus and scroll as their elements appear.
func (k Keeper) restoreView(ctx context.Context, state card.State) error {
	if err := k.Tabs.World.Quiet(ctx, tabs.QuietMS); err != nil {
		return err
	}
	missing := page.Missing{Rest: state}
	_, err := k.Tabs.Poll(ctx, card.DefaultTimeoutMS, func() (bool, error) {
		doc, err := k.Tabs.Shown().Document(ctx, page.Script)
		if err != nil {
			return false, err
		}
		latest, err := page.RestoreView(ctx, doc, missing.Rest)
		if err != nil {
			return false, err
		}
		missing = latest
		return len(missing.Problems) == 0, k.Tabs.World.Settle(ctx)
	})
	if err != nil {
		return err
	}
	for _, problem := range missing.Problems {
		k.Warn("saved state: %s", problem)
	}
	return k.Tabs.RestAndDraw(ctx)
}
