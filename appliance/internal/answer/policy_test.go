package answer

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const policyHeader = "Content-Security-Policy"

// recordPage changes the page that withApp recorded.
func (f *fixture) recordPage(text string, headers ...string) {
	response := f.Card.Exchanges[0].Response
	response.Body, response.Header = f.put(text), headerOf(append(headers, "Content-Type: text/html"))
}

func (f *fixture) report() evidence.Run {
	var run evidence.Run
	f.source.Report(&run)
	return run
}

func TestNoncesAndHashesGoWhereTheServerPutThem(t *testing.T) {
	hash := func(text string) string { return hashSources(text)[0] }
	for _, c := range []struct{ name, policy, recorded, app, wantPage, wantPolicy string }{
		{name: "a server that gives every script the nonce", policy: "script-src 'nonce-N0nce1' 'strict-dynamic'",
			recorded: `<script nonce="N0nce1">a()</script><script nonce="N0nce1" src="/app-Aa11Bb22.js"></script>`,
			app:      `<script>b()</script><script src="/app-Cc33Dd44.js"></script><script type="application/json">1</script>`,
			wantPage: `<script nonce="N0nce1">b()</script><script src="/app-Cc33Dd44.js" nonce="N0nce1"></script><script type="application/json">1</script>`},
		{name: "a placeholder, also where scripts read it", policy: "script-src 'nonce-N0nce1'",
			recorded: `<script nonce="N0nce1">a()</script>`,
			app:      `<meta property="csp-nonce" nonce="{{ nonce }}"><script nonce="{{ nonce }}">n = '{{ nonce }}'</script><script>forgotten()</script>`,
			wantPage: `<meta property="csp-nonce" nonce="N0nce1"><script nonce="N0nce1">n = 'N0nce1'</script><script>forgotten()</script>`},
		{name: "a script that was blocked stays blocked", policy: "script-src 'nonce-N0nce1'",
			recorded: `<script nonce="N0nce1">a()</script><script>b()</script>`, app: `<script>a()</script><script>b() // mended</script>`,
			wantPage: `<script nonce="N0nce1">a()</script><script>b() // mended</script>`},
		{name: "the fix is to mark it", policy: "script-src 'nonce-N0nce1'",
			recorded: `<script>b()</script>`, app: `<script nonce="">b()</script>`, wantPage: `<script nonce="N0nce1">b()</script>`},
		{name: "a placeholder that the server does not fill", policy: "script-src 'nonce-N0nce1'",
			recorded: `<script nonce="__NONCE__">b()</script>`, app: `<script nonce="__NONCE__">c()</script>`},
		{name: "a listed script that changed", policy: "default-src 'self' " + hash("a()"),
			recorded: "<script>a()</script>", app: "<script>b()\r\n</script><style>p{}</style>",
			wantPolicy: "default-src 'self' " + hash("a()") + "; script-src 'self' " + hash("a()") + " " + hash("b()\n")},
		{name: "a script that was not listed", policy: "script-src " + hash("a()"),
			recorded: "<script>a()</script><script>b()</script>", app: "<script>a()</script><script>c()</script>"},
		{name: "a listed handler and a listed file", policy: "script-src 'unsafe-hashes' 'sha384-old' " + hash("a()"),
			recorded: `<script src="/a.js" integrity="sha384-old"></script><p onclick="a()">`, app: `<script src="/a.js" integrity="sha384-new"></script><p onclick="b()">`,
			wantPolicy: "script-src 'unsafe-hashes' 'sha384-old' " + hash("a()") + " 'sha384-new' " + hash("b()")},
		{name: "a policy without either", policy: "script-src 'self'", recorded: `<script src="/a.js"></script>`, app: "<script>b()</script>"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			f.withFolder(map[string]string{"/": c.app})
			f.recordPage(c.recorded, policyHeader+": "+c.policy)
			page := f.ask(card.KindDocument, "GET /")
			equal(t, f.told(page), "app:"+cmp.Or(c.wantPage, c.app))
			equal(t, page.Header.Get(policyHeader), cmp.Or(c.wantPolicy, c.policy))
		})
	}
}

