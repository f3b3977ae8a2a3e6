package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// mutantSeed decides the delays, names and ways of hiding. docs/verify.md gives the counts.
const mutantSeed = 1

// mutant is a fixed app with one more change: old becomes new in every script and page.
type mutant struct {
	name, old, new string
	harmless       bool
}

// subject is an app whose mutants are judged.
type subject struct {
	name     string
	card     string
	fixed    fs.FS
	scenario func(url string) []byte
	// backend serves a front end with new data. wronged tells whether its data has come to harm.
	backend func(frontEnd fs.FS) (handler http.Handler, wronged func() bool)
	mutants []mutant
}

type mutator struct{ *rand.Rand }

func (m mutator) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// later runs code at once or after a moment.
func (m mutator) later(code string) string {
	return fmt.Sprintf("setTimeout(() => { %s }, %s);", code, m.pick("0", "40", "300", "700"))
}

// misspelt swaps two letters of a name.
func (m mutator) misspelt(name string) string {
	for {
		letters, at := []byte(name), m.IntN(len(name)-1)
		if letters[at], letters[at+1] = letters[at+1], letters[at]; string(letters) != name {
			return string(letters)
		}
	}
}

func (m mutator) changeField(around, field string) mutant {
	return mutant{name: "change " + fmt.Sprintf(around, field), old: fmt.Sprintf(around, field), new: fmt.Sprintf(around, m.misspelt(field))}
}

func (m mutator) hide(selector string) mutant {
	style := m.pick("display: none", "visibility: hidden", "opacity: 0", "position: absolute; left: -9999px")
	// The Vite app's policy allows no inline style.
	script := fmt.Sprintf("{ const sheet = new CSSStyleSheet(); sheet.replaceSync(%q); document.adoptedStyleSheets = [sheet]; }", selector+" { "+style+" }")
	return mutant{name: "hide " + selector + " by " + style, old: entryMark, new: script}
}

func (m mutator) throwAt(name, code string) mutant {
	return mutant{name: "throw " + name, old: code, new: m.later("null.total") + code}
}

func (m mutator) rename(variable string) mutant {
	return mutant{name: "rename " + variable, old: variable, new: fmt.Sprintf("%s%d", variable, m.IntN(1000)), harmless: true}
}

// entryMark is put at the end of each app's first script.
const entryMark = "/* entry */"

func shopMutants(m mutator) []mutant {
	const lookUp = "coupon = await call("
	return []mutant{
		{name: "drop the token", old: "if (token) headers.set", new: "if (false) headers.set"},
		{name: "drop the cookie", old: "headers, body:", new: `credentials: body ? "same-origin" : "omit", headers, body:`},
		{name: "drop the word Bearer", old: "`Bearer ${token}`", new: "`Token ${token}`"},
		{name: "send the name as the token", old: "session()?.access_token", new: "session()?.name"},
		m.changeField("session()?.%s;", "access_token"),
		m.changeField("amount.%s", "cents"),
		m.changeField("count * product.%s, 0", "cents"),
		m.changeField("${coupon.%s}`", "label"),
		m.changeField(`name="%s" type="password"`, "password"),
		m.changeField("`%s/${", "coupons"),
		m.hide("#total"), m.hide("#applied"), m.hide("aside dl"), m.hide("#coupon button"),
		m.throwAt("at the start", entryMark), m.throwAt("on adding", "const line = lines.find"), m.throwAt("on the coupon", lookUp),
		{name: "write on the coupon", old: lookUp, new: m.later(`call("orders", {}).catch(() => {})`) + lookUp},
		{name: "show the total only until the answer", old: lookUp, new: `find("#total").textContent = "$56.00"; lines.pop(); ` + lookUp},
		m.rename("showCalculating"), m.rename("dollars"),
		{name: "read the products twice", old: `.then(() => call("products"))`, new: `.then(() => call("products")).then(() => call("products"))`, harmless: true},
		{name: "reorder the fields of the form", old: "Object.fromEntries(form)", new: "Object.fromEntries([...form].reverse())", harmless: true},
		{name: "send another header", old: "if (token) headers.set", new: `headers.set("X-Client", "web"); if (token) headers.set`, harmless: true},
		{name: "look the coupon up later", old: lookUp, new: "await new Promise((done) => { " + m.later("done()") + " }); " + lookUp, harmless: true},
	}
}

