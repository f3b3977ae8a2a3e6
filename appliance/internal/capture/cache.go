package capture

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

// cacheLog follows the browser's HTTP cache. A capture has it on, as its user does, and a
// replay has it off. So the card holds each answer as the page got it, wherever it came from.
type cacheLog struct {
	mu sync.Mutex
	// waiting holds the loads that have no answer yet, by id.
	waiting map[string]card.Exchange
	hits    []cacheHit
	// validated holds the URLs for which the page itself sent a validator, and so saw the 304.
	validated map[string]bool
}

type cacheHit struct {
	card.Exchange
	// storedMS tells which of several answers to one request the cache gave.
	storedMS float64
}

var validators = []string{"If-None-Match", "If-Modified-Since"}

// handle goes by the browser's own times, since a later request may reach the proxy before an event gets here.
func (l *cacheLog) handle(event browser.Event, momentAt func(time.Time) card.Moment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == nil {
		l.waiting, l.validated = map[string]card.Exchange{}, map[string]bool{}
	}
	switch e := event.(type) {
	case browser.LoadStarted:
		l.waiting[e.ID] = card.Exchange{Kind: e.Kind, Start: momentAt(e.At), Request: card.Request{Method: e.Method, URL: e.URL, Header: e.Header}}
		scripted := e.Kind == card.KindFetch || e.Kind == card.KindXHR
		if scripted && slices.ContainsFunc(validators, func(name string) bool { return e.Header.Get(name) != "" }) {
			l.validated[e.URL] = true
		}
	case browser.LoadCached:
		if x, known := l.waiting[e.ID]; known {
			x.End = x.Start
			hit := cacheHit{Exchange: x, storedMS: x.Start.MS}
			if !e.At.IsZero() {
				hit.End, hit.storedMS = momentAt(e.At), momentAt(e.Stored).MS
			}
			l.hits = append(l.hits, hit)
		}
		delete(l.waiting, e.ID)
	case browser.LoadEnded:
		delete(l.waiting, e.ID)
	}
}

// asSeen adds the cache's answers to those that were recorded, and gives
// the browser's own revalidations the answer that they confirmed.
func (l *cacheLog) asSeen(recorded []card.Exchange) []card.Exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	recorded = slices.Clone(recorded)
	stored := versions{}
	for i, x := range recorded {
		if x.Request.Method != http.MethodGet || x.Response == nil {
			continue
		}
		if source, known := stored.at(x, math.Inf(1)); known && x.Response.Status == http.StatusNotModified && !l.validated[x.Request.URL] {
			x = confirmed(x, source)
		}
		recorded[i] = x
		if x.Response.Status != http.StatusNotModified && x.Ending == card.EndComplete && !forbidsStoring(x) {
			stored[cacheKey(x)] = append(stored[cacheKey(x)], x)
		}
	}
	var hits, seen []card.Exchange
	for _, hit := range l.hits {
		if source, known := stored.at(hit.Exchange, hit.storedMS); known {
			hits = append(hits, fromCache(hit.Exchange, source))
		}
	}
	slices.SortStableFunc(hits, func(a, b card.Exchange) int { return cmp.Compare(a.Start.MS, b.Start.MS) })
	for _, x := range recorded {
		for ; len(hits) > 0 && hits[0].Start.MS < x.Start.MS; hits = hits[1:] {
			seen = append(seen, hits[0])
		}
		seen = append(seen, x)
	}
	return append(seen, hits...)
}

// versions holds the answers that the cache could store, in their order.
type versions map[[2]string][]card.Exchange

func cacheKey(x card.Exchange) [2]string {
	return [2]string{x.Request.URL, x.Request.Header.Get("Range")}
}

// at finds the last answer to x's request that had been asked for by then.
func (v versions) at(x card.Exchange, ms float64) (_ card.Exchange, known bool) {
	for _, version := range slices.Backward(v[cacheKey(x)]) {
		if version.Start.MS <= ms {
			return version, true
		}
	}
	return card.Exchange{}, false
}

func forbidsStoring(x card.Exchange) bool {
	return strings.Contains(x.Response.Header.Get("Cache-Control"), "no-store")
}

// fromCache completes a hit. No server saw its cookies, and it sets none.
func fromCache(hit, source card.Exchange) card.Exchange {
	// It may have waited in the cache for a request that was still on its way to the proxy.
	if hit.Start.MS < source.Start.MS {
		hit.Start = source.Start
	}
	header := source.Request.Header.Clone()
	header.Del("Cookie")
	header.Del("Authorization")
	maps.Copy(header, hit.Request.Header)
	response := *source.Response
	response.At, response.Chunks, response.Header = hit.End, nil, response.Header.Clone()
	response.Header.Del("Set-Cookie")
	hit.Request.Header, hit.Response, hit.Ending = header, &response, card.EndComplete
	return hit
}

// confirmed turns a 304 into the stored answer, with the headers that it brought up to date.
func confirmed(x, source card.Exchange) card.Exchange {
	response := *source.Response
	response.At, response.Chunks, response.Header = x.Response.At, nil, response.Header.Clone()
	response.Header.Del("Set-Cookie")
	for name, values := range x.Response.Header {
		if !slices.Contains([]string{"Content-Length", "Content-Type", "Content-Encoding", "Content-Range"}, name) {
			response.Header[name] = values
		}
	}
	x.Request.Header = x.Request.Header.Clone()
	for _, name := range validators {
		x.Request.Header.Del(name)
	}
	x.Response = &response
	return x
}
