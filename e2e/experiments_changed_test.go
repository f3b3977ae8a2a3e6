package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
)

func TestAChangeRunsTheCardsThatExecuteItsFiles(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	u = u.using(s)
	vite := filepath.Join(nodeModules(t, "testdata/vite"), "vite/bin/vite.js")
	must(t, os.CopyFS(u.dir, os.DirFS("testdata/experiments/bundle")))
	build := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "node", append([]string{vite, "build", "--outDir"}, args...)...)
		cmd.Dir = u.dir
		if r := finish(t, cmd); r.code != 0 {
			t.Fatal(r)
		}
	}
	build("base", "--sourcemap")
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(u.dir, "base"))))
	defer site.Close()
	for _, c := range [][3]string{{"up", "up", "1"}, {"down", "down", "-1"}, {"wrong", "up", "7"}} {
		u.capture("cards/"+c[0], fmt.Appendf(nil, `{"name": %q, "url": %q, "viewport": {"width": 320, "height": 320}, "steps": [
			{"action": "click", "selector": "#%s"}, {"action": "expect", "selector": "#count", "text": %q, "timeout_ms": 100}]}`, c[0], site.URL, c[1], c[2]))
	}
	ran := func(code int, args ...string) (told []string) {
		for _, run := range u.replay(code, args...) {
			told = append(told, run.Name+" "+run.Blame)
		}
		return told
	}

	runs := u.replay(1, "cards", "--app", "base", "--changed", "src/nothing.js")
	if len(runs) != 3 || !slices.Contains(runs[0].Executed, "src/down.js") || slices.Contains(runs[0].Executed, "src/up.js") {
		t.Fatalf("want all 3 cards run while nothing is known, and down.js alone in the first: %d runs, %v", len(runs), runs[0].Executed)
	}
	if r := u.run(0, "run", "cards", "--changed", "README.md"); r.stdout != "" {
		t.Errorf("no card uses that file: %v", r)
	}
	// The bundler has copied its constant to where it is used, so no line of step.js runs.
	if runs := u.replay(1, "cards", "--app", "base", "--changed", "src/step.js"); len(runs) != 3 || slices.Contains(runs[0].Executed, "src/step.js") {
		t.Errorf("want all 3 cards run for a constant: %d runs, %v", len(runs), runs[0].Executed)
	}

	// With no app nothing has changed, so no earlier run is a base.
	u.replay(1, "cards/wrong.card")
	contains(t, u.replay(1, "cards/wrong.card", "--changed", "src/up.js")[0].BlameReason, "no change was tested")

	source, err := os.ReadFile(filepath.Join(u.dir, "src/up.js"))
	must(t, err)
	u.write("src/up.js", bytes.Replace(source, []byte("+ 1"), []byte("+ 2"), 1))
	build("changed")
	if got, want := ran(1, "cards", "--app", "changed", "--changed", "README.md", "web/src/up.js"), []string{"up regression", "wrong finding"}; !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
	regressed := decode[model.RunList](t, u.run(0, "runs", "cards/up.card", "--json").stdout).Runs
	contains(t, string(s.call(200, "GET", "/changes?run="+regressed[1].ID+"."+regressed[0].ID, nil)), ">regression<", "It passes on the base.")
	// That build had no source map, so nothing tells any more what the last two cards use.
	if got, want := ran(1, "cards", "--app", "base", "--base", "changed", "--changed", "src/down.js"), []string{"down ", "up ", "wrong finding"}; !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
}

func TestAPopupKeepsWhatRanBeforeIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("site/index.html", []byte(`<script src="used.js"></script><script src="unused.js"></script><button onclick="used(); window.open('help.html')">Help</button>`))
	u.write("site/help.html", []byte(`<p>Help</p>`))
	u.write("site/used.js", []byte("function used() { document.title = 'used' }\n"))
	u.write("site/unused.js", []byte("function unused() { document.title = 'unused' }\n"))
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(u.dir, "site"))))
	defer site.Close()
	card := u.capture("popup", fmt.Appendf(nil, `{"url": %q, "viewport": {"width": 320, "height": 320}, "steps": [
		{"action": "click", "selector": "button"}, {"action": "expect", "tab": 1, "selector": "p", "text": "Help"}]}`, site.URL))
	if ran := u.replay(0, card, "--coverage")[0].Executed; !slices.Contains(ran, "used.js") {
		t.Errorf("these ran: %v", ran)
	}
}
