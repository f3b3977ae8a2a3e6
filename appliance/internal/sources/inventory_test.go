package sources

import (
	"strings"
	"testing"
)

func TestADevServersRewritingIsNoChange(t *testing.T) {
	const written = "import { useState } from 'react';\nimport { sum } from './totals';\nexport const load = () => import('./Cart.jsx');\nshow('a b', sum);\n"
	served := `import.meta.env = {"DEV": true};import __vite__cjsImport0_react from "/node_modules/.vite/deps/react.js?v=1"; const useState = __vite__cjsImport0_react["useState"];
import { sum } from "/src/totals/index.js?t=17";
export const load = () => import("/src/Cart.jsx");
show('a b', sum);`
	if fingerprint(written) != fingerprint(served) {
		t.Error("the dev server's module counts as changed")
	}
	for old, now := range map[string]string{"./totals": "./sums", "{ sum }": "{ add as sum }", "'a b'": "'ab'"} {
		if fingerprint(strings.Replace(written, old, now, 1)) == fingerprint(written) {
			t.Errorf("%s in place of %s counts as no change", now, old)
		}
	}
}

func TestAPageIsItsMarkupAndItsSettings(t *testing.T) {
	built := pageSources("/", `<head><script>window.ENV = {beta: true}</script><script src="/assets/a-1.js"></script><link rel=stylesheet href=a.css></head><p>Hi</p>`)
	dev := pageSources("/", "<head>\n<script type=module src=/@vite/client></script>\n<script>window.ENV = {beta: false}</script></head><p>Hi</p><script src=/src/a.js></script>")
	if built[0] != dev[0] || built[1] == dev[1] || !dev[1].Config {
		t.Errorf("only the settings differ: %+v and %+v", built, dev)
	}
	if other := pageSources("/", `<head></head><p hidden>Hi</p>`); other[0] == built[0] {
		t.Error("an attribute counts as no change")
	}
}

func TestAFileOfSettingsHasNoLogic(t *testing.T) {
	for file, want := range map[[2]string]bool{
		{"config.js", "const API = '/v2'"}:                    true,
		{"flags.js", "window.FLAGS = { beta: true };"}:        true,
		{"src/settings.js", "export const open = () => {}"}:   false,
		{"src/prices.js", "export const PRICES = { tea: 3 }"}: false,
	} {
		if got := isConfig(file[0], file[1]); got != want {
			t.Errorf("%s: got %v", file[0], got)
		}
	}
}
