package steps

import (
	"maps"
	"slices"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestEveryActionHasAPerformer(t *testing.T) {
	if got, want := slices.Sorted(maps.Keys(performers)), slices.Sorted(slices.Values(card.Actions())); !slices.Equal(got, want) {
		t.Errorf("there are performers for %q, and the actions are %q", got, want)
	}
}
