package cardedit

import (
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Cut returns a copy of a card with the steps at these indexes, and without the exchanges at those.
func Cut(opened *cardstore.OpenedCard, steps, without []int) (*card.Card, error) {
	c, err := opened.Copy()
	if err != nil {
		return nil, err
	}
	journey, partner := []card.Step{}, slices.Repeat([]int{-1}, len(c.Journey))
	for now, old := range steps {
		journey, partner[old] = append(journey, c.Journey[old]), now
	}
	moveJourney(c, journey, partner)

	exchanges, moved := []card.Exchange{}, map[int]int{}
	for _, old := range ExchangesLeft(c.Exchanges, without) {
		moved[old], exchanges = len(exchanges), append(exchanges, c.Exchanges[old])
	}
	c.Exchanges = exchanges
	c.Remaps = slices.DeleteFunc(c.Remaps, func(r card.Remap) bool { _, stays := moved[r.Exchange]; return !stays })
	for i, remap := range c.Remaps {
		c.Remaps[i].Exchange = moved[remap.Exchange]
	}
	return c, nil
}

// IsAttendant reports whether an exchange only serves another, and stays or goes with it.
func IsAttendant(x card.Exchange) bool {
	return x.Kind == card.KindPreflight || x.Kind == card.KindSourceMap
}

// ExchangesLeft lists the indexes that stay when some exchanges go with their attendants.
func ExchangesLeft(exchanges []card.Exchange, without []int) []int {
	goes := make([]bool, len(exchanges))
	for _, i := range without {
		goes[i] = true
	}
	// served is false for a URL that has lost all of its exchanges.
	served := map[string]bool{}
	for i, x := range exchanges {
		if !IsAttendant(x) {
			served[x.Request.URL] = served[x.Request.URL] || !goes[i]
		}
	}
	var left []int
	for i, x := range exchanges {
		master := x.Request.URL
		if x.Kind == card.KindSourceMap {
			master = strings.TrimSuffix(master, ".map")
		}
		if stays, known := served[master]; !goes[i] && (stays || !known) {
			left = append(left, i)
		}
	}
	return left
}
