package stage

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/capture"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// DesktopOptions describe a stage in a window, whose requests a real-time proxy answers.
type DesktopOptions struct {
	Card *card.Card
	// Bodies holds the card's blobs, and Blobs takes frames.
	Bodies card.Blobs
	Blobs  card.BlobStore
	// State restores the card's final state in place of the journey.
	State bool
	// Chrome is the browser's path.
	Chrome string
	// Proxy is the proxy's host and port, and TrustedKey its key.
	Proxy, TrustedKey string
}

// RouteRemap is what a proxy needs in order to answer a card's saved route.
func RouteRemap(c *card.Card) []card.Remap { return routeRemap(c) }

// Desktop opens a card in a Chrome with a window and DevTools. The stage outlives ctx.
func (e *Engine) Desktop(ctx context.Context, o DesktopOptions) (*Stage, error) {
	slot, err := e.desktopSlot(ctx, o)
	if err != nil {
		return nil, err
	}
	own := *o.Card
	s := e.newStage(slot, &own, o.Blobs, evidence.Options{State: o.State})
	world := &desktopWorld{Session: capture.New(capture.Options{Browser: s.browser, Blobs: o.Blobs}), outcomes: own.Outcomes}
	open := s.openURL
	if o.State {
		open, world.outcomes = s.openFinalState, nil
		world.StartTime = world.StartTime.Add(-time.Duration(own.Final.AtMS) * time.Millisecond)
	}
	s.world, s.files = world, o.Bodies
	s.scripts = injected.ForCapture(own.Seed).Shifted(own.StartTime.Sub(world.StartTime))
	return s.start(ctx, open)
}

func (e *Engine) desktopSlot(ctx context.Context, o DesktopOptions) (*slot, error) {
	identity, err := e.identity()
	if err != nil {
		return nil, err
	}
	s := &slot{}
	s.process, err = browser.Launch(ctx, browser.Options{
		Path: o.Chrome, Desktop: true, RealTime: true, Sandbox: !e.unsandboxed, TrustedKey: o.TrustedKey, Patience: e.config.Patience,
	})
	if err != nil {
		return nil, &Error{CodeNoBrowser, err.Error()}
	}
	var listenErr error
	s.proxy, listenErr = intercept.Listen(identity)
	s.context, err = s.process.NewContext(ctx, "https://"+o.Proxy)
	if err := errors.Join(listenErr, err); err != nil {
		e.discard(s)
		return nil, explain(err)
	}
	return s, nil
}

// HandOver leaves a desktop stage to the person before it, until they close its tabs or ctx ends.
// ready is told what could not be restored.
func (s *Stage) HandOver(ctx context.Context, ready func(warnings []string)) error {
	left, err := s.browser.HandOver(ctx)
	if err != nil {
		return explain(err)
	}
	ready(s.progress.warnings)
	select {
	case <-left:
	case <-s.slot.process.Dead():
	case <-ctx.Done():
	}
	return nil
}

// desktopWorld keeps real time, as a capture does. It sees no answers, so it
// gives each step the time that it had in the capture.
type desktopWorld struct {
	*capture.Session
	outcomes []card.Outcome
	// lag is how far behind the capture the latest step began.
	lag float64
}

// Serve is never called by the browser, which has another proxy.
func (w *desktopWorld) Serve(call intercept.Call) { call.Drop() }

func (w *desktopWorld) CatchUp(ctx context.Context, n int) error {
	// A person's long pauses are not worth sitting through.
	const longestWaitMS = 3000
	if n < 1 || n > len(w.outcomes) {
		return nil
	}
	recorded := w.outcomes[n-1].StartMS
	for due := min(recorded+w.lag, w.Now().MS+longestWaitMS); w.Now().MS < due; {
		if err := w.Pass(ctx, due); err != nil {
			return err
		}
	}
	w.lag = w.Now().MS - recorded
	return nil
}
