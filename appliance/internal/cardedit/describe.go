package cardedit

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Describe words how a revision differs from its parent. It is empty when they are the same.
func Describe(old, now *card.Card) string {
	var changes []string
	note := func(count int, format string) {
		if count > 0 {
			changes = append(changes, fmt.Sprintf(format, count))
		}
	}
	kept, changed := 0, 0
	for i, j := range align(old.Journey, now.Journey) {
		if j >= 0 {
			kept++
			if !reflect.DeepEqual(old.Journey[i], now.Journey[j]) {
				changed++
			}
		}
	}
	note(len(now.Journey)-kept, "steps added: %d")
	note(changed, "steps changed: %d")
	note(len(old.Journey)-kept, "steps removed: %d")
	note(len(now.Exchanges)-len(old.Exchanges), "exchanges added: %d")
	if len(changes) == 0 && !maps.Equal(old.Files, now.Files) {
		changes = append(changes, "files changed")
	}
	if len(now.Exchanges) == len(old.Exchanges) && !slices.Equal(old.Remaps, now.Remaps) {
		changes = append(changes, "remaps changed")
	}
	if !reflect.DeepEqual(old.Allow, now.Allow) {
		changes = append(changes, "more is allowed")
	}
	if old.Name != now.Name {
		changes = append(changes, "renamed")
	}
	if old.Bug != now.Bug {
		changes = append(changes, "description changed")
	}
	return strings.Join(changes, ", ")
}
