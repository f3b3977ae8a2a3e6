// Package sample captures the demo shop inside the appliance.
package sample

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"sync"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/appliance/stages"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Shops starts a demo shop for each capture.
type Shops struct {
	network *reach.Network
	stages  *stages.Manager
	drafts  *drafts.Folder
}

func New(network *reach.Network, stages *stages.Manager, drafts *drafts.Folder) *Shops {
	return &Shops{network: network, stages: stages, drafts: drafts}
}

// Capture captures the demo shop's bug, so that an empty library has something to show.
func (s *Shops) Capture(ctx context.Context) (model.CardSummary, error) {
	t, err := s.startShop()
	if err != nil {
		return model.CardSummary{}, err
	}
	defer t.Close()
	scenario, err := card.ParseScenario(demo.Scenario(t.shop.URL))
	if err != nil {
		return model.CardSummary{}, err
	}
	draft, err := s.stages.Capture(ctx, model.CaptureRequest{Scenario: scenario, Tunnel: t.id})
	if err != nil {
		return model.CardSummary{}, err
	}
	return s.drafts.Save(ctx, draft.ID, model.SaveRequest{})
}

// Record opens a capture on a demo shop of its own, which ends with the stage.
func (s *Shops) Record(ctx context.Context, viewport card.Viewport) (model.Stage, error) {
	t, err := s.startShop()
	if err != nil {
		return model.Stage{}, err
	}
	scenario := &card.Scenario{Name: "demo-shop", URL: t.shop.URL, Viewport: viewport}
	view, err := s.stages.Open(ctx, model.StageRequest{Capture: &model.CaptureRequest{Scenario: scenario, Tunnel: t.id}})
	closed, notOpen := s.stages.Done(view.ID)
	go func() {
		if notOpen == nil {
			<-closed
		}
		_ = t.Close()
	}()
	return view, err
}

// shopTunnel stands for a caller whose loopback has the demo shop and nothing else.
type shopTunnel struct {
	id      string
	shop    *demo.Shop
	done    chan struct{}
	closing sync.Once
}

// startShop starts a demo shop that ends with its tunnel.
func (s *Shops) startShop() (*shopTunnel, error) {
	shop, err := demo.Start()
	if err != nil {
		return nil, err
	}
	t := &shopTunnel{id: ids.New(), shop: shop, done: make(chan struct{})}
	s.network.Attach(t)
	return t, nil
}

func (t *shopTunnel) ID() string            { return t.id }
func (t *shopTunnel) Done() <-chan struct{} { return t.done }

func (t *shopTunnel) Close() error {
	t.closing.Do(func() { close(t.done) })
	return t.shop.Close()
}

func (t *shopTunnel) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if u, err := url.Parse(t.shop.URL); err != nil || address != u.Host {
		return nil, fmt.Errorf("%s is not the demo shop; record an app on localhost with `reprobox record`", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