func invoiceMutants(m mutator) []mutant {
	const pay, paid = `await fetch("/api/payments"`, "setPayments((count) => count + 1);"
	again := `fetch("/api/payments", { method: "POST", body: JSON.stringify({ invoice: id, key: crypto.randomUUID() }) });`
	return []mutant{
		{name: "pay twice at once", old: pay, new: again + pay},
		{name: "pay again later", old: paid, new: paid + m.later(again)},
		{name: "pay the other invoice too", old: paid, new: paid + m.later(strings.Replace(again, "invoice: id", `invoice: "A-2"`, 1))},
		{name: "do not pay", old: pay, new: "if (false) " + pay},
		{name: "do not read again", old: paid, new: ""},
		{name: "drop the key", old: "key: crypto.randomUUID()", new: "key: undefined"},
		{name: "change the method", old: `method: "POST"`, new: `method: "PUT"`},
		m.changeField("%s: id,", "invoice"), m.changeField("Number(invoice.%s)", "due"), m.changeField("/api/%s?t", "invoices"),
		m.hide("[data-testid=balance]"), m.hide("ul"),
		m.throwAt("at the start", entryMark), m.throwAt("on paying", paid),
		m.rename("leaving"), m.rename("setPayments"),
		{name: "read the invoices once more", old: pay, new: "await fetch(`/api/invoices?t=${Date.now()}`); " + pay, harmless: true},
		{name: "draw more random numbers", old: pay, new: "crypto.randomUUID(); Math.random(); " + pay, harmless: true},
		{name: "read the invoices before the balance's code", old: "lazy(() => ", harmless: true,
			new: "lazy(async () => await fetch(`/api/invoices?t=${Date.now()}`) && "},
	}
}

// write puts the mutant of an app in a new folder.
func (m mutant) write(t *testing.T, fixed fs.FS) string {
	dir, changed := t.TempDir(), false
	must(t, os.CopyFS(dir, fixed))
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".js" && filepath.Ext(path) != ".html" {
			return err
		}
		text, err := os.ReadFile(path)
		if name := filepath.Base(path); name == "app.js" || strings.HasPrefix(name, "index-") {
			text = append(text, "\n"+entryMark...)
		}
		changed = changed || bytes.Contains(text, []byte(m.old))
		must(t, err)
		return os.WriteFile(path, bytes.ReplaceAll(text, []byte(m.old), []byte(m.new)), 0o644)
	}))
	if !changed {
		t.Fatalf("the app has no %q", m.old)
	}
	return dir
}

// failsLive plays the scenario in real time against the real backend.
func (s subject) failsLive(u *user, app string) (fails bool, why string) {
	handler, wronged := s.backend(os.DirFS(app))
	site := httptest.NewServer(handler)
	defer site.Close()
	var scenario card.Scenario
	must(u.t, json.Unmarshal(s.scenario(site.URL+"/"), &scenario))
	for i := range scenario.Steps {
		scenario.Steps[i].TimeoutMS = 0 // in real time, the default is needed
	}
	// A user stays for a moment.
	scenario.Steps = append(scenario.Steps, card.Step{Action: card.Wait, MS: 1000})
	file, err := json.Marshal(scenario)
	must(u.t, err)
	run := decode[evidence.Run](u.t, u.try("run", u.write("live.json", file), "--json").stdout)
	switch {
	case run.Status == evidence.Errored:
		u.t.Fatal(run.Reason)
	case wronged():
		return true, "the backend got a write that the user did not ask for"
	case slices.ContainsFunc(run.Console, func(e card.ConsoleEntry) bool { return e.Uncaught }):
		return true, "an uncaught error"
	}
	return run.Status != evidence.Passed, run.Reason
}

// countingWrites is wronged by any write after the first, which each journey asks for.
func countingWrites(next http.Handler) (http.Handler, func() bool) {
	var writes atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		}
		next.ServeHTTP(w, r)
	}), func() bool { return writes.Load() > 1 }
}

func TestNoMutantThatFailsLiveIsFixed(t *testing.T) {
	t.Parallel()
	u, m := newUser(t), mutator{rand.New(rand.NewPCG(mutantSeed, 0))}
	server := u.serve()
	for _, s := range []subject{
		{
			name: "shop", card: u.using(server).shopCard(), fixed: demo.Fixed(), scenario: demo.Scenario, mutants: shopMutants(m),
			backend: func(frontEnd fs.FS) (http.Handler, func() bool) { return countingWrites(demo.Handler(frontEnd)) },
		},
		{
			name: "vite", card: u.using(server).invoicesCard(), fixed: os.DirFS(newViteProject(t, rightFix).build("--minify", "false")), mutants: invoiceMutants(m),
			scenario: func(url string) []byte { return scenarioAt(t, "testdata/vite/scenario.json", url) },
			backend:  func(frontEnd fs.FS) (http.Handler, func() bool) { return countingWrites(invoicesBackend(frontEnd)) },
		},
	} {
		for _, mutant := range s.mutants {
			t.Run(s.name+"/"+mutant.name, func(t *testing.T) {
				t.Parallel()
				u, app := newUser(t).using(server), mutant.write(t, s.fixed)
				fails, why := s.failsLive(u, app)
				v := decode[model.Verification](t, u.try("verify", s.card, "--app", app, "--json").stdout)
				t.Logf("live fails: %v (%s); %s: %s", fails, why, v.Verdict, v.Reason)
				switch {
				case fails == mutant.harmless:
					t.Errorf("meant to be harmless: %v, but fails live: %v", mutant.harmless, fails)
				case v.Verdict == "" || (v.Verdict == model.Fixed) == fails:
					t.Errorf("the verdict is %q", v.Verdict)
				}
			})
		}
	}
}
