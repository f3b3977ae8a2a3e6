package capture

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Bounds on the source maps that are fetched for questions to come.
const (
	mapBytes = 32 << 20
	mapTime  = 10 * time.Second
)

// RecordMaps fetches the source maps of the app's scripts and style sheets, so that a question about the card can
// name source lines. Beside scripts of the app's origin, those of others are taken for third parties.
func (s *Session) RecordMaps(ctx context.Context, origin string) {
	ctx, cancel := context.WithTimeout(ctx, mapTime)
	defer cancel()
	exchanges, known, left := s.recorder.Exchanges(s.kindOf), map[string]bool{}, int64(mapBytes)
	for _, x := range exchanges {
		known[x.Request.URL] = true
	}
	isOwn := func(x card.Exchange) bool { return weburl.Origin(x.Request.URL) == origin }
	hasOwn := slices.ContainsFunc(exchanges, func(x card.Exchange) bool { return x.Kind == card.KindScript && isOwn(x) })
	for _, x := range exchanges {
		if x.Kind != card.KindScript && x.Kind != card.KindStylesheet || hasOwn && !isOwn(x) || left <= 0 {
			continue
		}
		code, _ := s.recorded([]card.Exchange{x}, x.Request.URL) // What did not load has no map.
		if address := sources.MapURL(x.Request.URL, code); address != "" && !known[address] && sameHost(x.Request.URL, address) {
			known[address] = true
			left -= s.recordMap(ctx, x, address)
		}
	}
}

// recordMap asks for a script's map as the page asked for the script, and returns its size.
func (s *Session) recordMap(ctx context.Context, script card.Exchange, address string) int64 {
	header := http.Header{"Cookie": script.Request.Header["Cookie"], "User-Agent": script.Request.Header["User-Agent"]}
	s.recorder.Fetch(ctx, address, header, card.KindSourceMap)
	for _, x := range slices.Backward(s.recorder.Exchanges(s.kindOf)) {
		if x.Request.URL == address && x.Response != nil && x.Response.Body != nil {
			return x.Response.Body.Size
		}
	}
	return 0
}
