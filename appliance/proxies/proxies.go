// Package proxies answers a browser of the caller's own from a card.
package proxies

import (
	"bytes"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/cardproxy"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Manager holds the open proxies of this process.
type Manager struct {
	life    *life.Life
	cards   *cards.Library
	network *reach.Network
	planner *plan.Planner

	open ids.Table[*sealedProxy]
}

func New(life *life.Life, cards *cards.Library, network *reach.Network, planner *plan.Planner) *Manager {
	return &Manager{life: life, cards: cards, network: network, planner: planner}
}

const (
	// proxyPatience is how long a new proxy waits for its caller's socket.
	proxyPatience = time.Minute
	maxProxies    = 256
)

// sealedProxy answers a browser that is the caller's own.
type sealedProxy struct {
	*cardproxy.Proxy
	reach *reach.Reach
	// unclaimed ends the proxy unless a socket stops it first.
	unclaimed *time.Timer
	close     func()
}

// Open makes a proxy that answers from a card in real time. [Manager.Serve] brings it its connections.
func (m *Manager) Open(ctx context.Context, req model.ProxyRequest) (model.Proxy, error) {
	if err := m.life.Accepting(); err != nil {
		return model.Proxy{}, err
	}
	if o := req.Options; o.Live || o.Trace || o.Measure || o.Coverage || o.Decisions {
		return model.Proxy{}, fault.Invalidf(model.CodeBadOptions, "a proxy is sealed and drives no browser; leave out live, trace, measure, coverage and decisions")
	}
	if len(m.open.All()) >= maxProxies {
		return model.Proxy{}, fault.New(fault.Busy, model.CodeTooManyStages, "%d proxies are open, which is the most; let one end first", maxProxies)
	}
	opened, err := m.cards.Open(ctx, req.Card)
	if err != nil {
		return model.Proxy{}, err
	}
	view, err := m.start(ctx, opened, req)
	if err != nil {
		_ = opened.Close()
	}
	return view, err
}

func (m *Manager) start(ctx context.Context, opened *cardstore.OpenedCard, req model.ProxyRequest) (model.Proxy, error) {
	if err := m.planner.CheckReplay(ctx, opened, model.RunRequest{Options: req.Options, Tunnel: req.Tunnel}); err != nil {
		return model.Proxy{}, err
	}
	if err := plan.RefuseMCP(opened.Card, "whose steps a browser of your own cannot play; use `reprobox open` without --headed, or `reprobox run`"); err != nil {
		return model.Proxy{}, err
	}
	view, err := describeProxy(opened.Card, req.Options.State)
	if err != nil {
		return view, err
	}
	options := req.Options
	if options.State && options.App == "" {
		options.Remaps = slices.Concat(options.Remaps, stage.RouteRemap(opened.Card))
	}
	p := &sealedProxy{}
	if p.reach, err = m.network.For(req.Tunnel, options, nil); err != nil {
		return view, err
	}
	if err := m.connect(ctx, p, opened, options); err != nil {
		p.reach.Close()
		return view, err
	}
	view.ID, view.Card, view.TrustedKey = ids.New(), opened.Summary.ID, p.TrustedKey
	p.close = sync.OnceFunc(func() {
		m.open.Remove(view.ID)
		p.Close()
		p.reach.Close()
		_ = opened.Close()
	})
	p.unclaimed = time.AfterFunc(proxyPatience, p.close)
	m.open.Add(view.ID, p)
	return view, nil
}

// connect starts the proxy, and the app's server, which ends with the proxy's reach.
func (m *Manager) connect(ctx context.Context, p *sealedProxy, opened *cardstore.OpenedCard, options evidence.Options) error {
	planned := stage.ReplayOptions{Card: opened.Card, Run: options}
	err := m.planner.WithServer(ctx, &planned, p.reach, model.Backend{}, true)
	if err != nil {
		return err
	}
	p.reach.OnClose(planned.Server.Close)
	p.Proxy, err = cardproxy.New(answer.Config{Card: opened.Card, Bodies: opened, Run: options, App: p.reach.App, Dial: p.reach.Dial, Secrets: planned.Secrets})
	if err != nil {
		return err
	}
	if err = p.Seal(ctx, planned.Server, opened.Card); err != nil {
		p.Close()
	}
	return err
}

func describeProxy(c *card.Card, fromState bool) (view model.Proxy, err error) {
	view = model.Proxy{URL: c.URL, Environment: c.Environment, Time: c.StartTime}
	state := c.Initial
	if fromState {
		state = c.Final
		view.URL, view.Time = state.URL, c.StartTime.Add(time.Duration(state.AtMS)*time.Millisecond)
	}
	var storage bytes.Buffer
	view.Warnings, err = importer.ExportStorage(&storage, state)
	view.StorageState = storage.Bytes()
	return view, err
}

// Serve gives a proxy the connections of the listener that open returns,
// and ends the proxy when that listener ends.
func (m *Manager) Serve(id string, open func() (net.Listener, error)) error {
	p, found := m.open.Get(id)
	if !found {
		return proxyNotFound(id)
	}
	if !p.unclaimed.Stop() {
		return fault.New(fault.Conflict, model.CodeStageState, "the proxy %s has its socket already; open another proxy", id)
	}
	defer p.close()
	listener, err := open()
	if err != nil {
		return err
	}
	defer listener.Close()
	defer context.AfterFunc(m.life.Context(), func() { _ = listener.Close() })()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return nil // The caller has hung up.
		}
		p.Admit(conn)
	}
}

// Traffic tells what a proxy has been asked so far.
func (m *Manager) Traffic(id string) (model.ProxyTraffic, error) {
	p, found := m.open.Get(id)
	if !found {
		return model.ProxyTraffic{}, proxyNotFound(id)
	}
	t := p.Traffic(m.life.Context())
	traffic := model.ProxyTraffic{Requests: t.Requests, Missed: t.Missed, Misses: lists.OrEmpty(t.Misses), Overlays: t.Overlays, UnusedRoutes: t.UnusedRoutes}
	if err := p.reach.Blame(t.Err); err != nil {
		traffic.Error = err.Error()
	}
	return traffic, nil
}

func proxyNotFound(id string) error {
	return fault.NotFoundf(model.CodeNotFound, "there is no proxy %.80q; a proxy ends with its socket, so open another", id)
}
