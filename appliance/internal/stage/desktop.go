package stage

import (
	"context"
	"time"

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

// Desktop opens a card in a Chrome with a window and DevTools. It is a replay in real time. The stage outlives ctx.
func (e *Engine) Desktop(ctx context.Context, o DesktopOptions) (*Stage, error) {
	lease, err := e.browsers.Desktop(ctx, o.Chrome, o.Proxy, o.TrustedKey)
	if err != nil {
		return nil, explain(err)
	}
	own := *o.Card
	world := &desktopWorld{Session: capture.New(capture.Options{Browser: lease.Context, Blobs: o.Blobs}), outcomes: own.Outcomes}
	if o.State {
		world.outcomes, world.StartTime = nil, world.StartTime.Add(-time.Duration(own.Final.AtMS)*time.Millisecond)
	}
	s := newStage(parts{
		lease: lease, world: world, scripts: injected.ForCapture(own.Seed).Playing(&own, evidence.Options{State: o.State}).Shifted(own.StartTime.Sub(world.StartTime)),
		options: evidence.Options{State: o.State}, card: &own, blobs: o.Blobs, files: o.Bodies,
	})
	r := &replaying{Stage: s}
	s.mode = r
	return s.start(ctx, r.open)
}

// HandOver leaves a desktop stage to the person before it, until they close its tabs or ctx ends.
// ready is told what could not be restored.
func (s *Stage) HandOver(ctx context.Context, ready func(warnings []string)) error {
	left, err := s.tabs.Browser.HandOver(ctx)
	if err != nil {
		return explain(err)
	}
	ready(s.runner.Warnings)
	select {
	case <-left:
	case <-s.lease.Process.Dead():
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
