package cardstore

import (
	"bytes"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestACardIsFromElsewhereUnlessItWasMadeHere(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	receive := func(name, lineage string) Summary {
		return first(s.ReceiveCard(t.Context(), bytes.NewReader(cardFile(name, lineage, ""))))
	}
	putCard(t, s, "a", "own", "")
	receive("a", "own")
	putCard(t, s, "a", "joined", "")
	receive("b", "joined")
	parent := receive("a", "revised")
	putCard(t, s, "b", "revised", parent.ID)
	must(0, s.DeleteCard(t.Context(), parent.ID))
	for lineage, want := range map[string]bool{"own": false, "unsaved": false, "joined": true, "revised": true} {
		if got := must(s.FromElsewhere(t.Context(), &card.Card{Lineage: lineage})); got != want {
			t.Errorf("%s: %v", lineage, got)
		}
	}
	if !must(s.FromElsewhere(t.Context(), &card.Card{Lineage: "own", Source: card.SourceImport})) {
		t.Error("an import counts as captured here")
	}
}
