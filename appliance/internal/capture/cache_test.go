package capture

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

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
	for name, c := range map[string]struct {
		recorded  []card.Exchange
		hitsMS    []float64
		validates bool
		want      string
	}{
		"hits before and after a reload": {recorded: []card.Exchange{first, second}, hitsMS: []float64{20, 60}, want: "200 one cookie, 200 one, 200 two cookie, 200 two"},
		"a hit with no source":           {recorded: []card.Exchange{first}, hitsMS: []float64{5}, want: "200 one cookie"},
		"an answer that was not stored": {recorded: []card.Exchange{first, answered(50, 200, "two", http.Header{"Cache-Control": {"no-store"}})},
			hitsMS: []float64{60}, want: "200 one cookie, 200 two cookie, 200 one"},
		"the browser revalidates": {recorded: []card.Exchange{first, unchanged}, hitsMS: []float64{60}, want: "200 one cookie, 200 one cookie, 200 one"},
		"the page revalidates":    {recorded: []card.Exchange{first, unchanged}, validates: true, want: "200 one cookie, 304  cookie validator"},
	} {
		var log cacheLog
		started := browser.LoadStarted{ID: "1", Method: http.MethodGet, URL: address, Kind: card.KindFetch, Header: http.Header{}}
		if c.validates {
			started.Header.Set("If-None-Match", `"a"`)
			log.handle(started, card.Moment{})
		}
		for _, ms := range c.hitsMS {
			log.handle(started, card.Moment{MS: ms})
			log.handle(browser.LoadCached{ID: "1"}, card.Moment{MS: ms})
			log.handle(browser.LoadCached{ID: "1"}, card.Moment{MS: ms})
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
