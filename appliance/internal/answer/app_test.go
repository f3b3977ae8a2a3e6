package answer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

// withApp gives the card a captured app, and the run a new one. It returns the requests that reach it.
func (f *fixture) withApp(name string, serve http.HandlerFunc) *[]*http.Request {
	f.add(card.KindDocument, "GET /", "old page", "Content-Type: text/html", "Set-Cookie: sid=1", "Content-Security-Policy: script-src 'none'")
	f.add(card.KindScript, "GET /assets/old.js", "old code")
	f.add(card.KindFetch, "GET /api/me", "sam")
	f.add(card.KindImage, "GET /api/avatar", "face")
	var seen []*http.Request
	f.Run.App, f.App = name, transport(func(r *http.Request) (*http.Response, error) {
		seen = append(seen, r)
		w := httptest.NewRecorder()
		serve(w, r)
		return w.Result(), nil
	})
	return &seen
}

func serveFiles(w http.ResponseWriter, r *http.Request, files map[string]string) bool {
	text, ok := files[r.URL.Path]
	if ok {
		w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(r.URL.Path)), "text/html"))
		_, _ = io.WriteString(w, text)
	}
	return ok
}

func (f *fixture) withFolder(files map[string]string) {
	f.withApp("dist", func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set(folderHeader, "1"); !serveFiles(w, r, files) {
			http.NotFound(w, r)
		}
	})
}

func (f *fixture) withDevServer(files map[string]string) *[]*http.Request {
	return f.withApp("http://localhost:5173", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "http://localhost:5173/base/?a=1", http.StatusFound)
		} else if !serveFiles(w, r, files) {
			_, _ = io.WriteString(w, "<html>fallback")
		}
	})
}

func TestADevServerGetsCodeRequestsOnlyAndNoCredentials(t *testing.T) {
	f := newFixture(t)
	seen := f.withDevServer(map[string]string{"/": "new page", "/a.css": "new style"})
	f.add(card.KindDocument, "POST /login a=1", "welcome", "Content-Type: text/html")
	f.add(card.KindDocument, "GET /report.csv", "a,b", "Content-Disposition: attachment")
	f.add(card.KindDocument, "GET /auth", "hop", "Location: https://id.test/").Response.Status = http.StatusFound
	f.add(card.KindScript, "GET https://cdn.test/lib.js", "lib")
	page := f.ask(card.KindDocument, "GET /", "Cookie: sid=1", "Authorization: x")
	equal(t, f.told(page), "app:new page")
	equal(t, page.Header.Get("Set-Cookie")+page.Header.Get("Content-Security-Policy"), "sid=1script-src 'none'")
	equal(t, f.told(f.ask(card.KindStylesheet, "GET /a.css")), "app:new style")
	equal(t, f.told(f.fetch("GET /api/me")), "card:sam")
	equal(t, f.told(f.ask(card.KindImage, "GET /api/avatar")), "card:face")
	equal(t, f.told(f.ask(card.KindDocument, "POST /login a=1")), "card:welcome")
	equal(t, f.told(f.ask(card.KindDocument, "GET /report.csv")), "card:a,b")
	equal(t, f.told(f.ask(card.KindDocument, "GET /auth")), "card:hop")
	equal(t, f.told(f.ask(card.KindScript, "GET https://cdn.test/lib.js")), "card:lib")
	for _, a := range []*Answer{f.fetch("GET /a.css"), f.ask(card.KindImage, "GET /api/other"), f.ask(card.KindDocument, "GET /api/export")} {
		equal(t, a.Miss.Data, true)
	}
	equal(t, len(*seen), 3) // the page, the style, and whether it has the CDN's script
	equal(t, fmt.Sprint((*seen)[1].URL, (*seen)[1].Header), site+"/a.css map[Accept:[text/css,*/*;q=0.1] Accept-Encoding:[identity] Sec-Fetch-Dest:[style]]")
	equal(t, len((*seen)[0].Header), 3)
}

func TestTheOldBundleNeverStandsInForAMissingOne(t *testing.T) {
	folder, server := newFixture(t), newFixture(t)
	folder.withFolder(map[string]string{"/": "new page"})
	server.withDevServer(nil)
	for _, f := range []*fixture{folder, server} {
		for _, kind := range []card.Kind{card.KindScript, card.KindFetch} {
			a := f.ask(kind, "GET /assets/old.js")
			equal(t, f.told(a), "miss:")
			equal(t, a.Miss.Data, false)
		}
	}
}

func TestWebAssemblyIsCode(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/pkg/app.wasm": "new module"})
	f.add(card.KindFetch, "GET /pkg/app.wasm", "old module")
	equal(t, f.told(f.fetch("GET /pkg/app.wasm")), "app:new module")
}

