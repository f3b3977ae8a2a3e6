package impact

import (
	"fmt"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// covered is a run of a bundle whose functions in these files ran.
func covered(app string, executed ...string) evidence.Run {
	run := evidence.Run{Status: evidence.Passed, Options: evidence.Options{Coverage: true, App: app}, Executed: executed}
	for _, file := range []string{"src/Cart.jsx", "src/Menu.jsx", "src/Old.jsx", "src/rates.js"} {
		run.Sources = append(run.Sources, evidence.Source{File: file, Mapped: true, TopLevel: "old", OnlyFunctions: file != "src/rates.js"})
	}
	return run
}

func TestDecide(t *testing.T) {
	cart, stopped, bundled, plain := covered("", "src/Cart.jsx"), covered("", "src/Menu.jsx"), covered(""), covered("", "app.js")
	cart.Code = []evidence.Code{{URL: "http://app/cart.css?v=1", Kind: card.KindStylesheet}}
	stopped.Status, bundled.Unmapped, plain.Sources = evidence.Stopped, []string{"assets/index.js"}, []evidence.Source{{File: "app.js"}}
	cards := []Knowledge{
		Learn([]evidence.Run{cart}),
		Learn([]evidence.Run{bundled, covered("dist", "src/Menu.jsx"), covered("dist", "src/Old.jsx")}),
		Learn([]evidence.Run{stopped}),
		Learn([]evidence.Run{bundled}),
		Learn([]evidence.Run{plain}),
	}
	for change, want := range map[Change]string{
		{File: "src/Cart.jsx"}:                  "[true false true true false]",
		{File: `..\web\src\Menu.jsx`}:           "[false true true true false]",
		{File: "src/Old.jsx", TopLevel: "old"}:  "[false false true true false]",
		{File: "src/Old.jsx", TopLevel: "new"}:  "[true true true true false]",
		{File: "src/rates.js"}:                  "[true true true true false]",
		{File: "src/rates.js", TopLevel: "old"}: "[false false true true false]",
		{File: "src/inlined.js"}:                "[true true true true false]",
		{File: "public/cart.css"}:               "[true false true false false]",
		{File: "README.md"}:                     "[false false true false false]",
		{File: "content/post.md"}:               "[true true true true true]",
		{File: "package.json"}:                  "[true true true true true]",
		{File: "vite.config.js"}:                "[true true true true true]",
	} {
		var got []bool
		for _, decision := range Decide(cards, []Change{change}) {
			got = append(got, decision.Affected)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%v affects %v, want %s", change, got, want)
		}
	}
}
