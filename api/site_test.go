package api

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

const (
	sitePassword = "correct-horse-battery-9"
	siteSession  = "c2Vzc2lvbi0zYTkxZjdlNGIyZDg"

	// The bug adds prices as text.
	buggyTotal = `cart.prices.reduce((sum, price) => sum + price)`
	fixedTotal = `cart.prices.reduce((sum, price) => sum + Number(price), 0)`

	loadCart   = `{"action": "click", "target": {"role": "button", "name": "Load"}}`
	checkTotal = `{"action": "expect", "name": "total", "selector": "#total", "text": "5", "timeout_ms": 300}`
	cartSteps  = loadCart + `, {"action": "wait_for", "selector": "#total.ready"},` + checkTotal + `, {"action": "capture", "name": "end"}`
	signIn     = `{"action": "click", "target": {"role": "button", "name": "Sign in"}}`
	signedIn   = `{"action": "expect", "name": "user", "selector": "#user", "text": "sam"}`
)

func sitePage(total string) string {
	return `<!doctype html><title>Notes</title><link rel=icon href="data:,">
<input type=password aria-label=Password> <button id=in>Sign in</button> <p id=user></p>
<input type=file aria-label=File> <p id=file></p>
<button id=load>Load</button> <p id=total></p>
<script type=module>
const $ = (s) => document.querySelector(s);
const me = async () => { $('#user').textContent = await (await fetch('/api/me')).text(); };
$('#in').onclick = async () => { await fetch('/api/login', { method: 'POST', body: new URLSearchParams({ password: $('input').value }) }); await me(); };
$('[type=file]').onchange = async (e) => { $('#file').textContent = await e.target.files[0].text(); };
$('#load').onclick = async () => {
  const cart = await (await fetch('/api/cart')).json();
  $('#total').textContent = ` + total + `;
  $('#total').className = 'ready';
};
await me();
</script>`
}

// site is a small app with a login and a bug.
type site struct {
	*httptest.Server
	// logins counts the attempts to sign in.
	logins atomic.Int32
	prices atomic.Value
}

func newSite(t *testing.T, total string) *site {
	s := &site{}
	s.prices.Store(`["2", "3"]`)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, sitePage(total)) })
	mux.HandleFunc("GET /api/cart", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"prices": %s}`, s.prices.Load())
	})
	mux.HandleFunc("GET /api/fee", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "0") })
	mux.HandleFunc("POST /api/login", func(w http.ResponseWriter, r *http.Request) {
		if s.logins.Add(1); r.FormValue("password") == sitePassword {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: siteSession, Path: "/", HttpOnly: true})
		}
	})
	mux.HandleFunc("GET /api/me", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("session"); err == nil && cookie.Value == siteSession {
			fmt.Fprint(w, "sam")
		}
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// build writes a folder that holds one page.
func build(t *testing.T, page string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

// holdsNoSecret searches every file of a data folder, and inside each that is a zip.
func holdsNoSecret(t *testing.T, home string) {
	t.Helper()
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data := must(os.ReadFile(path))(t)
		if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			data = bytes.Clone(data)
			for _, file := range archive.File {
				data = append(data, must(io.ReadAll(must(file.Open())(t)))(t)...)
			}
		}
		if bytes.Contains(data, []byte(sitePassword)) || bytes.Contains(data, []byte(siteSession)) {
			t.Errorf("%s holds a secret", path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