func TestRecordedPoliciesHoldUnlessTheAppSendsItsOwn(t *testing.T) {
	f := newFixture(t)
	f.withApp("http://localhost:5173", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(policyHeader, "script-src 'nonce-other'")
		w.Header().Set("X-Frame-Options", "")
		w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
		serveFiles(w, r, map[string]string{"/": "<script>b()</script>", "/new": "new page"})
	})
	f.recordPage("<script nonce=abc>a()</script>", policyHeader+": script-src 'nonce-abc'", "Permissions-Policy: camera=()", "X-Frame-Options: DENY")
	for _, path := range []string{"/", "/new"} {
		h := f.ask(card.KindDocument, "GET "+path).Header
		equal(t, fmt.Sprint(h[policyHeader], h["Permissions-Policy"], h["X-Frame-Options"]), "[script-src 'nonce-other'] [camera=()] []")
	}
	equal(t, fmt.Sprint(f.report().ChangedHeaders), "[{"+site+"/ Cross-Origin-Embedder-Policy  require-corp} {"+site+"/ X-Frame-Options DENY }]")
	equal(t, f.source.Deployed(t.Context()).Exchanges[0].Response.Header.Get("Cross-Origin-Embedder-Policy"), "require-corp")
	equal(t, f.Card.Exchanges[0].Response.Header.Get("Cross-Origin-Embedder-Policy"), "")
}

func TestAFolderIsServedAsTheRecordedServerServed(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": "new page", "/worker-Cc33Dd44.js": "new", "/lost.js": "found"})
	f.recordPage("old", "Referrer-Policy: no-referrer")
	f.add(card.KindScript, "GET /worker-Aa11Bb22.js", "old", "Content-Type: text/plain", policyHeader+": connect-src 'none'")
	f.add(card.KindScript, "GET /lost.js", "the index", "Content-Type: text/html")
	f.add(card.KindDocument, "GET /deep", "not found", "Content-Type: text/html", policyHeader+": default-src 'none'").Response.Status = http.StatusNotFound
	h := f.ask(card.KindScript, "GET /worker-Cc33Dd44.js").Header
	equal(t, h.Get("Content-Type")+" "+h.Get(policyHeader), "text/plain connect-src 'none'")
	equal(t, strings.Contains(f.ask(card.KindScript, "GET /lost.js").Header.Get("Content-Type"), "javascript"), true)
	h = f.ask(card.KindDocument, "GET /deep").Header
	equal(t, h.Get("Referrer-Policy")+h.Get(policyHeader), "no-referrer")
	equal(t, len(f.report().ChangedHeaders), 0)
}

func TestTheRecordedTokenFillsTheAppsPage(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": `<meta name="csrf-token" content=""><meta name="author" content="">`})
	f.recordPage(`<meta name="csrf-token" content="Kq3vNw8Zr1Lp"><meta name="author" content="sam">`)
	f.Card.Redactions = []card.Redaction{{StandIn: "Kq3vNw8Zr1Lp"}}
	equal(t, f.told(f.ask(card.KindDocument, "GET /")), `app:<meta name="csrf-token" content="Kq3vNw8Zr1Lp"><meta name="author" content="">`)
}

func TestADevServersClientIsLetInAndTheAppsOwnCodeIsNot(t *testing.T) {
	const bundle = "/* ATTENTION: The \"eval\" devtool has been used */\n__webpack_require__.nc = undefined;\n" +
		`eval("{eval(\"1\");\n\n//# sourceURL=webpack://shop/./a.js?\n}");` + "\n" + `eval("own()");`
	f := newFixture(t)
	f.withDevServer(map[string]string{
		"/":        `<script type="module">import "/@react-refresh"</script><script type="module" src="/@vite/client"></script><script>own()</script>`,
		"/main.js": bundle,
	})
	f.recordPage(`<script src="/assets/old.js"></script>`, policyHeader+": default-src 'self'")
	page := f.ask(card.KindDocument, "GET /")
	equal(t, f.told(page), `app:<script type="module" nonce="reprobox">import "/@react-refresh"</script><meta property="csp-nonce" nonce="reprobox">`+
		`<script type="module" src="/@vite/client" nonce="reprobox"></script><script>own()</script>`)
	equal(t, page.Header.Get(policyHeader), "default-src 'self'; connect-src 'self' ws://shop.test wss://shop.test https://shop.test/__webpack_hmr ws://*:5173 wss://*:5173; "+
		"style-src 'self' 'nonce-reprobox'; script-src 'self' 'nonce-reprobox'")
	equal(t, f.told(f.ask(card.KindScript, "GET /main.js")),
		"app:/* ATTENTION: The \"eval\" devtool has been used */\n__webpack_require__.nc = \"reprobox\";\n{{eval(\"1\");\n\n\n}\n}\neval(\"own()\");")
}
