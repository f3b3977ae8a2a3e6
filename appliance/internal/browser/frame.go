package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/headlessexperimental"
	"github.com/chromedp/cdproto/page"
)

// FrameInterval is the page time between two frames. It is also the step in
// which Chromium's animation clock follows its own when it is read between frames.
const FrameInterval = 16666 * time.Microsecond

// Encoding is the format of a picture: PNG, or JPEG when Quality is set.
type Encoding struct {
	Quality int
	// Rest draws the frame again after its picture. Chromium reports the frame after
	// a picture as changed, and this keeps that from counting in Tab.Changes.
	Rest bool
}

// Drawn is the outcome of one frame.
type Drawn struct {
	Changed bool
	// Picture is empty when none was asked for, or the tab has nothing to show yet.
	Picture []byte
}

// Draw runs one frame at timeMS on the clock of StopTime. A browser in
// real time needs no frames, and only gives the picture.
func (t *Tab) Draw(ctx context.Context, timeMS float64, picture *Encoding) (Drawn, error) {
	if t.context.process.RealTime {
		return t.screenshot(ctx, picture)
	}
	t.frameMS = timeMS
	params := frameAt(timeMS)
	if picture != nil {
		params.Screenshot = &headlessexperimental.ScreenshotParams{Format: "png", OptimizeForSpeed: true}
		if picture.Quality > 0 {
			params.Screenshot.Format, params.Screenshot.Quality = "jpeg", new(int64(picture.Quality))
		}
	}
	result, err := send(t.session, headlessexperimental.BeginFrame, params).wait(ctx)
	if err == nil && picture != nil && picture.Rest {
		// At the very same time Chromium would draw nothing.
		params.Screenshot, params.FrameTimeTicks = nil, exactMS(timeMS+0.01)
		err = send(t.session, headlessexperimental.BeginFrame, params).finish(ctx)
	}
	if result.HasDamage && picture == nil {
		t.update(func() { t.changes++ })
	}
	return Drawn{Changed: result.HasDamage, Picture: result.ScreenshotData}, err
}

// Animate runs one frame as far as the page's thread goes: callbacks, animations,
// layout and observers. Nothing is rastered, and the compositor learns of nothing.
func (t *Tab) Animate(ctx context.Context, timeMS float64) error {
	t.frameMS = timeMS
	params := frameAt(timeMS)
	params.NoDisplayUpdates = new(true)
	return send(t.session, headlessexperimental.BeginFrame, params).finish(ctx)
}

// redraw runs a frame in which no time has passed.
func (t *Tab) redraw(ctx context.Context) error {
	// At the very same time Chromium would draw nothing.
	_, err := t.Draw(ctx, t.frameMS+0.002, nil)
	return err
}

func frameAt(timeMS float64) headlessexperimental.BeginFrameParams {
	return headlessexperimental.BeginFrameParams{FrameTimeTicks: exactMS(timeMS), Interval: exactMS(FrameInterval.Seconds() * 1000)}
}

// awaitFrames sends the blank tab frames until one reaches it. A renderer connects
// to the display in the background, and until then its frames succeed and do nothing.
func (t *Tab) awaitFrames(ctx context.Context) error {
	const probe = "self.probe ??= requestAnimationFrame(() => { self.reached = true; }), self.reached"
	for begun := time.Now(); time.Since(begun) < t.session.conn.patience; {
		var reached bool
		if err := evaluate(t.session, 0, probe, true).Result(ctx, &reached); reached || (err != nil && !errors.Is(err, ErrGone)) {
			return err
		}
		err := send(t.session, headlessexperimental.BeginFrame, headlessexperimental.BeginFrameParams{NoDisplayUpdates: new(true)}).finish(ctx)
		if err != nil && !errors.Is(err, ErrGone) {
			return err
		}
	}
	return fmt.Errorf("%w: no frame reached its first tab in %s", ErrDied, t.session.conn.patience)
}

// Changes counts the frames without a picture in which something changed.
func (t *Tab) Changes() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.changes
}

// screenshotPatience ends the wait for a picture of a document that is being replaced.
const screenshotPatience = 3 * time.Second

func (t *Tab) screenshot(ctx context.Context, picture *Encoding) (Drawn, error) {
	if picture == nil {
		return Drawn{}, nil
	}
	params := page.CaptureScreenshotParams{Format: "png", OptimizeForSpeed: new(true)}
	if picture.Quality > 0 {
		params.Format, params.Quality = "jpeg", new(int64(picture.Quality))
	}
	if device := t.device(); device.Scale > 1 {
		metrics, err := send(t.session, page.GetLayoutMetrics, cdp.Empty{}).wait(ctx)
		if err != nil {
			return Drawn{}, err
		}
		// Pictures are in CSS pixels, as a replay's are.
		view := metrics.CSSVisualViewport
		params.Clip = &page.Viewport{X: view.PageX, Y: view.PageY, Width: view.ClientWidth, Height: view.ClientHeight, Scale: view.Scale / device.Scale}
	}
	shot := send(t.session, page.CaptureScreenshot, params)
	if !shot.answeredWithin(screenshotPatience) || shot.err != nil {
		return Drawn{}, t.session.conn.failure()
	}
	result, err := shot.wait(ctx)
	return Drawn{Changed: true, Picture: result.Data}, err
}

const maxPageHeight = 16384

// FullPage returns a PNG of the whole page. Chromium needs frames to make it,
// so it calls draw until the picture is there.
func (t *Tab) FullPage(ctx context.Context, draw func() error) ([]byte, error) {
	metrics, err := send(t.session, page.GetLayoutMetrics, cdp.Empty{}).wait(ctx)
	if err != nil {
		return nil, err
	}
	size := metrics.CSSContentSize
	shot := send(t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: "png", CaptureBeyondViewport: new(true), OptimizeForSpeed: new(true),
		Clip: &page.Viewport{Width: min(size.Width, maxPageHeight), Height: min(size.Height, maxPageHeight), Scale: 1 / max(t.device().Scale, 1)},
	})
	for begun := time.Now(); !shot.answeredWithin(FrameInterval) && time.Since(begun) < t.session.conn.patience; {
		if err := draw(); err != nil {
			return nil, err
		}
	}
	result, err := shot.wait(ctx)
	return result.Data, err
}

// Zoom is how many pixels of a picture one CSS pixel takes. A phone shrinks a page that is too wide for it.
func (t *Tab) Zoom(ctx context.Context) (float64, error) {
	if !t.device().Mobile {
		return 1, nil
	}
	metrics, err := send(t.session, page.GetLayoutMetrics, cdp.Empty{}).wait(ctx)
	if err != nil {
		return 1, err
	}
	return metrics.CSSVisualViewport.Scale, nil
}
