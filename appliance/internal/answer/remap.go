package answer

import (
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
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
