package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

// The apps in testdata/servers show an order's total, which their server gets wrong, and
// count guests, which their script gets wrong. Their API is called by the server alone.
const (
	orderPassword = "plum-Tree-4410"
	orderToken    = "5d1c7e9ab04f4c6e8f2a3b7d9e0c1f64"

	signInSteps = `{"action": "fill", "target": {"label": "Email"}, "value": "ada@example.com"},
		{"action": "fill", "target": {"label": "Password"}, "value": "` + orderPassword + `"},
		{"action": "click", "target": {"role": "button", "name": "Sign in"}},
		{"action": "click", "target": {"role": "link", "name": "Your order"}}`
	totalSteps = `{"action": "expect", "name": "total", "selector": "#total", "text": "$41.00", "timeout_ms": 1000}`
	guestSteps = `{"action": "click", "target": {"role": "button", "name": "Add a guest"}},
		{"action": "expect", "name": "guests", "selector": "#guests", "text": "3", "timeout_ms": 1000}`
)

var guestsFix = edit{"shared/guests.js", "guests - 1", "guests + 1"}

// ordersAPI speaks HTTPS, and lists each of the orders in turn; the last stays.
func ordersAPI(t *testing.T, orders ...string) *httptest.Server {
	var asked atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("POST /sessions", func(w http.ResponseWriter, r *http.Request) {
		var form struct{ Password string }
		if json.NewDecoder(r.Body).Decode(&form) != nil || form.Password != orderPassword {
			http.Error(w, "{}", http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"token": %q}`, orderToken)
	})
	mux.HandleFunc("GET /order", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+orderToken {
			http.Error(w, "{}", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"items": %s}`, orders[min(int(asked.Add(1)), len(orders))-1])
	})
	api := httptest.NewTLSServer(mux)
	t.Cleanup(api.Close)
	return api
}

const (
	capturedOrder = `[{"cents": 1200, "count": 3}, {"cents": 500, "count": 1}]`
	// luckyOrder is other data, on which the wrong fix gives the right total.
	luckyOrder = `[{"cents": 2050, "count": 2}]`
)

// appKind is one of the apps. {port} in a command stands for its port.
type appKind struct {
	folder            string
	build, start, dev string
	right, wrong      edit
}

var (
	countsFix   = edit{"shared/backend.js", "sum + item.cents", "sum + item.cents * item.count"}
	doublingFix = edit{"shared/backend.js", "sum + item.cents", "sum + item.cents * 2"}

	nextApp = appKind{"next", "next build", "next start -H 127.0.0.1 -p {port}", "next dev -H 127.0.0.1 -p {port}", countsFix, doublingFix}
	// adapter-node takes its address from the environment.
	svelteKitApp = appKind{
		"sveltekit", "vite build", "env HOST=127.0.0.1 PORT={port} ORIGIN=http://127.0.0.1:{port} node build", "vite dev --host 127.0.0.1 --port {port}", countsFix, doublingFix,
	}
	reactRouterApp = appKind{
		"react-router", "react-router build", "env HOST=127.0.0.1 PORT={port} react-router-serve build/server/index.js", "react-router dev --host 127.0.0.1 --port {port}", countsFix, doublingFix,
	}
	pythonApp = appKind{
		folder: "python", start: "python3 server.py {port}",
		right: edit{"server.py", `item["cents"] for`, `item["cents"] * item["count"] for`}, wrong: edit{"server.py", `item["cents"] for`, `item["cents"] * 2 for`},
	}
)

// project is a developer with a working copy of an app.
type project struct {
	*user
	kind appKind
}

