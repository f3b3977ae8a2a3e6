package capture

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

// cacheLog follows the browser's HTTP cache. A capture has it on, as its user does, and a
// replay has it off. So the card holds each answer as the page got it, wherever it came from.
type cacheLog struct {
	mu sync.Mutex
	// waiting holds the loads that have no answer yet, by id.
	waiting map[string]card.Exchange
	hits    []card.Exchange
	// validated holds the URLs for which the page itself sent a validator, and so saw the 304.
	validated map[string]bool
}

var validators = []string{"If-None-Match", "If-Modified-Since"}

func (l *cacheLog) handle(event browser.Event, now card.Moment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == nil {
		l.waiting, l.validated = map[string]card.Exchange{}, map[string]bool{}
	}
	switch e := event.(type) {
	case browser.LoadStarted:
		l.waiting[e.ID] = card.Exchange{Kind: e.Kind, Start: now, Request: card.Request{Method: e.Method, URL: e.URL, Header: e.Header}}
		scripted := e.Kind == card.KindFetch || e.Kind == card.KindXHR
		if scripted && slices.ContainsFunc(validators, func(name string) bool { return e.Header.Get(name) != "" }) {
			l.validated[e.URL] = true
		}
	case browser.LoadCached:
		if hit, known := l.waiting[e.ID]; known {
			hit.End = now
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
	hits := slices.SortedStableFunc(slices.Values(l.hits), func(a, b card.Exchange) int { return cmp.Compare(a.End.MS, b.End.MS) })
	stored := map[[2]string]card.Exchange{}
	keyOf := func(x card.Exchange) [2]string { return [2]string{x.Request.URL, x.Request.Header.Get("Range")} }
	var seen []card.Exchange
	addHitsUntil := func(ms float64) {
		for ; len(hits) > 0 && hits[0].End.MS <= ms; hits = hits[1:] {
			if source, known := stored[keyOf(hits[0])]; known {
				seen = append(seen, fromCache(hits[0], source))
			}
		}
	}
	for _, x := range recorded {
		addHitsUntil(x.Start.MS)
		if x.Request.Method == http.MethodGet && x.Response != nil {
			if source, known := stored[keyOf(x)]; known && x.Response.Status == http.StatusNotModified && !l.validated[x.Request.URL] {
				x = confirmed(x, source)
			}
			if x.Response.Status != http.StatusNotModified && x.Ending == card.EndComplete && !forbidsStoring(x) {
				stored[keyOf(x)] = x
			}
		}
		seen = append(seen, x)
	}
	addHitsUntil(math.Inf(1))
	return seen
}

func forbidsStoring(x card.Exchange) bool {
	return strings.Contains(x.Response.Header.Get("Cache-Control"), "no-store")
}

// fromCache completes a hit. No server saw its cookies, and it sets none.
func fromCache(hit, source card.Exchange) card.Exchange {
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
