package state

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// SaveView reads the route, the form values, the focus and the scroll offsets.
func (k Keeper) SaveView(ctx context.Context, c *card.Card) error {
	tab := k.Tabs.Browser.OpenTabs()[0]
	_, err := k.Tabs.Poll(ctx, card.DefaultTimeoutMS, func() (bool, error) {
		doc, err := tab.Document(ctx, page.Script)
		if err != nil {
			return false, err
		}
		state, limitations, err := page.SaveView(ctx, doc)
		if err == nil {
			state.DocumentURL, state.AtMS = tab.Place().DocumentURL, k.Tabs.World.Now().MS
			c.Final, c.Limitations = &state, append(c.Limitations, limitations...)
		}
		return err == nil, err
	})
	return err
}

// SaveStorage reads the cookies and every origin's storage. It leaves the app's page to do so.
func (k Keeper) SaveStorage(ctx context.Context, c *card.Card) (err error) {
	if c.Final.Cookies, err = k.Tabs.Browser.Cookies(ctx); err != nil {
		return err
	}
	var origins []string
	for _, v := range k.Journal.Visits() {
		origins = append(origins, v.Origin)
	}
	slices.Sort(origins)
	k.Journal.ExpectDialog(nil)
	if err := k.Tabs.Browser.OpenTabs()[0].BypassServiceWorkers(ctx); err != nil {
		return err
	}
	for _, origin := range slices.Compact(origins) {
		doc, err := k.openBlank(ctx, origin)
		if err != nil {
			return err
		}
		saved, limitations, err := page.SaveStorage(ctx, doc)
		if err != nil {
			return fmt.Errorf("saving the storage of %s: %w", origin, err)
		}
		c.Limitations = append(c.Limitations, limitations...)
		if len(saved.Local)+len(saved.Session)+len(saved.Databases)+len(saved.Files) > 0 {
			c.Final.Origins = append(c.Final.Origins, saved)
		}
	}
	return nil
}
