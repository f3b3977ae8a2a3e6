package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

// Entry is one page of a tab's history.
type Entry struct {
	URL string
	id  int64
}

// History lists a tab's history, and gives the index of where the tab is.
func (t *Tab) History(ctx context.Context) (entries []Entry, current int, err error) {
	history, err := send(t.session, page.GetNavigationHistory, cdp.Empty{}).wait(ctx)
	for _, entry := range history.Entries {
		entries = append(entries, Entry{entry.URL, entry.ID})
	}
	return entries, int(history.CurrentIndex), err
}

// Revisit begins to move to an entry. Place.Moves tells when that has ended.
func (t *Tab) Revisit(ctx context.Context, entry Entry) error {
	return send(t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.id}).finish(ctx)
}

// Reload begins to load the tab's page again. Place.Moves tells when that has ended.
func (t *Tab) Reload(ctx context.Context) error {
	return send(t.session, page.Reload, page.ReloadParams{}).finish(ctx)
}

func (t *Tab) moved() { t.update(func() { t.place.Moves++ }) }
