package answer

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	backend = "https://api.test"
	django  = "Vary: Cookie"
)

// withServer runs on a server at http://localhost:3000.
func (f *fixture) withServer(serve http.HandlerFunc) {
	f.Run.App, f.App = "http://localhost:3000", transport(func(r *http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		serve(w, r)
		return w.Result(), nil
	})
}

// call asks as the sealed server does.
func (f *fixture) call(line string, headers ...string) string {
	a, err := f.source.AnswerCall(f.t.Context(), Call{Request: request("", line, headers...)})
	must(f.t, err)
	return f.told(a)
}

func (f *fixture) pages() evidence.Pages {
	var run evidence.Run
	f.source.Report(&run)
	return run.Pages
}

func TestASealedServerGetsWholeRequestsAndOnlyItsOwnCalls(t *testing.T) {
	f := newFixture(t)
	f.Card.Server, f.Run.Serve = &card.Server{}, true
	f.add(card.KindFetch, "POST /cart?_rsc=old id=old-action", "old page")
	f.add(card.KindServer, "GET "+backend+"/price?back="+site+"/paid", "the server's")
	f.add(card.KindFetch, "GET "+backend+"/stock", "the page's")
	f.withServer(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, string(body), r.Header.Get("Cookie"), r.Header.Get("Origin"))
		fmt.Fprint(w, f.call("GET "+backend+"/price?back=http://localhost:3000/paid"), " ", f.call("GET "+backend+"/stock"))
	})
	a := f.fetch("POST /cart?_rsc=new id=new-action", "Cookie: sid=1", "Origin: "+site)
	equal(t, f.told(a), "app:id=new-action sid=1 http://localhost:3000\ncard:the server's miss:")
	equal(t, a.Parts[0].DelayMS, 10)
	equal(t, f.told(f.fetch("GET "+backend+"/price?back="+site+"/paid")), "miss:")
	calls, misses := f.source.Calls()
	equal(t, fmt.Sprint(len(calls), len(misses), misses[0].Data, calls[0].CausedBy), "2 1 truePOST "+site+"/cart?_rsc=new")
}

func TestAServersErrorOrRedirectIsNamedUnlessTheCaptureHadIt(t *testing.T) {
	for path, want := range map[string]string{
		"/crashes":  "the app's server answered GET /crashes with 500 Internal Server Error",
		"/private":  "the app's server answered GET /private with a redirect to /login",
		"/as-ever":  "",
		"/anything": "",
	} {
		f := newFixture(t)
		f.Card.Server, f.Run.Serve = &card.Server{}, true
		f.add(card.KindDocument, "GET /as-ever", "", "Location: /login").Response.Status = http.StatusFound
		f.withServer(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/crashes":
				w.WriteHeader(http.StatusInternalServerError)
			case "/private", "/as-ever":
				http.Redirect(w, r, "http://localhost:3000/login?next=1", http.StatusFound)
			}
		})
		f.ask(card.KindDocument, "GET "+path)
		equal(t, f.pages().Fault, want)
	}
}

