package answer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// folderHeader marks the answers of an app that is a folder.
const folderHeader = "Reprobox-Folder"

// app is the code under test.
type app struct {
	name      string
	transport http.RoundTripper
	// origin is the card's, on which the app runs.
	origin string
	// aliases are the origins that stand for it.
	aliases []string
	// server is the dev server's address, nil for a folder.
	server               *url.URL
	codePaths, dataPaths []match.Pattern
	layouts              func() map[string]layout
	supply               supply
	counterparts         func() counterparts

	// isFolder is known from the first answer. Until then no data is asked of the app.
	isFolder         atomic.Bool
	hasWebpackClient atomic.Bool
	// hasNoPages is set for a folder of static files, whose pages a server renders.
	hasNoPages atomic.Bool
	// forbidsEval and guardsStyles tell of the recorded policy under which a dev server's page runs.
	forbidsEval, guardsStyles atomic.Bool
}

func (a *app) layout() layout { return a.layouts()[a.origin] }

func newApp(c Config, layouts func() map[string]layout) (*app, error) {
	a := &app{name: cmp.Or(c.Run.App, "under test"), transport: c.App, origin: originOf(c.Card), layouts: layouts}
	a.supply.paths, a.supply.linked = map[string]string{}, map[string]bool{}
	a.counterparts = sync.OnceValue(func() counterparts { return counterpartsOf(c.Card, a.origin, a.server) })
	var err error
	if a.codePaths, err = parsePatterns("code path", c.Run.CodePaths); err != nil {
		return nil, err
	}
	if a.dataPaths, err = parsePatterns("data path", c.Run.DataPaths); err != nil {
		return nil, err
	}
	if c.App == nil {
		if c.Run.App != "" {
			return nil, fmt.Errorf("the app %s cannot be reached from this run, so nothing was tested", c.Run.App)
		}
		return nil, nil
	}
	if u, err := url.Parse(c.Run.App); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		a.server = u
	}
	return a, nil
}

