package capture

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Start sends the page frames until the session closes, as a screen would.
func (s *Session) Start(context.Context) error {
	go func() {
		frames := time.NewTicker(browser.FrameInterval)
		defer frames.Stop()
		for {
			select {
			case <-s.life.Done():
				return
			case <-frames.C:
				// A step that needs the browser reports what went wrong with it.
				_, _ = s.Tick(s.life, nil, nil)
			}
		}
	}()
	return nil
}

// Tick draws a frame now, and returns the picture of tab if encoding is not nil.
func (s *Session) Tick(ctx context.Context, pictured *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	s.drawing.Lock()
	defer s.drawing.Unlock()
	var picture []byte
	for _, tab := range s.Browser.OpenTabs() {
		wanted := encoding
		if tab != pictured {
			wanted = nil
		}
		drawn, err := tab.Draw(ctx, 0, wanted)
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return nil, err
		}
		if wanted != nil {
			picture = drawn.Picture
		}
	}
	return picture, nil
}

// Pass waits for about a frame.
func (s *Session) Pass(ctx context.Context, untilMS float64) error {
	left := time.Duration((untilMS - s.Now().MS) * float64(time.Millisecond))
	timer := time.NewTimer(min(browser.FrameInterval, max(left, 0)))
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Settle waits for the tasks that the page has queued, and for a navigation that it has begun.
func (s *Session) Settle(ctx context.Context) error {
	for _, r := range s.Browser.Realms() {
		if !r.Target.IsWorker() {
			if err := r.Start("0").Result(ctx, nil); !errors.Is(err, browser.ErrGone) {
				return err
			}
		}
	}
	return nil
}

// Restless is always true: in real time anything may be moving.
func (s *Session) Restless(context.Context) (bool, error) { return true, nil }

// CatchUp does nothing, for a capture is never behind.
func (s *Session) CatchUp(context.Context, int) error { return nil }

// Await runs work.
func (s *Session) Await(_ context.Context, work func() error) error { return work() }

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
