package sources

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFunctionThatNeverRanIsCutOutOfItsParent(t *testing.T) {
	f := func(start, end int, ran bool) Function { return Function{Range{start, end}, ran} }
	for want, functions := range map[string][]Function{
		"[{0 10} {20 30} {40 50}]":  {f(0, 50, true), f(10, 20, false), f(30, 40, false)},
		"[{0 10} {12 14} {20 50}]":  {f(0, 50, true), f(10, 20, false), f(12, 14, true)},
		"[{0 10} {10 20} {20 50}]":  {f(0, 50, true), f(10, 20, true), f(0, 50, true), f(10, 20, false)},
		"[{10 12} {14 20} {30 40}]": {f(30, 40, true), f(10, 20, true), f(12, 14, false)},
		"[]":                        {f(0, 50, false)},
	} {
		if got := fmt.Sprint(Ran(functions)); got != want {
			t.Errorf("%v gave %s, want %s", functions, got, want)
		}
	}
}

func TestABundleWithoutAMapIsToldFromASourceFile(t *testing.T) {
	m, _ := mapperOf(map[string]string{
		"/cart.js": "export const total = 1;\n", "/app.js": strings.Repeat("a();", 200), "/main.js": "(() => {\n  // src/cart.ts\n})();\n",
		"/assets/index-Bx1.js": "a();", "/mapped.js": strings.Repeat("a();", 200) + "\n//# sourceMappingURL=m.map", "/m.map": bundleMap,
	})
	for path, want := range map[string]bool{"/cart.js": false, "/app.js": true, "/main.js": true, "/assets/index-Bx1.js": true, "/mapped.js": false} {
		if _, got := m.UnmappedBundle(t.Context(), site+path); got != want {
			t.Errorf("%s: %v", path, got)
		}
	}
}
