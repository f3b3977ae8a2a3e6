package answer

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
)

// devNonce is given only to what a dev server adds, so the app's own code stays under the policy.
const devNonce = "reprobox"

// admitDevServer opens a recorded policy for a dev server's client, and for
// the ways in which it serves what a build would put in files.
func (a *app) admitDevServer(p *csp, recorded, page *markup) {
	if a.server == nil {
		return
	}
	own := match.ParseURL(a.origin).Host
	p.allow(connections, "ws://"+own, "wss://"+own, a.origin+"/__webpack_hmr")
	if port := a.server.Port(); port != "" {
		p.allow(connections, "ws://*:"+port, "wss://*:"+port)
	}
	if p.governing(evaluation) >= 0 && !p.has(evaluation, "'unsafe-eval'") {
		a.forbidsEval.Store(true)
	}
	if !p.allowsInline(styleElements) {
		p.allow(styleElements, nonceSource(devNonce))
		a.guardsStyles.Store(true)
	}
	if a.loadsOwnScript(page) && !a.loadsOwnScript(recorded) && slices.ContainsFunc(recorded.tags, loadsScript) {
		// It stands in for the CDN.
		for _, f := range []fallbacks{scriptElements, styleElements, images, fonts} {
			p.allow(f, "'self'")
		}
	}
	if client := slices.IndexFunc(page.tags, func(t *tag) bool { return strings.HasSuffix(t.address(), "/@vite/client") }); client >= 0 {
		admitVite(p, page, page.tags[client])
	}
}

func loadsScript(t *tag) bool { return t.isScript() && t.address() != "" }

func (a *app) loadsOwnScript(m *markup) bool {
	return slices.ContainsFunc(m.tags, func(t *tag) bool { return loadsScript(t) && a.serves(resolve(a.origin, t.address())) })
}

// viteOwn knows the scripts that Vite and its plugins add, and those that it moves out of the page.
var viteOwn = regexp.MustCompile(`/@(?:vite|react-refresh|id/)|\?html-proxy`)

func admitVite(p *csp, page *markup, client *tag) {
	p.allow(scriptElements, "'self'")
	for _, t := range page.tags {
		if t.isScript() && viteOwn.MatchString(t.address()+t.text) && !p.allowsInline(scriptElements) {
			admit(p, scriptElements, page, t)
		}
	}
	if p.allowsInline(styleElements) {
		return
	}
	// Vite gives this tag's nonce to the style elements that it makes of CSS files.
	if i := slices.IndexFunc(page.tags, func(t *tag) bool { return t.get("property") == "csp-nonce" }); i >= 0 {
		admit(p, styleElements, page, page.tags[i])
	} else {
		page.insertBefore(client, `<meta property="csp-nonce" nonce="`+devNonce+`">`)
	}
}

var nonceText = regexp.MustCompile(`^[\w+/-]+=*$`)

func admit(p *csp, f fallbacks, page *markup, t *tag) {
	if !nonceText.MatchString(t.get("nonce")) {
		page.set(t, "nonce", devNonce)
	}
	p.allow(f, nonceSource(t.get("nonce")))
}

var (
	evalModule = regexp.MustCompile(`(?m)^eval\((?:__webpack_require__\.ts\()?(".*")\)?\);\r?$`)
	sourceNote = regexp.MustCompile(`(?m)//# source(?:Mapping)?URL=[^\n"']*$`)
)

// adaptWebpack lets a development bundle run under the recorded policy. Its modules come
// out of their eval calls, because allowing eval would also allow the app's own.
func (a *app) adaptWebpack(script []byte) []byte {
	if a.guardsStyles.Load() {
		script = bytes.Replace(script, []byte("__webpack_require__.nc = undefined;"), []byte(`__webpack_require__.nc = "`+devNonce+`";`), 1)
	}
	if !a.forbidsEval.Load() || !bytes.Contains(script, []byte("ATTENTION: ")) {
		return script
	}
	return evalModule.ReplaceAllFunc(script, func(call []byte) []byte {
		var module string
		if json.Unmarshal(evalModule.FindSubmatch(call)[1], &module) != nil || !strings.Contains(module, "//# sourceURL=") {
			return call
		}
		return []byte("{" + sourceNote.ReplaceAllString(module, "") + "\n}")
	})
}
