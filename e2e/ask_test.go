package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// newBugsProject is testdata/bugs, built with the tools of testdata/vite.
func newBugsProject(t *testing.T) viteProject {
	t.Helper()
	p := newViteProject(t)
	must(t, os.Remove(filepath.Join(p.dir, "index.html")))
	must(t, os.RemoveAll(filepath.Join(p.dir, "src")))
	must(t, os.CopyFS(p.dir, os.DirFS("testdata/bugs")))
	return p
}

// serveBugs answers the search for "t" only once the page has said that it shows the one for "tea".
func serveBugs(t *testing.T, dist string) string {
	mux, shown := http.NewServeMux(), make(chan struct{})
	mux.Handle("/", http.FileServer(http.Dir(dist)))
	for path, body := range map[string]string{
		"/api/me":   `{"name":"Sam","age":42,"address":null}`,
		"/api/cart": `{"items":[{"id":1,"name":"tea","price":30,"quantity":2},{"id":2,"name":"cup","price":12,"quantity":1}]}`,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	release := sync.OnceFunc(func() { close(shown) })
	mux.HandleFunc("/api/search", func(w http.ResponseWriter, r *http.Request) {
		switch r.FormValue("q") {
		case "t":
			select {
			case <-shown:
			case <-r.Context().Done():
			}
			_, _ = io.WriteString(w, `{"best":"table"}`)
		case "tea":
			_, _ = io.WriteString(w, `{"best":"teapot"}`)
		}
	})
	mux.HandleFunc("/api/shown", func(http.ResponseWriter, *http.Request) { release() })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// plantedLine finds the comment that marks a bug, as FILE:LINE.
func plantedLine(t *testing.T, file, bug string) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata/bugs", file))
	must(t, err)
	before, _, found := strings.Cut(string(source), "bug: "+bug)
	if !found {
		t.Fatalf("%s does not mark the bug %s", file, bug)
	}
	return fmt.Sprintf("%s:%d", strings.TrimPrefix(file, "public/"), 1+strings.Count(before, "\n"))
}

func TestAnAgentIsLedToFiveBugsInAMinifiedBuild(t *testing.T) {
	t.Parallel()
	project := newBugsProject(t)
	site, u := serveBugs(t, project.build()), newUser(t)
	const settle = `"timeout_ms": 20000`
	cards := map[string]string{}
	for bug, steps := range map[string]string{
		"throw": `{"action": "expect", "request": "GET /api/me", "count": 1, ` + settle + `}, {"action": "expect", "selector": "#city", "contains": "Sam", "timeout_ms": 3000}`,
		"sum":   `{"action": "wait_for", "selector": "#total", ` + settle + `}, {"action": "expect", "selector": "#total", "text": "Total: $72.00", "timeout_ms": 100}`,
		"stale": `{"action": "click", "target": {"role": "button", "name": "Vote"}, ` + settle + `}, {"action": "click", "target": {"role": "button", "name": "Vote"}},
			{"action": "expect", "selector": "#votes", "text": "2 votes", "timeout_ms": 100}`,
		"covered": `{"action": "wait_for", "selector": "#state", ` + settle + `}, {"action": "click", "target": {"role": "button", "name": "Pay"}, "timeout_ms": 100}`,
		"race": `{"action": "fill", "target": {"label": "Search"}, "value": "t", ` + settle + `}, {"action": "fill", "target": {"label": "Search"}, "value": "tea"},
			{"action": "expect", "selector": "#best", "text": "table", ` + settle + `}, {"action": "expect", "selector": "#best", "text": "teapot", "timeout_ms": 100}`,
	} {
		cards[bug] = bug + ".card"
		captured := u.try("capture", u.write(bug+".json", fmt.Appendf(nil, `{"name": %q, "url": "%s/?%s", "steps": [%s]}`, bug, site, bug, steps)), "-o", cards[bug])
		if _, err := os.Stat(filepath.Join(u.dir, cards[bug])); err != nil {
			t.Fatalf("%s was not captured: %v", bug, captured)
		}
	}

	a := startAgent(t, u.command("mcp"))
	defer a.leave()
	for _, c := range []struct {
		bug, file string
		// questions follow run_card. Each has only what the results before it have told.
		questions []string
		told      []string
	}{
		{"throw", "src/Profile.jsx", nil, []string{`"user":"{name: \"Sam\", age: 42, address: null}"`}},
		{"sum", "src/Cart.jsx", []string{`"origin": "step:2"`, `"log": "Cart.jsx:6=[sum, item.quantity]"`},
			[]string{`"fields":"sum of /items/*/price"`, `"pointer":"/items/1/price"`, `"written_at":"src/Cart.jsx:19"`, `"value":"[0, 2]"`, `"value":"[30, 1]"`}},
		{"stale", "src/Votes.jsx", []string{`"element": "step:2"`, `"log": "Votes.jsx:5=votes", "step": 2`}, []string{`"type":"click"`, `"value":"0"`}},
		{"covered", "public/site.css", []string{`"element": "step:2"`}, []string{`"cover_made_at":"src/Checkout.jsx:9"`}},
		{"race", "src/Search.jsx", []string{`"origin": "step:4"`}, []string{`/api/search?q=t"`, `"pointer":"/best"`}},
	} {
		results := a.call("run_card", `{"card": %q}`, cards[c.bug])
		for _, question := range c.questions {
			results += a.call("ask_replay", `{"card": %q, %s}`, cards[c.bug], question)
		}
		contains(t, results, append(c.told, `"`+plantedLine(t, c.file, c.bug)+`"`)...)
		if t.Logf("%s: %d calls, %d bytes", c.bug, 1+len(c.questions), len(results)); len(results) > 8000 {
			t.Errorf("%s took more than 8,000 bytes", c.bug)
		}
	}

	t.Run("on changed code", func(t *testing.T) {
		cart := filepath.Join(project.dir, "src/Cart.jsx")
		source, err := os.ReadFile(cart)
		must(t, err)
		must(t, os.WriteFile(cart, []byte(strings.Replace(string(source), "sum += item.price;", "if (item.quantity > 1)\n      sum += item.price * (item.quantity - 1);\n    sum += item.price;", 1)), 0o644))
		dist := project.build()
		reply := decode[model.Reply](t, u.run(0, "ask", cards["sum"], "--lines", "Cart.jsx", "--app", dist, "--against", cards["sum"], "--json").stdout)
		if got := reply.Lines; len(got) != 2 || got[0].Line != 6 || got[0].Count != 2 || got[1].Line != 7 || got[1].Count != 1 || reply.Replays != 2 {
			t.Errorf("got %+v", reply)
		}
		run := decode[evidence.Run](t, u.run(0, "run", cards["sum"], "--app", dist, "--json").stdout)
		reply = decode[model.Reply](t, u.run(0, "ask", cards["sum"], "--log", "Cart.jsx:8=sum", "--app", dist, "--json").stdout)
		if len(reply.Hits) != 2 || reply.Hits[0].Value != "30" || reply.Frames[0] != run.Frames[0].SHA256 {
			t.Errorf("got %+v beside the frames %+v", reply, run.Frames)
		}
		contains(t, u.run(3, "ask", cards["sum"], "--log", "Cart.jsx:6=sum", "--route", "/api/*="+site).stderr, "only of a sealed replay")
	})
}