func TestTheAppsFilesTakeAsLongAsTheirCounterparts(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/same.js": "a", "/chart-Zz-9_x1Q.js": "b", "/main.99aa77cc.chunk.js": "c", "/late.js": "d", "/new.js": "e"})
	f.add(card.KindScript, "GET /same.js?v=1", "old").End.MS += 100
	f.add(card.KindScript, "GET /chart-Bx3_a9Qz.js", "old").End.MS += 200
	f.add(card.KindScript, "GET /main.3f2a1b9c.chunk.js", "old").End.MS += 300
	f.add(card.KindScript, "GET /late.js", "old").Start.Step = 2
	for path, want := range map[string]string{
		"/same.js?v=2": "110 true", "/chart-Zz-9_x1Q.js": "210 true", "/main.99aa77cc.chunk.js": "310 true", "/late.js": "10 false", "/new.js": "0 false",
	} {
		due := f.ask(card.KindScript, "GET "+path).Parts[0].Timing
		equal(t, fmt.Sprint(path, " ", due.DelayMS, due.Recorded != nil), path+" "+want)
	}
}

func TestAServiceWorkerPassesOnTheNewCode(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": "new page", "/assets/new.js": "new code"})
	f.add(card.KindScript, "GET /sw.js", "worker").Request.Header.Set("Service-Worker", "script")
	f.add(card.KindFetch, "GET /orders", "old page", "Content-Type: text/html")
	equal(t, f.told(f.fetch("GET /")), "app:new page")
	equal(t, f.told(f.fetch("GET /orders", "Sec-Fetch-Mode: navigate")), "app:new page")
	equal(t, f.told(f.fetch("GET /assets/new.js")), "app:new code")
	equal(t, f.told(f.fetch("GET /api/me")), "card:sam")
}

func TestAFolderFallsBackForDocumentsAndServesDataOnlyAsAFile(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": "new page", "/api/me": "file", "/de.json": "{}"})
	page := f.ask(card.KindDocument, "GET /orders/7")
	equal(t, f.told(page)+page.Header.Get(folderHeader), "app:new page")
	equal(t, f.told(f.ask(card.KindImage, "GET /orders/7.png")), "miss:")
	equal(t, f.told(f.fetch("GET /api/me")), "card:sam")
	equal(t, f.told(f.fetch("GET /de.json")), "app:{}")
	equal(t, f.told(f.fetch("GET /fr.json")), "miss:")
	equal(t, f.told(f.fetch("POST /de.json")), "miss:")
}

func TestAFolderIsServedUnderTheCardsBasePath(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": "new page", "/new.js": "new code"})
	f.add(card.KindDocument, "GET /shop/", "old", "Content-Type: text/html")
	f.add(card.KindScript, "GET /shop/old.js", "old")
	equal(t, f.told(f.ask(card.KindDocument, "GET /shop/")), "app:new page")
	equal(t, f.told(f.ask(card.KindScript, "GET /shop/new.js")), "app:new code")
	equal(t, f.told(f.ask(card.KindScript, "GET /else/new.js")), "miss:")
}

func TestPathsMoveEitherWay(t *testing.T) {
	f := newFixture(t)
	f.withDevServer(map[string]string{"/i18n/de.json": "new words"})
	f.add(card.KindImage, "GET /uploads/1.png", "photo")
	f.Run.CodePaths, f.Run.DataPaths = []string{"/i18n/*"}, []string{"/uploads/*"}
	equal(t, f.told(f.fetch("GET /i18n/de.json")), "app:new words")
	equal(t, f.told(f.ask(card.KindImage, "GET /uploads/1.png")), "card:photo")
}

func TestTheAppsRedirectsStayOnTheCardsOrigin(t *testing.T) {
	f := newFixture(t)
	f.withDevServer(nil)
	equal(t, f.ask(card.KindDocument, "GET /moved").Header.Get("Location"), site+"/base/?a=1")
}

func TestAnAppThatCannotAnswerEndsTheRun(t *testing.T) {
	f := newFixture(t)
	f.withFolder(nil)
	_, err := f.try(card.KindDocument, "GET /")
	fails(t, err, "the folder dist has no index.html")

	f.source, f.App = nil, transport(func(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") })
	_, err = f.try(card.KindDocument, "GET /")
	fails(t, err, "did not answer GET /: connection refused")

	f.App = nil
	_, err = New(f.Config)
	fails(t, err, "so nothing was tested")
}

func TestReloadChannelsAreAcceptedAndSilent(t *testing.T) {
	f := newFixture(t)
	f.withDevServer(map[string]string{"/main.js": "// ./node_modules/webpack-dev-server/client/index.js"})
	vite := f.ask(card.KindWebSocket, "GET wss://shop.test/?token=1", protocolHeader+": vite-hmr")
	equal(t, vite.Header.Get(protocolHeader), "vite-hmr")
	equal(t, f.ask(card.KindWebSocket, "GET wss://shop.test/ws").Quiet, false)
	f.ask(card.KindScript, "GET /main.js")
	for _, a := range []*Answer{vite, f.ask(card.KindWebSocket, "GET wss://shop.test:5173/ws")} {
		said, miss := a.Socket.Heard([]byte(`{"type":"custom"}`), false)
		equal(t, a.Quiet && a.Status == http.StatusSwitchingProtocols && len(a.Socket.Opened())+len(said) == 0 && miss == nil, true)
	}
	equal(t, f.fetch("GET /", "Accept: text/x-vite-ping").Quiet, true)
	equal(t, strings.HasSuffix(f.timeline(f.ask(card.KindEventSource, "GET /__webpack_hmr")), "open"), true)
}
