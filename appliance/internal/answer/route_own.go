package answer

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// LeadsToOwnServer reports whether a route goes to a server that takes the place of the card's own:
// one to which some route sends a page of the app. That server is code under test, with data of its own.
func LeadsToOwnServer(c *card.Card, routes []evidence.Route, route evidence.Route) bool {
	return route.To != evidence.Block && slices.ContainsFunc(routes, func(other evidence.Route) bool {
		pattern, err := match.ParsePattern(other.Pattern)
		return err == nil && weburl.Origin(other.To) == weburl.Origin(route.To) && slices.ContainsFunc(c.Exchanges, func(x card.Exchange) bool {
			return x.Kind == card.KindDocument && weburl.Origin(x.Request.URL) == originOf(c) && pattern.Fits(x.Request.Method, x.Request.URL)
		})
	})
}

// fromOwnServer sends all that the page did, cookies and Authorization too, so that the journey can sign in there.
func (s *Source) fromOwnServer(ctx context.Context, rt *route, r Request) (*draft, error) {
	d, err := s.forward(ctx, s.client, rt.to.String(), rt.target(r.URL), r, r.Header.Clone())
	if err != nil {
		return nil, fmt.Errorf("route %q: %s did not answer %s %s: %w; start that server or remove the route", rt.pattern, weburl.OriginOf(rt.to), r.Method, r.URL, err)
	}
	d.From = evidence.FromRoute
	if r.Kind != card.KindDocument && !isAlwaysData(r.Kind) {
		return d, nil
	}
	s.noteUnsealed(r)
	return d, s.compareWithCapture(r, d)
}
