package seal

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Record starts the server for a capture of the pages at address. Its calls reach
// their real backends from the caller's machine.
func (s *Server) Record(ctx context.Context, address, seed string, blobs card.BlobStore) error {
	if s == nil {
		return nil
	}
	r := &recorder{server: s, origin: weburl.Origin(address), blobs: blobs}
	r.calls = intercept.NewRecorder(intercept.RecorderOptions{Transport: r, Blobs: blobs, Now: r.now})
	return s.start(ctx, r, serverlink.Start{Seed: seed})
}

// Follow gives a capture's server the page's clock. Calls before that count as made at its start.
func (s *Server) Follow(now func() card.Moment) {
	if s != nil {
		s.recorder().clock.Store(&now)
	}
}

func (s *Server) recorder() *recorder { return (*s.role.Load()).(*recorder) }

type recorder struct {
	server *Server
	origin string
	blobs  card.BlobStore
	calls  *intercept.Recorder
	clock  atomic.Pointer[func() card.Moment]

	mu     sync.Mutex
	minted []match.Minted
}

func (r *recorder) now() card.Moment {
	if now := r.clock.Load(); now != nil {
		return (*now)()
	}
	return card.Moment{}
}

func (r *recorder) serve(call intercept.Call, cause string, minted match.Minted) {
	r.mu.Lock()
	r.minted = append(r.minted, minted)
	r.mu.Unlock()
	// It travels with the exchange until the capture ends.
	call.Request.Header.Set(serverlink.HeaderCause, cause)
	if err := r.calls.Relay(call); err != nil {
		call.Drop()
	}
}

// RoundTrip has the caller let a call through.
func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL, request.Host = &url.URL{Scheme: "http", Host: serverlink.Host, Path: serverlink.PathPass}, ""
	request.Header.Del(serverlink.HeaderCause)
	response, err := r.server.link.RoundTrip(request)
	if err == nil && response.Header.Get(serverlink.HeaderFailure) != "" {
		return nil, errors.Join(errors.New(response.Header.Get(serverlink.HeaderFailure)), response.Body.Close())
	}
	return response, err
}

// exchanges lists the calls so far. pages are the page's requests, which tell the cause where the server does not.
func (r *recorder) exchanges(pages []evidence.Request) []card.Exchange {
	calls := r.calls.Exchanges(func(string, string, int) card.Kind { return card.KindServer })
	for i := range calls {
		x := &calls[i]
		if method, path, told := strings.Cut(x.Request.Header.Get(serverlink.HeaderCause), " "); told {
			x.CausedBy = method + " " + r.origin + path
		} else {
			x.CausedBy = r.causeAt(pages, x.Start.MS)
		}
		x.Kind, x.Request.Header = card.KindServer, x.Request.Header.Clone()
		x.Request.Header.Del(serverlink.HeaderCause)
		x.Request.Header.Del(serverlink.HeaderTicket)
	}
	return calls
}

// causeAt is the latest request for a page or for data that the server had not answered by a time.
func (r *recorder) causeAt(pages []evidence.Request, ms float64) string {
	for _, page := range slices.Backward(pages) {
		isFile := page.Kind != card.KindDocument && page.Kind != card.KindFetch && page.Kind != card.KindXHR
		if !isFile && page.StartMS <= ms && (page.EndMS == nil || *page.EndMS >= ms) && weburl.Origin(page.URL) == r.origin {
			return page.Method + " " + page.URL
		}
	}
	return ""
}

func requestOf(x card.Exchange) evidence.Request {
	request := evidence.Request{
		Method: x.Request.Method, URL: x.Request.URL, Kind: x.Kind, Step: x.Start.Step, From: evidence.FromLive,
		CausedBy: x.CausedBy, Failed: x.Ending == card.EndFailed, StartMS: x.Start.MS,
	}
	if x.Ending != card.EndOpen {
		request.EndMS = &x.End.MS
	}
	if x.Response != nil {
		request.Status = x.Response.Status
	}
	return request
}

func (r *recorder) traffic(run *evidence.Run, report serverlink.Report) error {
	run.Server.Output = scrubbed(run.Server.Output, nil)
	var calls []evidence.Request
	for _, x := range r.exchanges(run.Requests) {
		calls = append(calls, requestOf(x))
	}
	run.Requests = merged(run.Requests, calls)
	if i := slices.IndexFunc(report.Outside, func(o serverlink.Outside) bool { return !o.NotHTTP }); i >= 0 {
		return &serverlink.Failure{Code: model.CodeServerNotAttached, Message: "the app's server connected to " + report.Outside[i].Name +
			" past the proxy, so the card would lack that data; have its HTTP client obey HTTP_PROXY and HTTPS_PROXY, also for the loopback. " +
			"If that is a database, start the server yourself and leave out --serve"}
	}
	return nil
}

func (r *recorder) close() { _ = r.calls.Stop() }

// Finish ends a capture's recording, and adds the server's calls to its card. ledger is the page's,
// whose values the server may have passed on.
func (s *Server) Finish(c *card.Card, ledger *match.Ledger) error {
	if s == nil {
		return nil
	}
	r, report := s.recorder(), s.report()
	if err := r.calls.Stop(); err != nil {
		return err
	}
	var pages []evidence.Request
	for _, x := range c.Exchanges {
		pages = append(pages, requestOf(x))
	}
	for _, minted := range r.minted {
		ledger.Add(minted)
	}
	calls := r.exchanges(pages)
	if err := match.MarkMinted(calls, r.blobs, ledger); err != nil {
		return err
	}
	for _, x := range calls {
		at := sort.Search(len(c.Exchanges), func(i int) bool { return c.Exchanges[i].Start.MS > x.Start.MS })
		c.Exchanges = slices.Insert(c.Exchanges, at, x)
	}
	c.Server = &card.Server{Attached: report.Attached}
	for _, o := range report.Outside {
		c.Limitations = append(c.Limitations, card.Limitation{
			Code: "server_database", Detail: "the app's server used " + o.Name + ", which is not HTTP: the card holds the pages that it rendered, and not that data",
		})
	}
	return nil
}
