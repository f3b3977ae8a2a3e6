// Package recapture adds to a card what changed code asks for, and keeps the data that shows its bug.
package recapture

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Capture is a card's journey, captured again.
type Capture struct {
	Card   *card.Card
	Blobs  card.BlobStore
	Ledger *match.Ledger
	// NewJourney is set when a scenario took the place of the card's steps.
	NewJourney bool
	// Options and App name the code that ran, and the project's rules.
	Options evidence.Options
	App     http.RoundTripper
	// Backend tells what the server answers today.
	Backend Backend
	// Replay plays a card on its captured code.
	Replay func(context.Context, *card.Card) (evidence.Run, error)
}

// Update returns a revision of parent, with the exchanges
// of a new capture that the parent cannot answer. What it can answer stays as recorded,
// so that the bug's own data is never replaced.
func Update(ctx context.Context, parent *cardstore.OpenedCard, again Capture) (*card.Card, error) {
	fresh := again.Card
	c, err := parent.Copy()
	if err != nil {
		return nil, err
	}
	for _, r := range fresh.Redactions {
		if !slices.ContainsFunc(c.Redactions, func(old card.Redaction) bool { return old.StandIn == r.StandIn }) {
			c.Redactions = append(c.Redactions, r)
		}
	}
	cardedit.AddAllow(c, fresh.Allow)
	if again.NewJourney || len(fresh.Journey) != len(c.Journey) {
		c.Files = maps.Clone(fresh.Files)
		cardedit.SetJourney(c, fresh.Journey)
	}
	code, err := answer.New(answer.Config{Card: c, Bodies: again.Blobs, Run: again.Options, App: again.App})
	if err != nil {
		return nil, err
	}
	lacking, asked, err := lackingExchanges(c, again, code.IsCode)
	if err != nil {
		return nil, err
	}
	if err := keepData(ctx, parent.Card, again, lacking, asked); err != nil {
		return nil, err
	}
	insertExchanges(c, lacking)
	c.Parent, c.Change = parent.Summary.ID, cmp.Or(cardedit.Describe(parent.Card, c), "nothing was lacking")
	return c, nil
}

// lackingExchanges plays the new capture's requests to c's matcher. It returns those that
// miss, on c's clock, by how many of c's exchanges come before them, and which of c's were asked for.
func lackingExchanges(c *card.Card, again Capture, isCode func(answer.Request) bool) (lacking map[int][]card.Exchange, asked map[int]bool, err error) {
	rules, err := match.ParseRules(again.Options.Match)
	if err != nil {
		return nil, nil, err
	}
	fresh, blobs := again.Card, again.Blobs
	page, server := match.New(c, blobs, again.Ledger, false), match.ForServer(c, blobs, again.Ledger, false)
	page.Follow(rules)
	server.Follow(rules)
	lacking, asked = map[int][]card.Exchange{}, map[int]bool{}
	var place int
	var shift float64
	for _, e := range fresh.Exchanges {
		matcher := page
		switch {
		case e.Kind == card.KindServer && c.Server != nil:
			matcher = server
		// Today's calls are not those behind a card's pages.
		case e.Kind == card.KindServer, isRendered(c, fresh, e):
			continue
		}
		body, err := card.ReadBlob(blobs, e.Request.Body)
		if err != nil {
			return nil, nil, err
		}
		request := answer.Request{Method: e.Request.Method, URL: e.Request.URL, Header: http.Header{}, Body: body, Kind: e.Kind, At: e.Start}
		maps.Copy(request.Header, e.Request.Header)
		result, err := matcher.Match(match.Request(request))
		switch {
		case err != nil:
			return nil, nil, err
		case result.Miss == nil:
			result.Delivered()
			asked[result.Picks[0].Exchange] = true
			if index := result.Picks[0].Exchange; index >= place {
				place, shift = index+1, c.Exchanges[index].Start.MS-e.Start.MS
			}
		case !isCode(request) && !isRemapped(c, e.Request) && !matcher.Ignores(e.Request.URL):
			cardedit.EachMoment(&e, func(m *card.Moment) { m.MS = max(m.MS+shift, 0) })
			lacking[place] = append(lacking[place], e)
		}
	}
	return lacking, asked, nil
}

// isRendered reports whether the app's sealed server answers an exchange in both captures, so that it is code.
func isRendered(c, fresh *card.Card, x card.Exchange) bool {
	return c.Server != nil && fresh.Server != nil && x.Kind != card.KindWebSocket && weburl.Origin(x.Request.URL) == c.Origin
}

func isRemapped(c *card.Card, request card.Request) bool {
	return slices.ContainsFunc(c.Remaps, func(remap card.Remap) bool {
		pattern, err := match.ParsePattern(remap.Pattern)
		return err == nil && pattern.Fits(request.Method, request.URL)
	})
}

// insertExchanges keeps the card's remaps on the exchanges that they named.
func insertExchanges(c *card.Card, byPlace map[int][]card.Exchange) {
	merged := byPlace[0]
	moved := make([]int, len(c.Exchanges))
	for i, e := range c.Exchanges {
		moved[i] = len(merged)
		merged = append(append(merged, e), byPlace[i+1]...)
	}
	for i, remap := range c.Remaps {
		c.Remaps[i].Exchange = moved[remap.Exchange]
	}
	c.Exchanges = lists.OrEmpty(merged)
}
