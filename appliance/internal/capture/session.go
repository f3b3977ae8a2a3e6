// Package capture runs a page against real servers in real time, and records it.
package capture

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Options set up a Session.
type Options struct {
	Browser *browser.Context
	Blobs   card.BlobStore
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy chooses the proxy for a request; nil asks the environment.
	Proxy func(*http.Request) (*url.URL, error)
	// Certificates are shown to the origins that they are filed under.
	Certificates map[string]tls.Certificate
	// AllowPage, when not nil, is asked before a tab opens a URL.
	AllowPage func(url string) error
	// App, when not nil, answers the requests for the app's code.
	App *answer.Source
}

// Session is the clock and the network of one capture.
type Session struct {
	Options
	// StartTime is page time 0.
	StartTime time.Time

	recorder *intercept.Recorder
	ledger   match.Ledger
	readings *readings.Log
	cache    cacheLog
	turns    *turns
	gate     gate
	step     atomic.Int64

	mu sync.Mutex
	// loads holds what DevTools told of each request, by method and URL.
	loads       map[string][]browser.LoadStarted
	loadBegan   chan struct{}
	limitations []card.Limitation
	appCode     []evidence.Code
	// pageFailure is why a tab's latest document did not load.
	pageFailure error
}

// New returns a session whose clock starts now.
func New(options Options) *Session {
	s := &Session{Options: options, StartTime: time.Now(), loads: map[string][]browser.LoadStarted{}, loadBegan: make(chan struct{}), turns: newTurns()}
	s.recorder = intercept.NewRecorder(intercept.RecorderOptions{
		Dial: options.Dial, Proxy: options.Proxy, Certificates: options.Certificates, Blobs: options.Blobs, Now: s.Now,
		BeforePart: s.awaitGate, BeforeEnd: s.awaitTurn,
	})
	s.readings = readings.NewLog(s.StartTime)
	s.ledger.Add(match.Minted{Clock: []int64{s.StartTime.UnixMilli()}})
	return s
}

// Ledger holds what the page has minted.
func (s *Session) Ledger() *match.Ledger { return &s.ledger }

// Readings holds what the page has read and drawn.
func (s *Session) Readings() *readings.Log { return s.readings }

// SignIn answers with a login when its origin asks for Basic authentication.
func (s *Session) SignIn(logins map[string]*url.Userinfo) {
	for origin, login := range logins {
		s.recorder.SignIn(origin, login)
	}
}

// Exchanges lists what has been recorded so far.
func (s *Session) Exchanges() []card.Exchange { return s.recorder.Exchanges(s.kindOf) }

// Close ends all connections.
func (s *Session) Close() {
	s.turns.stop()
	s.gate.open()
	_ = s.recorder.Stop()
}

// Now is the time since the start, and the step.
func (s *Session) Now() card.Moment { return s.momentAt(time.Now()) }

func (s *Session) momentAt(t time.Time) card.Moment {
	return card.Moment{MS: s.msAt(t), Step: int(s.step.Load())}
}

func (s *Session) msAt(t time.Time) float64 { return float64(t.Sub(s.StartTime).Microseconds()) / 1000 }

// BeginStep notes that step n starts to act or to watch now.
func (s *Session) BeginStep(n int) { s.step.Store(int64(n)) }

// Handle takes the browser's events.
func (s *Session) Handle(event browser.Event) {
	s.cache.handle(event, s.momentAt)
	s.turns.handle(event)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := event.(type) {
	case browser.DownloadStarted:
		s.readings.Loaded(e.URL)
	case browser.LoadStarted:
		s.readings.Loaded(e.URL)
		// A worker's own script is loaded for no document.
		if e.Kind == card.KindOther && (e.Loader == "" || e.Target.IsWorker()) {
			e.Kind = card.KindScript
		}
		key := e.Method + " " + e.URL
		s.loads[key] = append(s.loads[key], browser.LoadStarted{ID: e.ID, Target: e.Target, Kind: e.Kind, TopLevel: e.TopLevel, Loader: e.Loader})
		close(s.loadBegan)
		s.loadBegan = make(chan struct{})
	case browser.Told:
		notice := injected.ParseNotice(e.Payload)
		if notice.Minted != nil {
			s.ledger.Add(*notice.Minted)
		}
		if notice.Readings != nil {
			s.readings.Add(e.Target, *notice.Readings)
		}
		if l := notice.Limitation; l != nil {
			s.limited(l.Code, l.Detail)
		}
	case browser.LoadEnded:
		if blockedByEmbedderPolicy(e.Error) {
			s.limited("embedder_policy", "the page's Cross-Origin-Embedder-Policy blocked a load, which a replay lets through")
		}
	}
}

func (s *Session) kindOf(method, url string, nth int) card.Kind {
	s.mu.Lock()
	defer s.mu.Unlock()
	loads := s.loads[method+" "+url]
	if len(loads) == 0 {
		return card.KindOther
	}
	return loads[min(nth, len(loads)-1)].Kind
}

// loadOf waits for DevTools to tell of a request, which it may do a moment
// after the request has reached the proxy. Of the browser's own it never tells.
func (s *Session) loadOf(call intercept.Call) browser.LoadStarted {
	limit := time.NewTimer(time.Second)
	defer limit.Stop()
	for {
		s.mu.Lock()
		loads, began := s.loads[call.Request.Method+" "+call.URL], s.loadBegan
		s.mu.Unlock()
		if len(loads) > 0 {
			return loads[len(loads)-1]
		}
		select {
		case <-began:
		case <-limit.C:
			return browser.LoadStarted{Kind: card.KindOther}
		}
	}
}

// Serve takes the proxy's requests.
func (s *Session) Serve(call intercept.Call) {
	if intercept.ServeBlank(call) {
		return
	}
	header := call.Request.Header
	navigates := header.Get("Upgrade-Insecure-Requests") != "" || strings.HasPrefix(header.Get("Accept"), "text/html")
	topLevel := navigates && s.loadOf(call).TopLevel
	var err error
	if topLevel {
		s.notePageFailure(nil)
		if s.AllowPage != nil {
			err = s.AllowPage(call.URL)
		}
	}
	if err == nil {
		err = s.pass(call)
	}
	if err == nil {
		return
	}
	if !topLevel {
		call.Drop()
	}
	s.notePageFailure(err)
	head, body := intercept.ErrorPage("This page could not be opened", err.Error())
	call.Writer.Header()["Content-Type"] = head.Header["Content-Type"]
	call.Writer.WriteHeader(head.Status)
	_, _ = call.Writer.Write(body)
}

func (s *Session) pass(call intercept.Call) error {
	if s.App != nil && call.Request.Method == http.MethodGet {
		request := answer.Request{Method: http.MethodGet, URL: call.URL, Header: call.Request.Header, Kind: s.loadOf(call).Kind, At: s.Now()}
		if s.App.IsCode(request) {
			return s.serveCode(call, request)
		}
	}
	return s.recorder.Relay(call)
}

func (s *Session) notePageFailure(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pageFailure = err
}

// PageFailure is why the document that a tab last asked for did not load, or nil.
func (s *Session) PageFailure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pageFailure
}
