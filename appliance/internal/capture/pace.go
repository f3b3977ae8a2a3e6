package capture

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Start does nothing: the browser of a capture keeps its own time.
func (s *Session) Start(context.Context) error { return nil }

// Tick waits for a frame, or returns the picture of tab if encoding is not nil.
func (s *Session) Tick(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	if encoding == nil {
		return nil, s.Pass(ctx, math.Inf(1))
	}
	s.afterInput()
	drawn, err := tab.Draw(ctx, 0, encoding)
	return drawn.Picture, err
}

// Pass waits for about a frame.
func (s *Session) Pass(ctx context.Context, untilMS float64) error {
	s.afterInput()
	leftMS := min(untilMS-s.Now().MS, float64(browser.FrameInterval.Milliseconds()))
	timer := time.NewTimer(time.Duration(leftMS * float64(time.Millisecond)))
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Settle waits until the page has no task left, and for a navigation that it has begun.
// A replay does, so a step must not overtake the work of the one before it here either.
func (s *Session) Settle(ctx context.Context) error {
	for _, r := range s.Browser.Realms() {
		if !r.Target.IsWorker() {
			if err := r.Start(injected.AwaitRest).Result(ctx, nil); !errors.Is(err, browser.ErrGone) {
				return err
			}
		}
	}
	return nil
}

// BeforeInput waits until the page has done all that the answers so far have set off.
// As in a replay, it then gets no more until time passes.
func (s *Session) BeforeInput(ctx context.Context) (waited bool, err error) {
	s.afterInput()
	s.turns.awaitInput(ctx)
	// That may take seconds, for which no data should wait.
	if err := s.Settle(ctx); err != nil {
		return false, err
	}
	s.gate.shut()
	return true, s.Settle(ctx)
}

func (s *Session) afterInput() {
	s.gate.open()
	s.turns.afterInput()
}

// Restless is always true: in real time anything may be moving.
func (s *Session) Restless(context.Context) (bool, error) { return true, nil }

// CatchUp does nothing, for a capture is never behind.
func (s *Session) CatchUp(context.Context, int) error { return nil }

// FillStorage runs work.
func (s *Session) FillStorage(_ context.Context, work func() error) error { return work() }

// FullPage returns a PNG of all of a tab's page.
func (s *Session) FullPage(ctx context.Context, tab *browser.Tab) ([]byte, error) {
	return tab.FullPage(ctx, func() error { return nil })
}

// Quiet waits for the requests in flight, for up to limitMS since each began.
func (s *Session) Quiet(ctx context.Context, limitMS float64) error {
	return s.awaitExchanges(ctx, limitMS, func(x card.Exchange) bool { return !isStream(x) })
}

// BeforePicture waits for the images, fonts and styles in flight, but not for
// data: a picture may be meant to show the page waiting for it.
func (s *Session) BeforePicture(ctx context.Context) error {
	const limitMS = 3000
	return s.awaitExchanges(ctx, limitMS, func(x card.Exchange) bool {
		return x.Kind == card.KindImage || x.Kind == card.KindFont || x.Kind == card.KindStylesheet
	})
}

func (s *Session) awaitExchanges(ctx context.Context, limitMS float64, which func(card.Exchange) bool) error {
	// One quiet frame is not enough: an answer often leads to the next request.
	const quietFrames = 2
	end := s.Now().MS + limitMS
	for quiet := 0; quiet < quietFrames && s.Now().MS < end; quiet++ {
		if err := s.Pass(ctx, end); err != nil {
			return err
		}
		now := s.Now().MS
		if slices.ContainsFunc(s.recorder.InFlight(s.kindOf), func(x card.Exchange) bool { return now-x.Start.MS < limitMS && which(x) }) {
			quiet = -1
		}
	}
	return nil
}

func isStream(x card.Exchange) bool {
	if x.Kind == card.KindWebSocket || x.Kind == card.KindEventSource || x.Kind == card.KindMedia {
		return x.Response != nil
	}
	return x.Response != nil && (strings.Contains(x.Response.Header.Get("Content-Type"), "event-stream") || len(x.Response.Chunks) > 1 && x.Response.Header.Get("Content-Length") == "" && !x.Kind.IsCode())
}
