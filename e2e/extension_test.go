package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/model"
)

const typedPassword = "green-thumbs-42"

// recordInChrome plays a story of testdata/pages/extension.mjs on a site, and returns the card that it saves.
func (u *user) recordInChrome(story, site string) string {
	t := u.t
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("this test loads the extension into a whole browser: install chromium")
	}
	s := u.serve()
	u.run(0, "extension", "--out", "extension")
	given, err := json.Marshal(map[string]string{
		"story": story, "site": site, "password": typedPassword, "server": s.url, "admin": s.token,
		"token":    decode[model.Token](t, u.using(s).run(0, "token", "create", "chrome", "--role", "record", "--json").stdout).Secret,
		"chromium": chromium, "modules": nodeModules(t, "testdata/pages"), "extension": filepath.Join(u.dir, "extension"), "profile": t.TempDir(),
		"patience": "120000", "shots": os.Getenv("SCREENSHOTS"),
	})
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "node", "testdata/pages/extension.mjs")
	cmd.Env = append(os.Environ(), "GIVEN="+string(given))
	r := finish(t, cmd)
	if r.code != 0 {
		t.Fatal(r)
	}
	return u.write("recorded.card", s.call(http.StatusOK, "GET", strings.TrimPrefix(strings.TrimSpace(r.stdout), s.url)+"/card", nil))
}

// spyOn stands before a site, and lists the cookies and bearer tokens that were sent to it.
func spyOn(t *testing.T, site http.Handler) (server *httptest.Server, secrets func() []string) {
	var sent sync.Map
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, cookie := range r.Cookies() {
			sent.Store(cookie.Value, true)
		}
		if token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); found {
			sent.Store(token, true)
		}
		site.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server, func() []string {
		all := []string{typedPassword}
		for secret := range sent.Range {
			all = append(all, secret.(string))
		}
		if len(all) == 1 {
			t.Error("nobody signed in")
		}
		return all
	}
}

func holdsNone(t *testing.T, cardFile string, secrets []string) {
	archive, err := zip.OpenReader(cardFile)
	must(t, err)
	defer archive.Close()
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		must(t, err)
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("%s holds the secret %s", file.Name, secret)
			}
		}
	}
}

func TestTheExtensionRecordsTheShop(t *testing.T) {
	for _, story := range []string{"signedIn", "afterTheFact"} {
		t.Run(story, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			shop, err := demo.Start()
			must(t, err)
			defer shop.Close()
			address, err := url.Parse(shop.URL)
			must(t, err)
			site, secrets := spyOn(t, httputil.NewSingleHostReverseProxy(address))
			card := u.recordInChrome(story, site.URL)
			site.Close()

			holdsNone(t, card, secrets())
			run := u.replay(1, card)[0]
			if len(run.Misses) > 0 || len(run.Checks) != 1 || !strings.HasPrefix(run.Checks[0].Actual, "Calculating") {
				t.Errorf("the misses are %+v, and the checks %+v", run.Misses, run.Checks)
			}
			must(t, os.CopyFS(filepath.Join(u.dir, "fixed"), demo.Fixed()))
			u.run(0, "verify", card, "--app", "fixed")
		})
	}
}

func TestTheExtensionRecordsASignInThroughAProvider(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	code, session := rand.Text(), rand.Text()
	pages := http.FileServer(http.Dir("testdata/provider"))
	provider := http.NewServeMux()
	provider.Handle("GET /", pages)
	provider.HandleFunc("POST /login.html", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("back")+"?code="+code, http.StatusSeeOther)
	})
	providing := httptest.NewServer(provider)
	defer providing.Close()
	elsewhere := strings.Replace(providing.URL, "127.0.0.1", "localhost", 1)

	app := http.NewServeMux()
	app.Handle("/", pages)
	app.HandleFunc("/signin", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere+"/login.html?back=http://"+r.Host+"/callback", http.StatusFound)
	})
	app.HandleFunc("/callback", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: session, HttpOnly: true})
		http.Redirect(w, r, "/inside.html?frames="+elsewhere, http.StatusFound)
	})
	app.HandleFunc("/answer", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 42) })
	app.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: one\n\ndata: two\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	app.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		for err == nil {
			if _, _, err = socket.Read(r.Context()); err == nil {
				err = socket.Write(r.Context(), websocket.MessageText, []byte("hello"))
			}
		}
	})
	site, secrets := spyOn(t, app)
	card := u.recordInChrome("provider", site.URL)
	site.Close()
	providing.Close()

	holdsNone(t, card, append(secrets(), code))
	if got, want := u.replay(0, card, "--strict")[0].Checks[0].Actual, "worker 42, shared tabs 42, socket hello, stream one two, counted 1, topic fees, side left"; got != want {
		t.Errorf("the replay says %q, want %q", got, want)
	}
}

func TestARecordersTokenDoesNothingElse(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	u = u.using(s)
	site := httptest.NewServer(http.FileServer(http.Dir("testdata/provider")))
	defer site.Close()
	other := decode[model.Draft](t, u.run(0, "capture", u.write("s.json", fmt.Appendf(nil, `{"url": %q, "steps": []}`, site.URL)), "--draft", "--json").stdout)
	s.token = decode[model.Token](t, u.run(0, "token", "create", "chrome", "--role", "record", "--json").stdout).Secret
	for _, route := range []string{"GET /v1/cards", "GET /v1/drafts", "POST /v1/runs", "POST /v1/imports", "GET /runs"} {
		method, path, _ := strings.Cut(route, " ")
		s.call(http.StatusForbidden, method, path, nil)
	}
	s.call(http.StatusNotFound, "POST", "/v1/recordings/"+other.ID+"/save", nil)
	contains(t, string(s.call(http.StatusUnprocessableEntity, "POST", "/v1/recordings", nil)), "not gzipped")

	u.write("project/style.css", nil)
	contains(t, u.run(3, "extension", "--out", "project").stderr, "holds other files")
}
