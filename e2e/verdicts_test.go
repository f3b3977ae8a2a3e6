package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// counter is a small app whose backend a test can change. Its page shows a field of /api/cart.
type counter struct {
	*user
	card string
	// cart answers GET /api/cart.
	cart atomic.Pointer[func(query url.Values) string]
}

const counterPage = `<!doctype html><link rel=icon href="data:,"><button>Pay</button><p id=total></p><script src=/config.js></script><script src=/app.js></script>`

// counterScript shows an expression of the cart that it fetches from address.
func counterScript(address, total string) string {
	return fmt.Sprintf(`fetch(%q).then((r) => r.json()).then((cart) => { total.textContent = %s; });`, address, total)
}

// newCounter captures an app that adds a number to a text, and leaves its backend running.
func newCounter(t *testing.T, steps string) *counter {
	c := &counter{user: newUser(t)}
	c.answer(func(url.Values) string { return `{"net": "40", "tax": 2}` })
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(c.build("captured", counterScript("/api/cart", "cart.net + cart.tax")))))
	mux.HandleFunc("GET /api/cart", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, (*c.cart.Load())(r.URL.Query())) })
	backend := httptest.NewServer(mux)
	t.Cleanup(backend.Close)
	c.card = c.capture("counter", fmt.Appendf(nil, `{"url": %q, "viewport": {"width": 320, "height": 320}, "steps": [%s
		{"action": "expect", "selector": "#total", "text": "42", "timeout_ms": 200}]}`, backend.URL, steps))
	return c
}

func (c *counter) answer(cart func(url.Values) string) { c.cart.Store(&cart) }

func (c *counter) build(name, script string) string {
	c.write(name+"/index.html", []byte(counterPage))
	c.write(name+"/config.js", []byte(`window.ENV = { numbers: false };`))
	return filepath.Dir(c.write(name+"/app.js", []byte("if (ENV.numbers) Response.prototype.json = async () => ({ net: 40, tax: 2 });\n"+script)))
}

func (c *counter) verdict(code int, card string, args ...string) model.Verification {
	c.t.Helper()
	return decode[model.Verification](c.t, c.run(code, append([]string{"verify", card, "--json"}, args...)...).stdout)
}

const rightTotal = "Number(cart.net) + cart.tax"

func TestNewHarmFailsABuild(t *testing.T) {
	t.Parallel()
	c := newCounter(t, "")
	fixed := counterScript("/api/cart", rightTotal)
	harmful := c.build("harmful", fixed+`setTimeout(() => { fetch("/api/orders/7", { method: "DELETE" }).catch(() => {}); null.total; }, 300);`)
	if run := c.replay(1, c.card, "--app", harmful)[0]; len(run.Harm) != 2 || run.Checks[0].Status != evidence.Pass {
		t.Errorf("want a passed check, a write and an error: %+v, %+v", run.Checks, run.Harm)
	}
	if v := c.verdict(1, c.card, "--app", harmful); v.Verdict != model.StillFailing || !strings.Contains(v.Reason, "DELETE ") {
		t.Errorf("got %s: %s", v.Verdict, v.Reason)
	}
	c.run(0, "edit", c.card, "--allow-write", "DELETE /api/orders/*", "--allow-error", "reading 'total'", "-o", "lenient.card")
	c.verdict(0, "lenient.card", "--app", harmful)

	counting := c.build("counting", fixed+`navigator.sendBeacon("https://stats.invalid/hit", "1"); fetch("https://visits.invalid/collect", { method: "POST" }).catch(() => {});`)
	if v := c.verdict(0, c.card, "--app", counting); !slices.Equal(v.Changed, []string{"app.js"}) {
		t.Errorf("the files that differ are %q", v.Changed)
	}
}

func TestOnlyAChangeOfCodeIsAFix(t *testing.T) {
	t.Parallel()
	c := newCounter(t, `{"action": "click", "target": {"role": "button", "name": "Pay"}},`)
	configured := c.build("configured", counterScript("/api/cart", "cart.net + cart.tax"))
	c.write("configured/config.js", []byte(`window.ENV = { numbers: true };`))
	contains(t, c.verdict(2, c.card, "--app", configured).Reason, "only settings differ", "config.js")
	c.verdict(0, c.card, "--app", configured, "--base", "captured")

	rename := `document.querySelector("button").textContent = "Buy";`
	c.write("steps.json", []byte(`{"steps": [{"action": "click", "target": {"role": "button", "name": "Buy"}, "timeout_ms": 100},
		{"action": "expect", "selector": "#total", "text": "42", "timeout_ms": 200}]}`))
	c.run(0, "edit", c.card, "--journey", "steps.json", "-o", "renamed.card")
	app := c.build("renamed", rename+counterScript("/api/cart", rightTotal))
	contains(t, c.verdict(2, "renamed.card", "--app", app).Reason, "cannot follow", "--base")
	c.verdict(0, "renamed.card", "--app", app, "--base", c.build("base", rename+counterScript("/api/cart", "cart.net + cart.tax")))
}

func TestAnUpdateKeepsTheDataOfTheBug(t *testing.T) {
	t.Parallel()
	c := newCounter(t, "")
	buggy := c.build("buggy", counterScript("/api/cart?locale=en", "cart.net + cart.tax"))

	c.answer(func(url.Values) string { return `{"net": 40, "tax": 2}` })
	c.run(0, "capture", "--update", c.card, "--app", buggy, "-o", "same.card")
	c.verdict(1, "same.card", "--app", buggy)
	c.verdict(0, "same.card", "--app", c.build("fixed", counterScript("/api/cart?locale=en", rightTotal)))

	c.answer(func(query url.Values) string {
		return fmt.Sprintf(`{"net": 40, "tax": 2, "locale": %q}`, query.Get("locale"))
	})
	contains(t, c.run(3, "capture", "--update", c.card, "--app", buggy, "-o", "other.card").stderr, "would hide the bug", "--remap 'GET /api/cart*=")

	// Here the new parameter is the fix.
	c.answer(func(query url.Values) string {
		if query.Has("locale") {
			return `{"net": 40, "tax": 2}`
		}
		return `{"net": "40", "tax": 2}`
	})
	c.run(0, "capture", "--update", c.card, "--app", buggy, "-o", "asked.card")
	c.verdict(0, "asked.card", "--app", buggy)
}

func TestReportsSayWhatRan(t *testing.T) {
	t.Parallel()
	c := newCounter(t, "")
	s := c.serve()
	c.user = c.using(s)
	app := c.build("asking", counterScript("/api/cart", rightTotal)+`fetch("/api/new").catch(() => {});`)
	run := c.replay(1, c.card, "--app", app, "--strict", "--overlay", `{"pattern": "/api/cart", "merge": {"net": "39", "tax": 3}}`,
		"--markdown", "r.md", "--junit", "r.xml", "--html", "r.html")[0]
	for _, report := range []string{"r.md", "r.xml", "r.html"} {
		contains(t, html.UnescapeString(c.contentOf(report)), "asking", `{"net":"39","tax":3}`)
	}
	link := decode[model.Share](t, c.run(0, "share", c.card, "--run", run.ID, "--json").stdout)
	page := html.UnescapeString(string(s.call(200, "GET", strings.TrimPrefix(link.URL, s.url), nil)))
	contains(t, page, "verdict bad", "/api/new missed", "changed code", `{"net":"39","tax":3}`)
	if strings.Contains(page, app) {
		t.Error("the link's page names a folder of its owner")
	}
}
