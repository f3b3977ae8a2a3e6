package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// visit runs a script of testdata, in which a person uses the pages in a real browser.
func visit(t *testing.T, script string, given map[string]string) {
	t.Helper()
	given["modules"] = nodeModules(t, "testdata/pages")
	given["chromium"], given["patience"] = chromium(t), fmt.Sprint(patience.Milliseconds())
	encoded, err := json.Marshal(given)
	must(t, err)
	node := exec.CommandContext(t.Context(), "node", filepath.Join("testdata", script))
	node.Env = append(os.Environ(), "GIVEN="+string(encoded))
	if r := finish(t, node); r.code != 0 {
		t.Fatalf("%s: %v", script, r)
	}
}

// markup would leave an element with the class "planted" wherever it was not kept as text.
const markup = `'"></title></pre></textarea><img class=planted src=x onerror=alert(1)><script class=planted>alert(1)</script>`

// markupCard has markup in its name, account, steps, URLs, console and bodies. Its page crashes on an empty list.
func (u *user) markupCard() string {
	text, err := json.Marshal(markup)
	must(u.t, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/items" {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `[{"name": "%s"}]`, strings.ReplaceAll(markup, `"`, `\"`))
			return
		}
		fmt.Fprintf(w, `<!doctype html><style>body { margin: 0 } button { width: 160px; height: 80px }</style><button>Load</button><p></p><script>
			const text = %s; document.title = text;
			document.querySelector('button').onclick = async () => {
				const items = await (await fetch('/items?q=' + text)).json();
				document.querySelector('p').textContent = items[0].name; console.error(text); throw new Error(text);
			};</script>`, text)
	}))
	defer site.Close()
	return u.capture("markup", fmt.Appendf(nil, `{"name": %[1]s, "description": %[1]s, "observed": %[1]s, "expected": %[1]s,
		"url": "%[2]s/#<img/class=planted>", "viewport": {"width": 320, "height": 320}, "steps": [
		{"action": "hover", "selector": "button"},
		{"action": "click", "selector": "button"},
		{"action": "expect", "name": %[1]s, "selector": "p", "text": "<b class=planted>", "timeout_ms": 300},
		{"action": "capture", "name": "end"}]}`, text, site.URL))
}

func TestAnOwnerUsesEveryPageAndMarkupStaysText(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file, s := u.markupCard(), newUser(t).serve()
	visit(t, "pages/owner.mjs", map[string]string{
		"signIn": s.process.awaitOutput(t, `(http://\S+/signin/\w+)\n`), "server": s.url, "token": s.token, "file": file, "markup": markup,
	})
}

func TestAnEmptyLibraryOffersTheDemo(t *testing.T) {
	t.Parallel()
	s := newUser(t).serve()
	visit(t, "pages/empty.mjs", map[string]string{"server": s.url, "token": s.token})
}
