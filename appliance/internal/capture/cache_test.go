package capture

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

const address = "https://shop.test/price"

func answered(atMS float64, status int, body string, header http.Header) card.Exchange {
	x := card.Exchange{
		Kind: card.KindFetch, Start: card.Moment{MS: atMS}, Ending: card.EndComplete,
		Request:  card.Request{Method: http.MethodGet, URL: address, Header: http.Header{"Cookie": {"sid=1"}}},
		Response: &card.Response{Status: status, Header: header},
	}
	if status == http.StatusNotModified {
		x.Request.Header.Set("If-None-Match", `"a"`)
	} else {
		x.Response.Body = &card.Blob{SHA256: body}
	}
	return x
}

func TestTheCardHoldsWhatThePageGotFromTheCache(t *testing.T) {
	first, second := answered(10, 200, "one", http.Header{"Set-Cookie": {"seen=1"}}), answered(50, 200, "two", http.Header{})
	unchanged := answered(50, 304, "", http.Header{})
	// A hit from memory has only the first.
	type hit struct{ asked, got, stored int64 }
	momentAt := func(t time.Time) card.Moment { return card.Moment{MS: float64(t.UnixMilli())} }
	for name, c := range map[string]struct {
		recorded  []card.Exchange
		hits      []hit
		validates bool
		want      string
	}{
		"hits before and after a reload":  {recorded: []card.Exchange{first, second}, hits: []hit{{20, 21, 11}, {60, 61, 51}}, want: "200 one cookie, 200 one, 200 two cookie, 200 two"},
		"hits from memory":                {recorded: []card.Exchange{first, second}, hits: []hit{{asked: 20}, {asked: 60}}, want: "200 one cookie, 200 one, 200 two cookie, 200 two"},
		"a hit that a reload overtakes":   {recorded: []card.Exchange{first, second}, hits: []hit{{49, 70, 11}}, want: "200 one cookie, 200 one, 200 two cookie"},
		"a hit that waits for its source": {recorded: []card.Exchange{first, second}, hits: []hit{{49, 70, 51}}, want: "200 one cookie, 200 two cookie, 200 two"},
		"a hit with no source":            {recorded: []card.Exchange{first}, hits: []hit{{5, 6, 1}}, want: "200 one cookie"},
		"an answer that was not stored": {recorded: []card.Exchange{first, answered(50, 200, "two", http.Header{"Cache-Control": {"no-store"}})},
			hits: []hit{{asked: 60}}, want: "200 one cookie, 200 two cookie, 200 one"},
		"the browser revalidates": {recorded: []card.Exchange{first, unchanged}, hits: []hit{{60, 61, 51}}, want: "200 one cookie, 200 one cookie, 200 one"},
		"the page revalidates":    {recorded: []card.Exchange{first, unchanged}, validates: true, want: "200 one cookie, 304  cookie validator"},
	} {
		var log cacheLog
		started := browser.LoadStarted{ID: "1", Method: http.MethodGet, URL: address, Kind: card.KindFetch, Header: http.Header{}}
		if c.validates {
			started.Header.Set("If-None-Match", `"a"`)
			log.handle(started, momentAt)
		}
		for _, h := range c.hits {
			cached := browser.LoadCached{ID: "1"}
			if started.At = time.UnixMilli(h.asked); h.got > 0 {
				cached.At, cached.Stored = time.UnixMilli(h.got), time.UnixMilli(h.stored)
			}
			log.handle(started, momentAt)
			log.handle(cached, momentAt)
			log.handle(cached, momentAt)
		}
		var seen []string
		for i, x := range log.asSeen(c.recorded) {
			line := fmt.Sprint(x.Response.Status, " ")
			if x.Response.Body != nil {
				line += x.Response.Body.SHA256
			}
			if x.Request.Header.Get("Cookie") != "" {
				line += " cookie"
			}
			if x.Request.Header.Get("If-None-Match") != "" {
				line += " validator"
			}
			if i > 0 && x.Response.Header.Get("Set-Cookie") != "" {
				line += " sets it again"
			}
			seen = append(seen, line)
		}
		if got := strings.Join(seen, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
