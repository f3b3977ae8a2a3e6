package answer

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// supply knows which of the app's files answer requests that are not plainly its
// own: for a bundle on a CDN, and for code that the page fetches.
type supply struct {
	mu sync.Mutex
	// paths holds the app's path for each URL that was asked about, or "".
	paths map[string]string
	// bases holds the URLs under which the app's root was found, and folders those of the files found.
	bases, folders []string
	// linked holds the URLs, without a query, of the scripts and styles that the app's pages name.
	linked map[string]bool
}

var (
	bundleFile = regexp.MustCompile(`\.(?:[cm]?js|css|wasm)$`)
	// fetchedCode adds the templates that frameworks load.
	fetchedCode = regexp.MustCompile(`\.(?:[cm]?js|css|html?)$`)
	// packageCDN serves other people's packages, whose files have names such as index.js.
	packageCDN = regexp.MustCompile(`//(?:[^/]+\.)?(?:unpkg\.com|jsdelivr\.net|cdnjs\.cloudflare\.com|esm\.sh|skypack\.dev|jspm\.io|ajax\.googleapis\.com|gstatic\.com)/|@\d+\.\d`)
)

func resolve(base, reference string) *url.URL {
	if u, err := match.ParseURL(base).Parse(strings.TrimSpace(reference)); err == nil {
		return u
	}
	return &url.URL{}
}

func withoutQuery(u *url.URL) string { return weburl.OriginOf(u) + u.Path }

// notePage looks for a page's bundles before the browser asks, so that what else comes from their CDN does not depend on a race.
func (a *app) notePage(r Request, text []byte) {
	var foreign []Request
	a.supply.mu.Lock()
	base := r.URL
	for _, t := range readMarkup(text).tags {
		if t.name == "base" {
			base = resolve(r.URL, t.get("href")).String()
		}
		if (t.isScript() || t.isStyle()) && t.address() != "" {
			u := resolve(base, t.address())
			if a.supply.linked[withoutQuery(u)] = true; !a.serves(u) {
				foreign = append(foreign, Request{Method: http.MethodGet, URL: u.String(), Kind: map[bool]card.Kind{true: card.KindScript, false: card.KindStylesheet}[t.isScript()]})
			}
		}
	}
	a.supply.mu.Unlock()
	for _, request := range foreign {
		a.pathFor(request)
	}
}

// pathFor is the app's file for such a request, or "" when the card is to answer.
func (a *app) pathFor(r Request) string {
	u := match.ParseURL(r.URL)
	a.supply.mu.Lock()
	defer a.supply.mu.Unlock()
	found, known := a.supply.paths[withoutQuery(u)]
	if known {
		return found
	}
	candidates := a.candidates(r, u)
	if i := slices.IndexFunc(candidates, func(p string) bool { return a.has(r, p) }); i >= 0 {
		found = candidates[i]
	}
	if found != "" && !a.serves(u) && bundleFile.MatchString(found) {
		a.supply.bases = append(a.supply.bases, strings.TrimSuffix(withoutQuery(u), found))
		a.supply.folders = append(a.supply.folders, weburl.OriginOf(u)+path.Dir(u.Path))
	}
	if len(candidates) > 0 {
		a.supply.paths[withoutQuery(u)] = found
	}
	return found
}

// candidates lists the paths at which the app may have a file. None is one under
// which the card has data, since a dev server would pass it on to a backend.
func (a *app) candidates(r Request, u *url.URL) (paths []string) {
	isFetch := r.Kind == card.KindFetch || r.Kind == card.KindXHR
	switch {
	case a.serves(u):
		if isFetch && fetchedCode.MatchString(u.Path) && (a.isFolder.Load() || len(a.counterparts().of(u)) > 0) {
			paths = []string{u.Path}
		}
	case isAlwaysData(r.Kind) && !isFetch, r.Kind == card.KindDocument, packageCDN.MatchString(withoutQuery(u)):
	case a.layouts()[weburl.OriginOf(u)].hasPages && !a.supply.linked[withoutQuery(u)] && !slices.Contains(a.supply.folders, weburl.OriginOf(u)+path.Dir(u.Path)):
		// The files of another site's page, such as one in a frame.
	case bundleFile.MatchString(u.Path):
		// A CDN adds folders of its own before the build's: /shop/v12/assets/app.js.
		for i, c := range u.Path {
			if rest := u.Path[i:]; c == '/' && !a.isLoadedFromOwnOrigin(u, rest) {
				paths = append(paths, rest)
			}
		}
	case !isFetch && !a.layouts()[weburl.OriginOf(u)].isData(u.Path):
		for _, base := range a.supply.bases {
			if rest, ok := strings.CutPrefix(withoutQuery(u), base+"/"); ok && !slices.Contains(paths, "/"+rest) {
				paths = append(paths, "/"+rest)
			}
		}
	}
	return slices.DeleteFunc(paths, func(p string) bool { return !a.isFolder.Load() && a.layout().isData(p) })
}

// isLoadedFromOwnOrigin tells a stranger's main.js from the app's.
func (a *app) isLoadedFromOwnOrigin(foreign *url.URL, p string) bool {
	return a.supply.linked[a.origin+p] || a.layout().bundles[p] && len(a.counterparts().of(foreign)) > 0
}

// has is also true of an app that is down, so that the request itself reports it.
func (a *app) has(r Request, p string) bool {
	r.Header = nil
	d, err := a.get(context.Background(), r, &url.URL{Path: p})
	switch {
	case err != nil:
		return true
	case d.Status != http.StatusOK:
		return false
	case !isHTML(d.Header):
		return true
	case !strings.HasPrefix(path.Ext(p), ".htm"):
		return false
	case a.isFolder.Load():
		return true
	}
	// A dev server sends its index page for any path.
	index, err := a.get(context.Background(), r, &url.URL{Path: "/"})
	return err != nil || !bytes.Equal(index.body.data, d.body.data)
}

// isStale knows a bundle of another build: it has a bundler's hash, and lies beside files that the app supplied.
func (a *app) isStale(r Request) bool {
	u := match.ParseURL(r.URL)
	a.supply.mu.Lock()
	defer a.supply.mu.Unlock()
	return r.Kind.IsCode() && isHashed(u.Path) && slices.Contains(a.supply.folders, weburl.OriginOf(u)+path.Dir(u.Path))
}

// isHashed wants a digit or a capital in the hash, which tells it from a word.
func isHashed(p string) bool {
	hash := strings.TrimSuffix(contentHash.FindString(path.Base(p)), path.Ext(p))
	return strings.ContainsAny(hash, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}
