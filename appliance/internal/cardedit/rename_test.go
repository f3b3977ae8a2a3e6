package cardedit

import (
	"slices"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestARenameChangesEveryTargetWithThatNameAndKeepsTheState(t *testing.T) {
	named := func(name string) card.Element { return card.Element{Target: &card.Target{Role: "button", Name: name}} }
	old := card.Card{Final: &card.State{}, Journey: []card.Step{
		{Action: card.Click, Element: named("A")}, {Action: card.Click, Element: named("A too")}, {Action: card.Drag, Element: named("B"), To: new(named("A"))},
	}}
	now := old
	Rename(&now, map[string]string{"A": "B", "B": "A"})
	want := []string{`- click button "A"`, `+ click button "B"`, `- drag button "B" to button "A"`, `+ drag button "A" to button "B"`}
	if got := Diff(&old, &now); !slices.Equal(got, want) || now.Final == nil {
		t.Errorf("got %q and the state %v", got, now.Final)
	}
}