func parsePatterns(what string, texts []string) ([]match.Pattern, error) {
	var patterns []match.Pattern
	for _, text := range texts {
		p, err := match.ParsePattern(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", what, err)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// serves also counts the dev server's own origin, which its pages may spell out.
func (a *app) serves(u *url.URL) bool {
	return weburl.OriginOf(u) == a.origin || slices.Contains(a.aliases, weburl.OriginOf(u)) || a.server != nil && weburl.OriginOf(u) == weburl.OriginOf(a.server)
}

// fromApp answers a request for code. What the app lacks is a miss, never the card's copy.
func (s *Source) fromApp(ctx context.Context, r Request) (*draft, error) {
	d, err := s.app.file(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.Kind == card.KindDocument {
		if err := s.watchPage(r, d); err != nil {
			return nil, err
		}
		return s.page(ctx, r, d)
	}
	reason := "the app has no such file"
	switch {
	case d.Status == http.StatusNotFound:
	case d.Status == http.StatusOK && isHTML(d.Header) && !mayBePage(r):
		reason += ": it sent an HTML page in its place"
	default:
		s.replaceFile(r, d)
		return d, nil
	}
	miss := &match.Miss{Reason: reason, Nearest: -1}
	if result, err := s.matcher.Peek(match.Request(r)); err == nil && result.Miss == nil {
		miss.Nearest = result.Picks[0].Exchange
		miss.Reason += "; to use the card's copy, name it with --data-path"
	}
	return s.missed(r, miss), nil
}

// replaceFile serves a file of the app as the recorded server served its counterpart.
func (s *Source) replaceFile(r Request, d *draft) {
	if r.Kind == card.KindScript {
		d.body = inMemory(s.app.adaptWebpack(d.body.data))
	}
	for _, x := range s.app.counterparts().of(match.ParseURL(r.URL)) {
		if x.Response == nil || x.Response.Status != http.StatusOK {
			continue
		}
		recorded := canonical(x.Response.Header)
		s.inherit(r, d, recorded)
		if !s.app.serves(match.ParseURL(r.URL)) && x.Request.Header.Get("Origin") != "" {
			for _, name := range []string{"Access-Control-Allow-Origin", "Access-Control-Allow-Credentials"} {
				if d.Header.Del(name); recorded[name] != nil {
					d.Header[name] = recorded[name]
				}
			}
		}
		return
	}
}

// mayBePage reports whether HTML can be what a request that is no navigation wanted.
func mayBePage(r Request) bool {
	extension := path.Ext(match.ParseURL(r.URL).Path)
	return (isAlwaysData(r.Kind) || r.Kind == card.KindOther) && (extension == "" || strings.HasPrefix(extension, ".htm"))
}

// file gets what a request names. A build for a base path such as /shop/ has no
// folder of that name, so a base at which the card had its code is also tried without it.
func (a *app) file(ctx context.Context, r Request) (*draft, error) {
	u := match.ParseURL(r.URL)
	if !a.serves(u) {
		if found := a.pathFor(r); found != "" {
			u = &url.URL{Path: found}
		}
	}
	d, err := a.get(ctx, r, u)
	if err != nil || d.Status != http.StatusNotFound || !a.isFolder.Load() {
		return d, err
	}
	for _, base := range placesOf(u.Path) {
		if rest, ok := strings.CutPrefix(u.Path, base+"/"); ok && (a.layout().pages[base] || a.hasNoPages.Load()) && a.layout().bundles[base] {
			if inner, err := a.get(ctx, r, &url.URL{Path: "/" + rest}); err != nil || inner.Status/100 == 2 {
				return inner, err
			}
		}
	}
	return d, nil
}

// dataFile answers a data request that the card cannot, if it names a file of the folder.
func (a *app) dataFile(ctx context.Context, r Request) (*draft, error) {
	if a == nil || !a.isFolder.Load() || r.Method != http.MethodGet || r.Kind == card.KindWebSocket {
		return nil, nil
	}
	u := match.ParseURL(r.URL)
	if !a.serves(u) || strings.HasSuffix(u.Path, "/") {
		return nil, nil
	}
	d, err := a.file(ctx, r)
	if err != nil || d.Status/100 != 2 || isHTML(d.Header) && !strings.Contains(u.Path, ".htm") {
		return nil, err
	}
	return d, nil
}

// destinations holds Sec-Fetch-Dest and Accept for each kind. Vite serves one URL in several ways by them.
var destinations = map[card.Kind][2]string{
	card.KindDocument:   {"document", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
	card.KindScript:     {"script", "*/*"},
	card.KindStylesheet: {"style", "text/css,*/*;q=0.1"},
	card.KindImage:      {"image", "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8"},
	card.KindFont:       {"font", "*/*"},
	card.KindMedia:      {"video", "*/*"},
}

func (a *app) get(ctx context.Context, r Request, u *url.URL) (*draft, error) {
	ctx, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	down := func(err error) error {
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("no answer in " + strconv.Itoa(int(serverPatience.Seconds())) + " s")
		}
		return fmt.Errorf("the app %s did not answer GET %s: %w; check that it is running", a.name, u.RequestURI(), err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.origin+u.RequestURI(), http.NoBody)
	if err != nil {
		return nil, down(err)
	}
	request.Header.Set("Sec-Fetch-Dest", cmp.Or(destinations[r.Kind][0], "empty"))
	request.Header.Set("Accept", cmp.Or(destinations[r.Kind][1], "*/*"))
	request.Header.Set("Accept-Encoding", "identity")
	if wanted := r.Header.Get("Range"); wanted != "" {
		request.Header.Set("Range", wanted)
	}
	response, err := a.transport.RoundTrip(request)
	if err != nil {
		return nil, down(err)
	}
	defer response.Body.Close()
	data, err := readAnswer(response.Body)
	if err != nil {
		return nil, down(err)
	}
	header := canonical(response.Header)
	if header.Get(folderHeader) != "" {
		a.isFolder.Store(true)
	} else if r.Kind == card.KindScript && !a.hasWebpackClient.Load() && bytes.Contains(data, []byte("webpack-dev-server")) {
		a.hasWebpackClient.Store(true)
	}
	// Dates would differ from run to run, and cookies are the card's to set.
	header.Del("Date")
	header.Del("Expires")
	header.Del("Set-Cookie")
	if asked := weburl.OriginOf(match.ParseURL(r.URL)); asked != a.origin {
		header.Set("Access-Control-Allow-Origin", "*")
	}
	hosts := []string{request.URL.Host}
	if a.server != nil {
		hosts = append(hosts, a.server.Host)
	}
	if response.Request != nil {
		hosts = append(hosts, response.Request.URL.Host, response.Request.Host)
	}
	relocate(header, a.origin, hosts...)
	due := a.counterparts().timing(r)
	return &draft{
		Answer: Answer{From: evidence.FromApp, Status: response.StatusCode, Header: header}, body: inMemory(data), head: due, end: due, ending: card.EndComplete,
	}, nil
}