// newProject makes the copy beside the shared node_modules, since Turbopack follows no link to one.
func newProject(t *testing.T, kind appKind, api *httptest.Server) project {
	t.Helper()
	u := newUser(t).with("API_URL="+api.URL, "NEXT_TELEMETRY_DISABLED=1")
	if kind.build != "" {
		modules := nodeModules(t, "testdata/servers")
		var err error
		u.dir, err = os.MkdirTemp(filepath.Dir(modules), "project-")
		must(t, err)
		t.Cleanup(func() { _ = os.RemoveAll(u.dir) })
		// Vite keeps its cache in the nearest one.
		must(t, os.Mkdir(filepath.Join(u.dir, "node_modules"), 0o755))
		u = u.with("PATH=" + filepath.Join(modules, ".bin") + string(os.PathListSeparator) + os.Getenv("PATH"))
	} else if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("this test runs a Python server: install python3")
	}
	must(t, os.CopyFS(u.dir, os.DirFS("testdata/servers/"+kind.folder)))
	must(t, os.CopyFS(filepath.Join(u.dir, "shared"), os.DirFS("testdata/servers/shared")))
	return project{u, kind}
}

// edit changes the working copy, and returns what changes it back.
func (p project) edit(e edit) (undo func()) {
	p.t.Helper()
	source, err := os.ReadFile(filepath.Join(p.dir, e.file))
	must(p.t, err)
	if !bytes.Contains(source, []byte(e.old)) {
		p.t.Fatalf("%s has no %q", e.file, e.old)
	}
	p.write(e.file, bytes.Replace(source, []byte(e.old), []byte(e.new), 1))
	return func() { p.write(e.file, source) }
}

func (p project) shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", "exec "+line)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p project) build() {
	p.t.Helper()
	if p.kind.build == "" {
		return
	}
	if r := finish(p.t, p.shell(p.kind.build)); r.code != 0 {
		p.t.Fatalf("%s: %v", p.kind.build, r)
	}
}

// at gives a command a free port, and returns its URL.
func (p project) at(command string) (line, url string) {
	port := freePort(p.t)
	return strings.ReplaceAll(command, "{port}", port), "http://127.0.0.1:" + port
}

// serving is the flags with which a replay starts a command.
func (p project) serving(command string) []string {
	line, url := p.at(command)
	return []string{"--app", url, "--serve", line}
}

// unsealed starts the app as its developer would, trusting the API's certificate.
func (p project) unsealed(api *httptest.Server) (url string, stop func()) {
	p.t.Helper()
	line, url := p.at(p.kind.start)
	root := p.write("api.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw}))
	p.user = p.with("API_URL="+api.URL, "NODE_EXTRA_CA_CERTS="+root, "SSL_CERT_FILE="+root)
	server := startProcess(p.t, p.shell(line))
	awaitOK(p.t, url+"/login", server.ended)
	return url, func() { server.stop(syscall.SIGTERM) }
}

func orderScenario(url string, steps ...string) []byte {
	return fmt.Appendf(nil, `{"url": %q, "viewport": {"width": 640, "height": 400}, "steps": [%s]}`, url, strings.Join(steps, ","))
}

// captureServed makes a card with the app's server inside the seal.
func (p project) captureServed(name, path string, steps []string, more ...string) string {
	p.t.Helper()
	line, url := p.at(p.kind.start)
	scenario := p.write(name+".json", orderScenario(url+path, steps...))
	p.run(0, append([]string{"capture", scenario, "-o", name + ".card", "--serve", line}, more...)...)
	return filepath.Join(p.dir, name+".card")
}

// verify demands a verdict, and parts of its reason.
func (p project) verify(card string, flags []string, want client.Verdict, reason ...string) client.Verification {
	p.t.Helper()
	r := p.try(append([]string{"verify", card, "--json"}, flags...)...)
	if r.stdout == "" {
		p.t.Fatalf("verify %v: %v", flags, r)
	}
	v := decode[client.Verification](p.t, r.stdout)
	if v.Verdict != want {
		p.t.Errorf("verify %v: want %s, got %q: %s\nmisses: %+v\nserver: %+v", flags, want, v.Verdict, v.Reason, v.After.Misses, v.After.Server)
	}
	contains(p.t, v.Reason, reason...)
	return v
}
