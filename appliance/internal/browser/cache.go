package browser

import (
	"context"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/network"
)

// LoadCached is a load, or a hop of one, that the browser's cache answered with no request.
type LoadCached struct{ ID string }

// UseCache turns on the HTTP cache, which is otherwise off. It comes before the first page.
func (c *Context) UseCache(ctx context.Context) error {
	c.caches.Store(true)
	return send(c.Tabs()[0].session, network.SetCacheDisabled, network.SetCacheDisabledParams{}).finish(ctx)
}

func (t *Target) noteCached(msg *cdproto.Message) {
	type response struct {
		FromDiskCache     bool `json:"fromDiskCache"`
		FromServiceWorker bool `json:"fromServiceWorker"`
	}
	type event struct {
		ID       string   `json:"requestId"`
		Response response `json:"response"`
		Redirect response `json:"redirectResponse"`
	}
	inMemory := msg.Method == "Network.requestServedFromCache"
	if !t.context.caches.Load() || !inMemory && msg.Method != "Network.responseReceived" && msg.Method != "Network.requestWillBeSent" {
		return
	}
	on(t.context, msg, func(e event) {
		if cached := (response{FromDiskCache: true}); inMemory || e.Response == cached || e.Redirect == cached {
			t.context.emit(LoadCached{ID: e.ID})
		}
	})
}
