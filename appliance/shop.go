package appliance

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"sync"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// CaptureSample captures the demo shop's bug, so that an empty library has something to show.
func (a *Appliance) CaptureSample(ctx context.Context) (model.CardSummary, error) {
	t, err := a.startShop()
	if err != nil {
		return model.CardSummary{}, err
	}
	defer t.Close()
	scenario, err := card.ParseScenario(demo.Scenario(t.shop.URL))
	if err != nil {
		return model.CardSummary{}, err
	}
	draft, err := a.Capture(ctx, model.CaptureRequest{Scenario: scenario, Tunnel: t.id})
	if err != nil {
		return model.CardSummary{}, err
	}
	return a.SaveDraft(ctx, draft.ID, model.SaveRequest{})
}

// RecordDemo opens a capture on a demo shop of its own, which ends with the stage.
func (a *Appliance) RecordDemo(ctx context.Context, viewport card.Viewport) (model.Stage, error) {
	t, err := a.startShop()
	if err != nil {
		return model.Stage{}, err
	}
	scenario := &card.Scenario{Name: "demo-shop", URL: t.shop.URL, Viewport: viewport}
	view, err := a.OpenStage(ctx, model.StageRequest{Capture: &model.CaptureRequest{Scenario: scenario, Tunnel: t.id}})
	s, open := a.stages.get(view.ID)
	go func() {
		if open {
			<-s.Done()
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
func (a *Appliance) startShop() (*shopTunnel, error) {
	shop, err := demo.Start()
	if err != nil {
		return nil, err
	}
	t := &shopTunnel{id: newID(), shop: shop, done: make(chan struct{})}
	a.AttachTunnel(t)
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
