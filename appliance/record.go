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

// EndRecording is [Appliance.StopCapture] for a journey that a person made. It
// waits for their last input, and ends the journey with a picture.
func (a *Appliance) EndRecording(ctx context.Context, id string) (model.Draft, error) {
	_, err := onStage(ctx, a, id, func(ctx context.Context, s *liveStage) (struct{}, error) {
		if s.recording == nil {
			return struct{}{}, nil
		}
		return struct{}{}, s.EndRecording(ctx)
	})
	if err != nil {
		a.log.Warn().Err(err).Str("stage", id).Msg("a recording ends without its last picture")
	}
	return a.StopCapture(ctx, id)
}

// RecordDemo opens a capture on a demo shop of its own, which ends with the stage.
func (a *Appliance) RecordDemo(ctx context.Context, viewport card.Viewport) (model.Stage, error) {
	shop, err := demo.Start()
	if err != nil {
		return model.Stage{}, err
	}
	t := &shopTunnel{id: newID(), shop: shop, done: make(chan struct{})}
	a.AttachTunnel(t)
	scenario := &card.Scenario{Name: "demo-shop", URL: shop.URL, Viewport: viewport}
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

// DraftCard returns what a draft would save, which is redacted already.
func (a *Appliance) DraftCard(ctx context.Context, id string) (*card.Card, error) {
	if _, err := a.Draft(ctx, id); err != nil {
		return nil, err
	}
	file, err := card.Open(a.draftPath(id, draftCard))
	if err != nil {
		return nil, err
	}
	return file.Card, file.Close()
}

// DraftPicture returns the picture that a draft's card would hold.
func (a *Appliance) DraftPicture(ctx context.Context, id string) ([]byte, error) {
	if _, err := a.Draft(ctx, id); err != nil {
		return nil, err
	}
	file, err := card.Open(a.draftPath(id, draftCard))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Card.Picture == nil {
		return nil, notFound(model.CodeNotFound, "the draft has no picture, as one from a HAR file never has")
	}
	return card.ReadBlob(file, file.Card.Picture)
}
