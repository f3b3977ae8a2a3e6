package answer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

type remap struct {
	pattern  match.Pattern
	exchange int
}

// newRemaps puts the run's remaps before the card's.
func newRemaps(c Config) ([]remap, error) {
	var remaps []remap
	for _, r := range slices.Concat(c.Run.Remaps, c.Card.Remaps) {
		pattern, err := match.ParsePattern(r.Pattern)
		if err != nil {
			return nil, fmt.Errorf("remap: %w", err)
		}
		if r, err = ResolveRemap(c.Card, r); err != nil {
			return nil, err
		}
		if err := checkExchange(r.Exchange, len(c.Card.Exchanges)); err != nil {
			return nil, fmt.Errorf("remap %q: %w", r.Pattern, err)
		}
		remaps = append(remaps, remap{pattern, r.Exchange})
	}
	return remaps, nil
}

func checkExchange(index, count int) error {
	if index < 0 || index >= count {
		return fmt.Errorf("the card has no exchange %d: it has %d, counted from 0, which `reprobox inspect` lists", index, count)
	}
	return nil
}

func (s *Source) remapFor(method, url string) (exchange int, ok bool) {
	for _, r := range s.remaps {
		if r.pattern.Fits(method, url) {
			return r.exchange, true
		}
	}
	return 0, false
}

// ErrNoExchange is the error of a remap whose To fits nothing in the card.
var ErrNoExchange = errors.New("it fits no exchange of the card; `reprobox inspect CARD --exchanges` lists them")

// ResolveRemap puts the number of an exchange in place of the pattern that names it.
// A pattern may fit several only if they have the same answer.
func ResolveRemap(c *card.Card, r card.Remap) (card.Remap, error) {
	if r.To == "" {
		return r, nil
	}
	to, err := match.ParsePattern(r.To)
	if err != nil {
		return r, fmt.Errorf("remap %q: %w", r.Pattern, err)
	}
	found := -1
	for i, x := range c.Exchanges {
		switch {
		case x.Kind == card.KindPreflight || !to.Fits(x.Request.Method, x.Request.URL):
		case found < 0:
			found = i
		case !match.SameAnswer(&c.Exchanges[found], &x):
			return r, fmt.Errorf("remap %q: %q fits the exchanges %d and %d, whose answers differ; narrow it, name one by its number, or use match.rewrite_paths", r.Pattern, r.To, found, i)
		}
	}
	if found < 0 {
		return r, fmt.Errorf("remap %q to %q: %w", r.Pattern, r.To, ErrNoExchange)
	}
	return card.Remap{Pattern: r.Pattern, Exchange: found}, nil
}
