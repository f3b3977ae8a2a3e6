package impact

import (
	"fmt"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func covered(app string, executed ...string) evidence.Run {
	return evidence.Run{Status: evidence.Passed, Options: evidence.Options{Coverage: true, App: app}, Executed: executed}
}

func TestDecide(t *testing.T) {
	cart, stopped, bundled := covered("", "src/Cart.jsx"), covered("", "src/Menu.jsx"), covered("")
	cart.Code = []evidence.Code{{URL: "http://app/cart.css?v=1", Kind: card.KindStylesheet}}
	stopped.Status, bundled.Unmapped = evidence.Stopped, []string{"assets/index.js"}
	cards := []Knowledge{
		Learn([]evidence.Run{cart}),
		Learn([]evidence.Run{bundled, covered("dist", "src/Menu.jsx"), covered("dist", "src/Old.jsx")}),
		Learn([]evidence.Run{stopped}),
		Learn([]evidence.Run{bundled}),
	}
	for file, want := range map[string]string{
		"src/Cart.jsx":        "[true false true true]",
		`..\web\src\Menu.jsx`: "[false true true true]",
		"src/MyCart.jsx":      "[false false true true]",
		"src/Old.jsx":         "[false false true true]",
		"public/cart.css":     "[true false true false]",
		"README.md":           "[false false true false]",
		"package.json":        "[true true true true]",
		"vite.config.js":      "[true true true true]",
	} {
		var got []bool
		for _, decision := range Decide(cards, []string{file}) {
			got = append(got, decision.Affected)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s affects %v, want %s", file, got, want)
		}
	}
}
