package importer

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
)

// fillFromCache stands in for the recording browser's cache, which a replay
// has not: a 304 becomes the 200 that the page saw, and an answer without its
// body takes that of the same resource elsewhere in the HAR.
func (a *archive) fillFromCache() {
	whole := map[string][]int{}
	for i, e := range a.entries {
		if e.Request.Method == http.MethodGet && e.hasBody() && isCacheable(e.Response.Status) {
			whole[e.Request.URL] = append(whole[e.Request.URL], i)
		}
	}
	for i, e := range a.entries {
		r := e.Response
		if r == nil || e.exact || e.Request.Method != http.MethodGet || !isCacheable(r.Status) {
			continue
		}
		if r.BodyMissing {
			if source := a.sameResource(i, whole[e.Request.URL]); source != nil {
				borrow(r, source)
			}
		}
		r.Status = http.StatusOK
		e.Request.Header.Del("If-None-Match")
		e.Request.Header.Del("If-Modified-Since")
	}
}

func isCacheable(status int) bool { return status == http.StatusOK || status == http.StatusNotModified }

// sameResource prefers the latest earlier answer, then the first later one.
func (a *archive) sameResource(index int, candidates []int) *card.Response {
	e := a.entries[index]
	tag := e.Response.Header.Get("Etag")
	if tag == "" && e.Response.Status == http.StatusNotModified {
		tag = e.Request.Header.Get("If-None-Match")
	}
	// Data changes between requests, so only the server's word shows that it had not.
	mayDiffer := e.Response.Status == http.StatusOK && slices.Contains([]card.Kind{card.KindFetch, card.KindXHR, card.KindEventSource, card.KindDocument}, e.Kind)
	split, _ := slices.BinarySearch(candidates, index)
	earlier := slices.Clone(candidates[:split])
	slices.Reverse(earlier)
	for _, i := range append(earlier, candidates[split:]...) {
		r := a.entries[i].Response
		if other := r.Header.Get("Etag"); tag != "" && other == tag || !mayDiffer && (tag == "" || other == "") {
			return r
		}
	}
	return nil
}

func borrow(r, source *card.Response) {
	r.Body, r.BodyMissing = source.Body, false
	for name, values := range source.Header {
		if name == "Content-Type" || name != "Set-Cookie" && r.Header[name] == nil {
			r.Header[name] = slices.Clone(values)
		}
	}
	if r.Header.Get("Content-Length") != "" {
		r.Header.Set("Content-Length", strconv.FormatInt(r.Body.Size, 10))
	}
}