func TestARenderedPageStaysTheCardsAndLoadsTheAppsFiles(t *testing.T) {
	const shared = "function renderBasket(items) { return items.map(priceOf).reduce(add) "
	f := newFixture(t)
	f.add(card.KindDocument, "GET /orders", `3 orders <script src="/static/app.0a1b2c3d4e5f.js" integrity="sha256-x"></script> 3xk9q2mz_a1b7.js 7unchanged0k2.js`, "Content-Type: text/html", django)
	f.add(card.KindScript, "GET /static/app.0a1b2c3d4e5f.js", "old")
	f.add(card.KindScript, "GET /static/3xk9q2mz_a1b7.js", shared+"- 1 }")
	f.add(card.KindScript, "GET /static/7unchanged0k2.js", "vendor")
	f.add(card.KindDocument, "POST /orders a=1", "saved 3xk9q2mz_a1b7.js", "Content-Type: text/html", django)
	f.withServer(func(w http.ResponseWriter, r *http.Request) {
		if !serveFiles(w, r, map[string]string{"/static/app.ffeeddccbbaa.js": "new", "/static/1other5zz9abc.js": "something else", "/static/9pp4w8rt-c6d2.js": shared + "+ 1 }"}) {
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprint(w, "no database: app.ffeeddccbbaa.js 1other5zz9abc.js 9pp4w8rt-c6d2.js 7unchanged0k2.js")
		}
	})
	equal(t, f.told(f.ask(card.KindDocument, "GET /orders")), `card:3 orders <script src="/static/app.ffeeddccbbaa.js"></script> 9pp4w8rt-c6d2.js 7unchanged0k2.js`)
	equal(t, f.told(f.ask(card.KindScript, "GET /static/app.ffeeddccbbaa.js")), "app:new")
	equal(t, f.told(f.ask(card.KindDocument, "POST /orders a=1")), "card:saved 9pp4w8rt-c6d2.js")
	equal(t, f.pages(), evidence.Pages{Recorded: true})
}

func TestAFolderOfStaticFilesServesARenderedPage(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindDocument, "GET /orders", "3 orders", "Content-Type: text/html", django)
	f.add(card.KindScript, "GET /static/orders.js", "old")
	f.withServer(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set(folderHeader, "1"); !serveFiles(w, r, map[string]string{"/orders.js": "new"}) {
			http.NotFound(w, r)
		}
	})
	f.Run.App = "static"
	equal(t, f.told(f.ask(card.KindDocument, "GET /orders")), "card:3 orders")
	equal(t, f.told(f.ask(card.KindScript, "GET /static/orders.js")), "app:new")
}

func TestAPageFromTheAppIsUnsealedOnlyWhenItIsRendered(t *testing.T) {
	for page, want := range map[string]string{
		`<script src="/@vite/client"></script>`: "",
		// The card's page is a build's, so this one cannot be done without.
		`<script>self.__next_r="1"; self.__next_f.push()</script>`: "GET /",
	} {
		f := newFixture(t)
		f.add(card.KindDocument, "GET /", "old", "Content-Type: text/html", django)
		f.withServer(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
		equal(t, strings.HasPrefix(f.told(f.ask(card.KindDocument, "GET /")), "app:"), true)
		equal(t, f.pages(), evidence.Pages{Unsealed: want})
	}
}

func TestReadingARenderedPageAgainAsksNoServer(t *testing.T) {
	f, asked := newFixture(t), 0
	f.Card.Server, f.Run.Serve = &card.Server{}, true
	f.withServer(func(w http.ResponseWriter, _ *http.Request) {
		asked++
		fmt.Fprint(w, "page ", asked)
	})
	f.ask(card.KindDocument, "GET /orders")
	page, err := f.source.Fetch(t.Context(), site+"/orders")
	must(t, err)
	equal(t, string(page), "page 1")
}

func TestARoutersRequestMatchesWhateverWasPrefetchedByThen(t *testing.T) {
	f := newFixture(t)
	const from, prefetch = "Next-Url: /account", "Next-Router-Prefetch: 1"
	f.add(card.KindFetch, "GET /products/1?_rsc=a", "its head").Request.Header = headerOf([]string{from, prefetch, "Next-Router-State-Tree: metadata-only"})
	f.add(card.KindFetch, "GET /products/1?_rsc=b", "the page").Request.Header = headerOf([]string{from, "Next-Router-State-Tree: products"})
	equal(t, f.told(f.fetch("GET /products/1?_rsc=c", from, "Next-Router-State-Tree: account")), "card:the page")
	equal(t, f.fetch("GET /products/1?size=2&_rsc=c", from).Miss.Data, true)
	equal(t, f.fetch("GET /products/1?_rsc=d", "Next-Url: /cart").Miss.Data, true)
	equal(t, f.fetch("GET /products/1?_rsc=e", from, prefetch).Miss.Data, false)
}
