package answer

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// IsCode reports whether the app answers a request.
func (s *Source) IsCode(r Request) bool {
	a := s.app
	if a == nil || r.Method != http.MethodGet || r.Kind == card.KindWebSocket || anyFits(a.dataPaths, r) {
		return false
	}
	if anyFits(a.codePaths, r) {
		return true
	}
	u := match.ParseURL(r.URL)
	if !a.serves(u) {
		return a.pathFor(r) != "" || a.isStale(r)
	}
	if isAlwaysData(r.Kind) {
		return a.layout().fetchesCode(r, u.Path) || a.pathFor(r) != ""
	}
	switch r.Kind {
	case card.KindStylesheet:
		return true
	case card.KindScript:
		return !isJSONP(u)
	case card.KindDocument:
		// A recorded redirect or download is the backend's doing.
		if result, err := s.matcher.Peek(match.Request(r)); err == nil && result.Miss == nil {
			response := s.card.Exchanges[result.Picks[0].Body].Response
			return response == nil || isPage(response)
		}
	default:
		if codeFile.MatchString(u.Path) {
			return true
		}
	}
	return !a.layout().isData(u.Path)
}

// wantsData tells a miss of data from one of code.
func (s *Source) wantsData(r Request) bool {
	u := match.ParseURL(r.URL)
	switch {
	case s.app != nil && anyFits(s.app.dataPaths, r):
		return true
	case s.IsCode(r):
		return false
	case isAlwaysData(r.Kind) || r.Method != http.MethodGet:
		return true
	case r.Kind == card.KindScript || r.Kind == card.KindStylesheet:
		return isJSONP(u)
	}
	return s.layouts()[weburl.OriginOf(u)].isData(u.Path)
}

func anyFits(patterns []match.Pattern, r Request) bool {
	for _, p := range patterns {
		if p.Fits(r.Method, r.URL) {
			return true
		}
	}
	return false
}

func isAlwaysData(kind card.Kind) bool {
	switch kind {
	case card.KindFetch, card.KindXHR, card.KindEventSource, card.KindWebSocket, card.KindBeacon, card.KindPreflight, card.KindServer:
		return true
	default:
		return false
	}
}

var codeFile = regexp.MustCompile(`\.(?:[cm]?js|[jt]sx|css|map)$`)

func isJSONP(u *url.URL) bool {
	query := u.Query()
	return (query.Has("callback") || query.Has("jsonp")) && !codeFile.MatchString(u.Path)
}

func isPage(r *card.Response) bool {
	header := canonical(r.Header)
	return (r.Status/100 != 3 || r.Status == http.StatusNotModified) && r.Status != http.StatusNoContent &&
		(isHTML(header) || header.Get("Content-Type") == "") && !strings.HasPrefix(header.Get("Content-Disposition"), "attachment")
}

func isHTML(header http.Header) bool {
	return strings.Contains(strings.ToLower(header.Get("Content-Type")), "html")
}

func originOf(c *card.Card) string {
	if c.Origin == "" {
		return weburl.OriginOf(match.ParseURL(c.URL))
	}
	return weburl.OriginOf(match.ParseURL(c.Origin))
}

// layout tells under which paths of one origin a card has data, and under which code.
type layout struct {
	data, code map[string]bool
	// pages and bundles divide code into documents, and scripts and styles.
	pages, bundles             map[string]bool
	hasServiceWorker, hasPages bool
}

// layoutsOf maps origins to their layouts.
func layoutsOf(c *card.Card) map[string]layout {
	layouts := map[string]layout{}
	for i := range c.Exchanges {
		x := &c.Exchanges[i]
		if x.Kind == card.KindServer {
			continue
		}
		u := match.ParseURL(x.Request.URL)
		l, ok := layouts[weburl.OriginOf(u)]
		if !ok {
			l = layout{data: map[string]bool{}, code: map[string]bool{}, pages: map[string]bool{}, bundles: map[string]bool{}}
		}
		l.hasServiceWorker = l.hasServiceWorker || x.Request.Header.Get("Service-Worker") != ""
		l.hasPages = l.hasPages || x.Kind == card.KindDocument
		layouts[weburl.OriginOf(u)] = l
		if isAlwaysData(x.Kind) && (codeFile.MatchString(u.Path) || x.Request.Method == http.MethodGet && fetchedCode.MatchString(u.Path)) {
			continue // it may be either
		}
		for _, place := range placesOf(u.Path) {
			switch {
			case isAlwaysData(x.Kind) || x.Request.Method != http.MethodGet || x.Kind == card.KindScript && isJSONP(u):
				l.data[place] = true
			case x.Kind == card.KindScript || x.Kind == card.KindStylesheet:
				l.code[place], l.bundles[place] = true, true
			case x.Kind == card.KindDocument && x.Response != nil && isPage(x.Response):
				l.code[place], l.pages[place] = true, true
			}
		}
	}
	return layouts
}

// placesOf lists a path and the folders above it, the root aside.
func placesOf(p string) []string {
	var places []string
	for p = path.Clean("/" + p); p != "/"; p = path.Dir(p) {
		places = append(places, p)
	}
	return places
}

// isData goes by the nearest folder of which the card knows anything.
func (l layout) isData(p string) bool {
	for _, place := range placesOf(p) {
		if l.data[place] || l.code[place] {
			return !l.code[place]
		}
	}
	return false
}

// fetchesCode knows the fetches that would bring the old code back: of WebAssembly, of a file
// that the page also ran, and those by which a service worker passes on or stores the app.
func (l layout) fetchesCode(r Request, p string) bool {
	if r.Kind != card.KindFetch && r.Kind != card.KindXHR {
		return false
	}
	if path.Ext(p) == ".wasm" {
		return true
	}
	if !l.hasServiceWorker {
		return l.bundles[p] && codeFile.MatchString(p)
	}
	isShell := p == "/" || path.Base(p) == "index.html"
	return (isShell || codeFile.MatchString(p)) && !l.isData(p)
}
