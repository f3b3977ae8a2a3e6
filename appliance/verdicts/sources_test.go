package verdicts

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestAFixNeedsASourceThatDiffers(t *testing.T) {
	mapped := func(file, text string) evidence.Source {
		return evidence.Source{File: file, SHA256: text, Mapped: true}
	}
	config := func(text string) evidence.Source {
		return evidence.Source{File: "config.js", SHA256: text, Config: true}
	}
	built := []evidence.Source{mapped("web/src/Cart.jsx", "cart"), {File: "assets/index-B1x9Qk2p.css", SHA256: "css"}, config("prod")}
	client := evidence.Source{File: "@vite/client", SHA256: "client", Dependency: true}
	for _, c := range []struct {
		name, base string
		app        []evidence.Source
		changed    string
		says       string
	}{
		{"an unchanged dev server", "", []evidence.Source{client, mapped("src/Cart.jsx", "cart"), mapped("src/index.js", "barrel"), config("prod")}, "", "no source file differs"},
		{"a fixed dev server", "", []evidence.Source{client, mapped("src/Cart.jsx", "fixed"), config("dev")}, "src/Cart.jsx config.js", ""},
		{"other settings", "", []evidence.Source{built[0], built[1], config("dev")}, "config.js", "only settings differ"},
		{"other settings than a base", "main", []evidence.Source{built[0], built[1], config("dev")}, "config.js", ""},
		{"a build with other styles", "", []evidence.Source{built[0], {File: "assets/index-Zz00aa11.css", SHA256: "fixed"}, built[2]}, "assets/index-Zz00aa11.css", ""},
		{"a build with no map", "", []evidence.Source{{File: "a.js", SHA256: "a", Bundle: true}, built[1], built[2]}, "a.js web/src/Cart.jsx", ""},
	} {
		before, after := evidence.Run{Sources: built, Options: evidence.Options{App: c.base}}, evidence.Run{Sources: c.app}
		changed, cause := strings.Join(differenceOf(before, after).files(), " "), unchangedSources(before, after)
		if changed != c.changed || (cause == "") != (c.says == "") || !strings.Contains(cause, c.says) {
			t.Errorf("%s: %q differ, and the cause is %q", c.name, changed, cause)
		}
	}
}
