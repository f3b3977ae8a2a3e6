package answer

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// pageMode is where a run with an app gets the pages that a server renders. Such a page is code and data at once.
type pageMode int

const (
	// asCode takes them from the app like any file. That is right when the card has none.
	asCode pageMode = iota
	// rendered has the app's sealed server make them from the card's data.
	rendered
	// recorded keeps the card's, and takes only their scripts and styles from the app.
	recorded
)

// mostProbed bounds the pages for which the app is asked before a run.
const mostProbed = 20

// pages is what a run knows of its server-rendered pages.
type pages struct {
	isLive bool
	// byPath lists the page's exchanges on the card's origin.
	byPath func() map[string][]int

	choosing sync.Once
	mode     pageMode
	err      error
	renames  *renames

	mu    sync.Mutex
	used  map[int]bool
	facts evidence.Pages
	// shown holds the last rendered page at each URL. Asking its server again would make calls that no page caused.
	shown map[string]content
}

func (s *Source) setUpPages(c Config) {
	s.secrets, s.pages.isLive, s.pages.used = c.Secrets, c.Run.Live, map[int]bool{}
	s.pages.shown = map[string]content{}
	s.pages.byPath = sync.OnceValue(func() map[string][]int {
		byPath, origin := map[string][]int{}, originOf(c.Card)
		for i, x := range c.Card.Exchanges {
			if u := match.ParseURL(x.Request.URL); x.Kind != card.KindServer && weburl.OriginOf(u) == origin {
				byPath[u.Path] = append(byPath[u.Path], i)
			}
		}
		return byPath
	})
	if c.Run.Serve && s.app != nil && s.app.server != nil {
		s.calls = newCalls(s, c)
	}
}

func (p *pages) change(apply func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	apply()
}

// use reports whether this is an exchange's first use.
func (p *pages) use(index int) (first bool) {
	p.change(func() { first, p.used[index] = !p.used[index], true })
	return first
}

func (p *pages) show(r Request, d *draft) {
	if r.Kind == card.KindDocument {
		p.change(func() { p.shown[r.URL] = d.body })
	}
}

func (p *pages) shownAt(url string) (d *draft) {
	p.change(func() {
		if body, found := p.shown[url]; found {
			d = &draft{Answer: Answer{Status: http.StatusOK}, body: body}
		}
	})
	return d
}

func (s *Source) noteUnsealed(r Request) {
	s.pages.change(func() {
		if s.pages.facts.Unsealed == "" {
			s.pages.facts.Unsealed = r.Method + " " + match.ParseURL(r.URL).Path
		}
	})
}

// choosePages asks the app what it is, once.
func (s *Source) choosePages(ctx context.Context) error {
	if p := &s.pages; s.app != nil && !p.isLive {
		p.choosing.Do(func() { p.mode, p.err = s.chooseMode(ctx) })
	}
	return s.pages.err
}

// decidePage answers what depends on the mode, and gives nil for all else.
func (s *Source) decidePage(ctx context.Context, r Request) (*draft, error) {
	if err := s.choosePages(ctx); err != nil {
		return nil, err
	}
	switch {
	case s.pages.mode == rendered && s.goesToServer(r):
		return s.fromServer(ctx, r)
	case s.pages.mode == recorded && s.app.serves(match.ParseURL(r.URL)) && !anyFits(s.app.codePaths, r):
		return s.recordedPage(r)
	}
	return nil, nil
}

// recordedPage answers from the card with a rendered page, or with data that may name the page's files.
func (s *Source) recordedPage(r Request) (*draft, error) {
	isPage := r.Kind == card.KindDocument
	if !isPage && (r.Kind != card.KindFetch && r.Kind != card.KindXHR || s.IsCode(r)) {
		return nil, nil
	}
	r.URL = s.pages.renames.undo(r.URL)
	r = s.asRecorded(r)
	result, err := s.matcher.Peek(match.Request(r))
	if err != nil || result.Miss != nil {
		return nil, err
	}
	if isPage {
		if _, is, err := s.renderedPage(&s.card.Exchanges[result.Picks[0].Body]); !is {
			return nil, err
		}
		s.pages.change(func() { s.pages.facts.Recorded = true })
	}
	if result, err = s.matcher.Match(match.Request(r)); err != nil || result.Miss != nil {
		return nil, err
	}
	d, err := s.fromCard(r, result)
	if err == nil {
		err = s.pages.renames.apply(d, isPage)
		s.pages.show(r, d)
	}
	return d, err
}

// watchPage notes a page that the app rendered outside the seal, or failed to.
func (s *Source) watchPage(r Request, d *draft) error {
	if r.Kind != card.KindDocument || d.From != evidence.FromApp || s.pages.mode == rendered || s.pages.isLive || s.app.isFolder.Load() {
		return nil
	}
	var was outcome
	isRendered := framework.IsRendered(d.Header, d.body.data)
	if i := s.counterpart(r); i >= 0 && s.card.Exchanges[i].Response != nil {
		x := &s.card.Exchanges[i]
		_, wasRendered, err := s.renderedPage(x)
		if err != nil {
			return err
		}
		was, isRendered = outcomeOf(x.Response.Status, canonical(x.Response.Header), nil), isRendered || wasRendered && !s.isShell(d)
	}
	if isRendered && s.calls == nil {
		s.noteUnsealed(r)
	}
	s.noteFault(r, was, outcomeOf(d.Status, d.Header, nil))
	return nil
}

