package appliance

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// CaptureSample captures the demo shop's bug, so that an empty library has something to show.
func (a *Appliance) CaptureSample(ctx context.Context) (model.CardSummary, error) {
	shop, err := demo.Start()
	if err != nil {
		return model.CardSummary{}, err
	}
	defer shop.Close()
	scenario, err := card.ParseScenario(demo.Scenario(shop.URL))
	if err != nil {
		return model.CardSummary{}, err
	}
	tunnel := &sampleTunnel{id: newID(), address: strings.Trim(strings.TrimPrefix(shop.URL, "http:"), "/"), done: make(chan struct{})}
	defer tunnel.Close()
	a.AttachTunnel(tunnel)
	draft, err := a.Capture(ctx, model.CaptureRequest{Scenario: scenario, Tunnel: tunnel.id})
	if err != nil {
		return model.CardSummary{}, err
	}
	return a.SaveDraft(ctx, draft.ID, model.SaveRequest{})
}

// sampleTunnel reaches the shop, and nothing else on the appliance's loopback.
type sampleTunnel struct {
	id, address string
	done        chan struct{}
	closing     sync.Once
}

func (t *sampleTunnel) ID() string            { return t.id }
func (t *sampleTunnel) Done() <-chan struct{} { return t.done }

func (t *sampleTunnel) Close() error {
	t.closing.Do(func() { close(t.done) })
	return nil
}

func (t *sampleTunnel) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if address != t.address {
		return nil, fmt.Errorf("%s is not the demo shop", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
