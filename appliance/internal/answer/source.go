package answer

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Config is what one run is answered from.
type Config struct {
	Card   *card.Card
	Bodies card.Blobs
	// Ledger must hold a value before the request that carries it is answered.
	Ledger *match.Ledger
	Run    evidence.Options
	// App, when not nil, takes GET requests for the card's own URLs.
	App http.RoundTripper
	// Dial reaches the servers of Run.Routes.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Secrets are for the app's own server.
	Secrets Secrets
	// Now is the real time; nil is time.Now.
	Now func() time.Time
}

// Source answers the requests of one run. It is safe for concurrent use.
type Source struct {
	card    *card.Card
	bodies  card.Blobs
	now     func() time.Time
	matcher *match.Matcher
	layouts func() map[string]layout
	// app is nil when the card's own code runs.
	app      *app
	routes   []*route
	client   http.RoundTripper
	remaps   []remap
	overlays []*overlay
	rules    *match.Rules
	findings findings
	pages    pages
	secrets  Secrets
	// calls is nil unless the app's server is sealed.
	calls *calls
}

// New checks a run's options against its card.
func New(c Config) (*Source, error) {
	s := &Source{card: c.Card, bodies: c.Bodies, now: c.Now, matcher: match.New(c.Card, c.Bodies, c.Ledger, c.Run.State)}
	if c.App == nil && !c.Run.State && len(c.Run.Overlays)+len(c.Run.Routes) == 0 {
		s.matcher.OwnCode()
	}
	if s.now == nil {
		s.now = time.Now
	}
	s.layouts = sync.OnceValue(func() map[string]layout { return layoutsOf(c.Card) })
	var err error
	if s.app, err = newApp(c, s.layouts); err != nil {
		return nil, err
	}
	if err = s.follow(c.Run.Match); err != nil {
		return nil, err
	}
	if s.routes, s.client, err = newRoutes(c); err != nil {
		return nil, err
	}
	if s.remaps, err = newRemaps(c); err != nil {
		return nil, err
	}
	if err = s.addOverlays(c.Run.Overlays); err != nil {
		return nil, err
	}
	s.setUpPages(c)
	return s, nil
}

// Answer plans the answer to a request. An error ends the run: the app or a
// route is down, an overlay does not apply, or the card cannot be read.
func (s *Source) Answer(ctx context.Context, r Request) (*Answer, error) {
	if r.Header == nil {
		r.Header = http.Header{}
	}
	if r.Method == http.MethodOptions && r.Header.Get(requestMethod) != "" {
		r.Kind = card.KindPreflight
	}
	if s.app != nil && r.Kind == card.KindFetch && r.Header.Get("Sec-Fetch-Mode") == "navigate" {
		r.Kind = card.KindDocument // a service worker passes a navigation on
	}
	d, err := s.decide(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := s.applyOverlays(r, d); err != nil {
		return nil, err
	}
	s.tellTokens(r, d)
	return s.plan(r, d), nil
}

// tellTokens lets the page send a token that it got from a route or an overlay.
func (s *Source) tellTokens(r Request, d *draft) {
	if d.From == evidence.FromRoute || d.From == evidence.FromCard && len(s.overlaysFor(r, d.Exchange)) > 0 {
		s.matcher.Tell(fmt.Append(nil, d.Header))
		if isAlwaysData(r.Kind) || r.Kind.IsCode() {
			s.matcher.Tell(d.body.data)
		}
	}
}

func (s *Source) decide(ctx context.Context, r Request) (*draft, error) {
	if rt := s.routeFor(r.Method, r.URL); rt != nil {
		rt.used.Store(true)
		return s.fromRoute(ctx, rt, r)
	}
	if s.isReloadChannel(r) {
		return s.reloadChannel(r)
	}
	if d, err := s.decidePage(ctx, r); d != nil || err != nil {
		return d, err
	}
	if s.IsCode(r) {
		return s.fromApp(ctx, r)
	}
	result, err := s.matcher.Match(match.Request(s.asRecorded(r)))
	if err != nil {
		return nil, err
	}
	if result.Miss == nil {
		if r.Kind == card.KindPreflight && !s.answersPreflight(r, result.Picks[0].Exchange) {
			return s.preflight(r)
		}
		s.noteRepeat(r, result)
		d, err := s.fromCard(r, result)
		if err == nil && s.answersPost(r, d) {
			return s.postedPage(ctx, r, d, result)
		}
		return d, err
	}
	return s.afterMiss(ctx, r, result.Miss)
}

// afterMiss tries what may answer in place of the card's own match.
func (s *Source) afterMiss(ctx context.Context, r Request, miss *match.Miss) (*draft, error) {
	if r.Kind == card.KindPreflight {
		return s.preflight(r)
	}
	if index, ok := s.remapFor(r.Method, r.URL); ok {
		result, err := s.matcher.Assign(index)
		if err != nil {
			return nil, err
		}
		return s.fromCard(r, result)
	}
	if s.app.mayBeReloadChannel(r) {
		return silence(r), nil
	}
	if s.matcher.Ignores(r.URL) {
		return ignored(r), nil
	}
	if d, err := s.app.dataFile(ctx, r); d != nil || err != nil {
		return d, err
	}
	return s.missed(r, miss), nil
}

func (s *Source) missed(r Request, miss *match.Miss) *draft {
	return &draft{Answer: Answer{From: evidence.FromMiss, Miss: s.describe(r, miss)}, ending: card.EndFailed}
}

func (s *Source) describe(r Request, miss *match.Miss) *evidence.Miss {
	described := &evidence.Miss{Method: r.Method, URL: r.URL, Reason: miss.Reason, Mend: miss.Mend, Kind: r.Kind, Data: s.wantsData(r) && !isPrefetch(r), Step: r.At.Step}
	purpose := s.matcher.PurposeOf(match.Request(r))
	described.Write, described.Report = purpose == match.Writes, purpose == match.Reports
	if miss.Nearest >= 0 {
		described.Nearest, described.NearestExchange = s.card.Exchanges[miss.Nearest].Request.URL, &miss.Nearest
	}
	return described
}

// Fetch returns a script or a source map as the run would get it, with no effect on the run.
func (s *Source) Fetch(ctx context.Context, url string) ([]byte, error) {
	r := Request{Method: http.MethodGet, URL: url, Header: http.Header{}, Kind: card.KindSourceMap}
	var (
		d   *draft
		err error
	)
	switch rt, shown := s.routeFor(r.Method, url), s.pages.shownAt(url); {
	case shown != nil:
		d = shown
	case rt != nil:
		d, err = s.fromRoute(ctx, rt, r)
	case s.IsCode(r):
		d, err = s.app.file(ctx, r)
	default:
		var result *match.Result
		if result, err = s.matcher.Peek(match.Request(r)); err == nil && result.Miss == nil {
			d, err = s.fromCard(r, result)
		}
	}
	if err != nil {
		return nil, err
	}
	if d == nil || d.Status != http.StatusOK {
		return nil, fmt.Errorf("this run has no %s", url)
	}
	body, err := d.body.open(0, d.body.size)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return sources.WithMapHeader(text, d.Header), err
}