// renderedPage reports whether a recorded exchange is a page that its server made from data.
func (s *Source) renderedPage(x *card.Exchange) (body []byte, is bool, err error) {
	if x.Kind != card.KindDocument || x.Response == nil || !isPage(x.Response) || weburl.OriginOf(match.ParseURL(x.Request.URL)) != originOf(s.card) {
		return nil, false, nil
	}
	if body, err = card.ReadBlob(s.bodies, x.Response.Body); err != nil {
		return nil, false, err
	}
	causedCall := func(call card.Exchange) bool { return call.CausedBy == x.Request.Method+" "+x.Request.URL }
	return body, framework.IsRendered(canonical(x.Response.Header), body) || s.card.Server != nil && slices.ContainsFunc(s.card.Exchanges, causedCall), nil
}

// isShell reports whether the app's page is a plain file, and so code, whatever served the card's.
func (s *Source) isShell(d *draft) bool {
	return d.Status == http.StatusOK && (s.app.isFolder.Load() || framework.IsFile(d.Header) ||
		bytes.Contains(d.body.data, []byte("/@vite/client")) && !framework.IsRendered(d.Header, d.body.data))
}

// probe is a rendered page of the card, beside what the app sends for its URL to a visitor.
type probe struct {
	recorded []byte
	status   int
	app      *draft
}

func (s *Source) chooseMode(ctx context.Context) (pageMode, error) {
	if s.calls != nil && s.card.Server != nil {
		return rendered, nil
	}
	madeCalls := func() bool { return false }
	if c := s.calls; c != nil {
		c.change(func() { c.trying = true })
		defer c.change(func() { c.trying = false })
		madeCalls = func() (made bool) {
			c.change(func() { made = c.tried > 0 })
			return made
		}
	}
	probes, err := s.probePages(ctx)
	switch {
	case err != nil || len(probes) == 0:
		return asCode, err
	case s.isShell(probes[0].app):
		return asCode, nil
	}
	// A dev server's scripts cannot run in a build's page, nor a build's in a dev server's.
	mixed := slices.ContainsFunc(probes, func(p probe) bool {
		return framework.IsRendered(p.app.Header, p.app.body.data) && framework.IsDev(p.recorded) != framework.IsDev(p.app.body.data)
	})
	isWrite := func(x card.Exchange) bool {
		return x.Request.Method != http.MethodGet && weburl.Origin(x.Request.URL) == s.app.origin
	}
	needsNoData := !madeCalls() && !slices.ContainsFunc(s.card.Exchanges, isWrite) && !slices.ContainsFunc(probes, func(p probe) bool { return p.app.Status != p.status })
	switch {
	case s.calls != nil && (mixed || needsNoData):
		return rendered, nil
	case mixed:
		return asCode, nil
	}
	s.app.hasNoPages.Store(true)
	s.pages.renames, err = s.findRenames(ctx, probes)
	return recorded, err
}

func (s *Source) probePages(ctx context.Context) (probes []probe, err error) {
	asked := map[string]bool{}
	for i := range s.card.Exchanges {
		x := &s.card.Exchanges[i]
		r := Request{Method: http.MethodGet, URL: x.Request.URL, Header: http.Header{}, Kind: card.KindDocument}
		if x.Kind != card.KindDocument || asked[r.URL] || len(probes) == mostProbed || anyFits(s.app.dataPaths, r) || s.routeFor(r.Method, r.URL) != nil {
			continue
		}
		body, is, err := s.renderedPage(x)
		if !is {
			if err != nil {
				return nil, err
			}
			continue
		}
		d, err := s.app.file(ctx, r)
		if err != nil {
			return nil, err
		}
		if s.app.isFolder.Load() && d.Status == http.StatusNotFound {
			if index, err := s.app.orIndex(ctx, r, d); err == nil {
				d = index
			}
		}
		asked[r.URL], probes = true, append(probes, probe{body, x.Response.Status, d})
	}
	// A page that the router reached without loading it has files of its own too.
	for _, step := range s.card.Outcomes {
		address, _, _ := strings.Cut(step.URL, "#")
		r := Request{Method: http.MethodGet, URL: address, Header: http.Header{}, Kind: card.KindDocument}
		if len(probes) == 0 || len(probes) == mostProbed || asked[address] || weburl.Origin(address) != s.app.origin || anyFits(s.app.dataPaths, r) {
			continue
		}
		d, err := s.app.file(ctx, r)
		if err != nil {
			return nil, err
		}
		asked[address], probes = true, append(probes, probe{probes[0].recorded, http.StatusOK, d})
	}
	return probes, nil
}
