package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// The app in testdata/vite adds up amounts that its API sends as strings.
var (
	rightFix = edit{"src/Balance.jsx", "sum + invoice.due", "sum + Number(invoice.due)"}
	// wrongFix silences the error by rendering nothing.
	wrongFix = edit{"src/Balance.jsx", `console.error("The balance is not a number")`, "return null"}
)

type edit struct{ file, old, new string }

// viteProject is a working copy of testdata/vite.
type viteProject struct {
	t   *testing.T
	dir string
}

func newViteProject(t *testing.T, edits ...edit) viteProject {
	t.Helper()
	p := viteProject{t, t.TempDir()}
	must(t, os.CopyFS(p.dir, os.DirFS("testdata/vite")))
	must(t, os.Symlink(nodeModules(t, "testdata/vite"), filepath.Join(p.dir, "node_modules")))
	for _, e := range edits {
		path := filepath.Join(p.dir, e.file)
		source, err := os.ReadFile(path)
		must(t, err)
		if !bytes.Contains(source, []byte(e.old)) {
			t.Fatalf("%s has no %q", e.file, e.old)
		}
		must(t, os.WriteFile(path, bytes.Replace(source, []byte(e.old), []byte(e.new), 1), 0o644))
	}
	return p
}

func (p viteProject) vite(args ...string) *exec.Cmd {
	// The native loader writes nothing into the shared node_modules.
	cmd := exec.Command("node_modules/.bin/vite", append(args, "--configLoader", "native")...)
	cmd.Dir = p.dir
	return cmd
}

// build returns the folder of a production build.
func (p viteProject) build(flags ...string) string {
	p.t.Helper()
	if r := finish(p.t, p.vite(append([]string{"build"}, flags...)...)); r.code != 0 {
		p.t.Fatalf("vite build: %v", r)
	}
	return filepath.Join(p.dir, "dist")
}

// dev starts the dev server on loopback alone, with /api proxied to backend.
func (p viteProject) dev(backend string) (url string) {
	p.t.Helper()
	port := freePort(p.t)
	cmd := p.vite("dev", "--host", "127.0.0.1", "--port", port, "--strictPort")
	cmd.Env = append(os.Environ(), "BACKEND="+backend)
	url = "http://127.0.0.1:" + port
	awaitOK(p.t, url, startProcess(p.t, cmd).ended)
	return url
}

// invoicesBackend serves the API of the Vite app, and a build of it.
func invoicesBackend(frontEnd fs.FS) http.Handler {
	var paid atomic.Bool
	mux := http.NewServeMux()
	files := http.FileServerFS(frontEnd)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		// Left as it is, this would block the dev server's inline script and its styles.
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:")
		files.ServeHTTP(w, r)
	})
	mux.HandleFunc("POST /api/payments", func(w http.ResponseWriter, r *http.Request) {
		var payment struct{ Invoice, Key string }
		if json.NewDecoder(r.Body).Decode(&payment) != nil || payment.Invoice != "A-1" || payment.Key == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		paid.Store(true)
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("GET /api/invoices", func(w http.ResponseWriter, _ *http.Request) {
		first := `{"id":"A-1","due":12,"paid":false}`
		if paid.Load() {
			first = `{"id":"A-1","due":"0","paid":true}`
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `[%s,{"id":"A-2","due":30,"paid":false}]`, first)
	})
	return mux
}

// invoicesCard captures the bug from a production build, then stops the build's server and API.
func (u *user) invoicesCard() string {
	u.t.Helper()
	staging := httptest.NewServer(invoicesBackend(os.DirFS(newViteProject(u.t).build())))
	defer staging.Close()
	return u.capture("invoices", scenarioAt(u.t, "testdata/vite/scenario.json", staging.URL+"/"))
}

func TestVerifyAgainstViteDevServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	card := u.invoicesCard()

	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s %s fell through to the dev server's backend", r.Method, r.URL)
	}))
	defer backend.Close()

	cases := []struct {
		name, app, verdict string
		exit, errors       int
	}{
		{"no fix", newViteProject(t).dev(backend.URL), "still_failing", 1, 1},
		{"a fix that renders nothing", newViteProject(t, wrongFix).dev(backend.URL), "still_failing", 1, 0},
		{"the right fix", newViteProject(t, rightFix).dev(backend.URL), "fixed", 0, 0},
	}
	verifyAll := func(t *testing.T, u *user) {
		for _, c := range cases {
			r := u.try("verify", card, "--app", c.app, "--json")
			got := decode[struct {
				Verdict       string
				Before, After evidence.Run
			}](t, r.stdout)
			if r.code != c.exit || got.Verdict != c.verdict {
				t.Errorf("%s: want %s and exit %d, got %v", c.name, c.verdict, c.exit, r)
				continue
			}
			if checks := got.Before.Checks; len(checks) != 2 || checks[1].Actual != "Balance: $0030" {
				t.Errorf("%s: before, the checks were %+v", c.name, checks)
			}
			if checks := got.After.Checks; len(checks) != 2 || checks[0].Status != evidence.Pass || len(got.After.Misses) != 0 {
				t.Errorf("%s: after, the checks were %+v and the misses %+v", c.name, checks, got.After.Misses)
			}
			for run, want := range map[*evidence.Run]int{&got.Before: 1, &got.After: c.errors} {
				if sources := errorSources(run); len(sources) != want || want == 1 && !sources["src/Balance.jsx:3"] {
					t.Errorf("%s: want errors from %d places, at src/Balance.jsx:3; console %+v", c.name, want, run.Console)
				}
			}
		}
	}
	t.Run("natively", func(t *testing.T) { verifyAll(t, newUser(t)) })
	t.Run("through the container", func(t *testing.T) { verifyAll(t, newUser(t).using(startBox(t, hardened(t)).server)) })
}

func errorSources(run *evidence.Run) map[string]bool {
	sources := map[string]bool{}
	for _, entry := range run.Console {
		if entry.Level == "error" {
			sources[entry.Source] = true
		}
	}
	return sources
}
