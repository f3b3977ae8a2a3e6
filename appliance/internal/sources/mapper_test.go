package sources

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	site = "https://shop.test"
	// bundle has a dependency's code in columns 0 to 11, then line 3 of the cart.
	bundle    = "lib('😀');  total();\nlater();"
	bundleMap = `{"version":3,"sources":["../../node_modules/lib/i.js","../../src/Cart.jsx","../../src/Late.jsx"],
		"sourcesContent":[null,"one\r\ntwo\r\nthree\r\nfour\r\nfive\r\nsix",null],"mappings":"AAAA,YCEE;ACFF"}`
)

func mapperOf(files map[string]string) (*Mapper, *int) {
	fetches := 0
	return NewMapper(func(_ context.Context, url string) ([]byte, error) {
		fetches++
		if text, ok := files[url[len(site):]]; ok {
			return []byte(text), nil
		}
		return nil, errors.New("not found")
	}), &fetches
}

func resolved(m *Mapper, stack ...card.StackFrame) card.ConsoleEntry {
	entries := []card.ConsoleEntry{{Stack: stack}}
	m.Resolve(context.Background(), entries)
	return entries[0]
}

func at(path string, line, column int) card.StackFrame {
	return card.StackFrame{URL: site + path, Line: line, Column: column}
}

func TestSourceIsTheAppsFirstFrameWithItsLines(t *testing.T) {
	m, fetches := mapperOf(map[string]string{"/assets/a.js": bundle + "\n//# sourceMappingURL=a.js.map\n", "/assets/a.js.map": ")]}'\n" + bundleMap})
	entry := resolved(m, at("/assets/a.js", 1, 1), at("/assets/a.js", 1, 14))
	want := []card.StackFrame{{URL: "node_modules/lib/i.js", Line: 1, Column: 1}, {URL: "src/Cart.jsx", Line: 3, Column: 3}}
	if entry.Source != "src/Cart.jsx:3" || !slices.Equal(entry.Stack, want) || *fetches != 2 {
		t.Fatalf("%+v after %d fetches", entry, *fetches)
	}
	if entry.Excerpt != "  1 | one\n  2 | two\n> 3 | three\n  4 | four\n  5 | five" {
		t.Fatal(entry.Excerpt)
	}
	again := []card.ConsoleEntry{entry}
	if m.Resolve(t.Context(), again); again[0].Excerpt != entry.Excerpt {
		t.Fatalf("a second pass changed it: %+v", again[0])
	}
	if got := resolved(m, at("/assets/a.js", 1, 1)).Source; got != "node_modules/lib/i.js:1" {
		t.Fatal(got)
	}
}

func TestAScriptWithoutAMapIsItsOwnSource(t *testing.T) {
	m, _ := mapperOf(map[string]string{"/plain.js": "one\ntwo", "/min.js": "one\n" + strings.Repeat("x;", 600), "/": "<script>\ntwo"})
	for path, want := range map[string]string{"/plain.js": "  1 | one\n> 2 | two", "/min.js": "", "/": ""} {
		if got := resolved(m, at(path, 2, 1)).Excerpt; got != want {
			t.Errorf("%s gave %q", path, got)
		}
	}
}

func TestInlineIndexAndBrokenMaps(t *testing.T) {
	inline := func(text string) string {
		return "x\n//# sourceMappingURL=data:application/json;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(text))
	}
	m, _ := mapperOf(map[string]string{
		"/src/Cart.jsx?t=1": inline(`{"version":3,"sources":["Cart.jsx"],"mappings":"AAWA"}`),
		"/index.js":         inline(`{"version":3,"sections":[{"offset":{"line":4,"column":100},"map":` + bundleMap + `}]}`),
		"/wild.js":          inline(`{"version":3,"sources":[],"mappings":"AKAA"}`),
		"/cut.js":           inline(`{"version":3,"sour`),
	})
	for want, frame := range map[string]card.StackFrame{
		"src/Cart.jsx:12": at("/src/Cart.jsx?t=1", 1, 1),
		"src/Cart.jsx:3":  at("/index.js", 5, 114),
		"src/Late.jsx:1":  at("/index.js", 6, 1),
		"index.js:5":      at("/index.js", 5, 3),
		"wild.js:1":       at("/wild.js", 1, 1),
		"cut.js:1":        at("/cut.js", 1, 1),
		"js/plain.js:7":   at("/js/plain.js?v=2", 7, 1),
		"/:9":             at("/", 9, 1),
	} {
		if got := resolved(m, frame).Source; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBundlersPathsAreCleaned(t *testing.T) {
	for _, c := range [][2]string{
		{"", "webpack://shop/./src/Cart.jsx"}, {"", "webpack:///./src/Cart.jsx?1a2b"}, {"", "webpack://@acme/shop/./src/Cart.jsx"},
		{"webpack:///", "src/Cart.jsx"}, {"", "webpack-internal:///(app-pages-browser)/./src/Cart.jsx"},
		{"", "turbopack:///[project]/src/Cart.jsx"}, {"", `..\..\src\Cart.jsx`}, {"/src", "Cart.jsx"},
	} {
		if got := sourcePath(site+"/assets/a.js.map", c[0], c[1]); got != "src/Cart.jsx" {
			t.Errorf("%q gave %s", c, got)
		}
	}
}

func TestMapURL(t *testing.T) {
	for script, want := range map[string]string{
		"//# sourceMappingURL=old.map\nx\n//# sourceMappingURL=../m/a.map\r\n": site + "/m/a.map",
		"/*# sourceMappingURL=a.map */":                                        site + "/js/a.map",
		`s = "//# sourceMappingURL=" + url;`:                                   "",
		"//# sourceMappingURL=data:application/json,{}":                        "",
		"//# sourceMappingURL=file:///a.map":                                   "",
	} {
		if got := MapURL(site+"/js/a.js", []byte(script)); got != want {
			t.Errorf("%q gave %q", script, got)
		}
	}
}

func TestExecutedCountsInUTF16(t *testing.T) {
	m, _ := mapperOf(map[string]string{"/assets/a.js": bundle + "\n//# sourceMappingURL=a.js.map", "/assets/a.js.map": bundleMap})
	for want, ran := range map[string][]Range{
		"[node_modules/lib/i.js]":              {{0, 12}},
		"[src/Cart.jsx]":                       {{12, 20}},
		"[node_modules/lib/i.js src/Late.jsx]": {{21, 29}, {0, 3}},
		"[]":                                   {{5, 5}},
	} {
		if got := fmt.Sprint(m.Executed(t.Context(), site+"/assets/a.js", ran)); got != want {
			t.Errorf("%v gave %s", ran, got)
		}
	}
	if got := fmt.Sprint(m.Executed(t.Context(), site+"/plain.js", []Range{{0, 1}})); got != "[plain.js]" {
		t.Error(got)
	}
}
