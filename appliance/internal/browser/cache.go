package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/network"
)

// LoadCached is a load, or a hop of one, that the browser's cache answered with no request.
type LoadCached struct {
	ID string
	// At is when the page got the answer, and Stored when the cache did. The
	// page's memory cache gives neither: it answers at once, with what it got last.
	At, Stored time.Time
}

// UseCache turns on the HTTP cache, which is otherwise off. It comes before the first page.
func (c *Context) UseCache(ctx context.Context) error {
	c.caches.Store(true)
	return send(c.Tabs()[0].session, network.SetCacheDisabled, network.SetCacheDisabledParams{}).finish(ctx)
}

func (t *Target) noteCached(msg *cdproto.Message) {
	type response struct {
		FromDiskCache     bool    `json:"fromDiskCache"`
		FromServiceWorker bool    `json:"fromServiceWorker"`
		EpochMS           float64 `json:"responseTime"`
	}
	type event struct {
		ID       string   `json:"requestId"`
		Response response `json:"response"`
		Redirect response `json:"redirectResponse"`
		Uptime   float64  `json:"timestamp"`
		Epoch    float64  `json:"wallTime"`
	}
	inMemory := msg.Method == "Network.requestServedFromCache"
	if !t.context.caches.Load() || !inMemory && msg.Method != "Network.responseReceived" && msg.Method != "Network.requestWillBeSent" {
		return
	}
	on(t.context, msg, func(e event) {
		if inMemory {
			t.context.emit(LoadCached{ID: e.ID})
		}
		// Only a request tells the date. An answer tells the time since the machine started.
		if e.Epoch != 0 {
			t.context.booted.Store(new(epochTime(e.Epoch - e.Uptime)))
		}
		for _, r := range []response{e.Response, e.Redirect} {
			if booted := t.context.booted.Load(); booted != nil && r.FromDiskCache && !r.FromServiceWorker {
				at := booted.Add(time.Duration(e.Uptime * float64(time.Second)))
				t.context.emit(LoadCached{ID: e.ID, At: at, Stored: epochTime(r.EpochMS / 1000)})
			}
		}
	})
}

func epochTime(seconds float64) time.Time { return time.UnixMicro(int64(seconds * 1e6)) }
