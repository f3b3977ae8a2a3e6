package cardedit

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Rename gives new names to the targets that have old ones. All are changed at once, so two may swap.
func Rename(c *card.Card, names map[string]string) {
	renamed := func(e card.Element) card.Element {
		if e.Target != nil && e.Target.Name != "" && names[e.Target.Name] != "" {
			target := *e.Target
			target.Name, e.Target = names[target.Name], &target
		}
		return e
	}
	journey, partner := slices.Clone(c.Journey), make([]int, len(c.Journey))
	for i, step := range journey {
		if partner[i], journey[i].Element = i, renamed(step.Element); step.To != nil {
			journey[i].To = new(renamed(*step.To))
		}
	}
	// The steps do what they did, so they lead to the same state.
	final := c.Final
	moveJourney(c, journey, partner)
	c.Final = final
}
