package match

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// OwnCode says that the run has the captured code and answers, so that the page mints what it did in the capture.
func (m *Matcher) OwnCode() { m.ownCode = true }

// exact returns the unused recordings of a read whose minted values are all just what they are now.
// They are that very request, so no guess at the others may beat them.
func (m *Matcher) exact(f fit) []*entry {
	// A card of the first format goes by the window, as it always has. So does a page that is opened in
	// the saved state: it may draw what its first load drew, and must still get the latest data.
	if f.group.write || f.group.message || f.loose() == 0 || m.card.Format == card.FirstFormat || m.fromState {
		return nil
	}
	fewest := f.lineup.entries
	for i, h := range f.holes {
		if holding := f.group.byOld[i][h.content]; h.pin == "" && len(holding) < len(fewest) {
			fewest = holding
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), func(e *entry) bool {
		for i, h := range f.holes {
			if h.pin == "" && e.olds[i] != h.content {
				return true
			}
		}
		at := f.lineup.search(e.index)
		return e.last != nil || at == len(f.lineup.entries) || f.lineup.entries[at] != e || !m.agrees(f, e)
	})
}

// settleExactly picks the entry of c's lineup among its exact recordings, and reports whether that was a choice to make.
func (m *Matcher) settleExactly(c *choice, at card.Moment) (bool, error) {
	if len(c.lineup.entries) < 2 || !c.tellsApart() {
		return false, nil
	}
	exact := &lineup{entries: m.exact(c.fit)}
	if len(exact.entries) == 0 {
		return false, nil
	}
	// Changed code that draws once more sends each recording's value a turn early.
	if !m.ownCode && c.lineup.unused(0, len(c.lineup.entries)) < c.lineup.search(exact.entries[0].index) {
		return false, nil
	}
	place, err := m.choose(exact, c.group, at)
	if err != nil {
		return false, err
	}
	c.entry = exact.entries[place]
	c.cursor = max(c.lineup.cursor, c.lineup.search(c.entry.index)+1)
	return true, nil
}

// tellsApart reports whether a minted value is one that not all recordings have, as today's date would be.
func (f fit) tellsApart() bool {
	for i, h := range f.holes {
		if h.pin == "" && len(f.group.byOld[i][h.content]) < len(f.group.all.entries) {
			return true
		}
	}
	return false
}
