package replay

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
)

// shot is a tab whose frame is drawn, and its picture if encoding is not nil.
type shot struct {
	tab      *browser.Tab
	encoding *browser.Encoding
	picture  []byte
}

// draw sends each tab its frame. Most frames show in no picture, and go no further
// than the page's thread unless something moves in the compositor.
func (p *Player) draw(ctx context.Context, frame schedule.Frame, shot *shot) error {
	prepare := injected.PrepareFrame
	if frame.AdvanceMS != 0 {
		prepare = injected.Advance(frame.AdvanceMS) + ";" + prepare
	}
	composited := p.DrawAll || p.animatedImages.Load() || p.keptLayers.Load()
	prepared, err := askDocuments[injected.Prepared](ctx, p.Browser, prepare)
	if err != nil {
		return err
	}
	loading := map[*browser.Tab]*browser.Realm{}
	for r, says := range prepared {
		if composited = composited || says.Composited; says.MayBeBlocked {
			loading[r.Target.Tab()] = r
		}
	}
	stamp := p.stamp(frame.PageMS)
	for _, tab := range p.Browser.OpenTabs() {
		var err error
		// An animated image's timer runs on the compositor's thread, which sleeps
		// through a jump. Woken by the frame itself, it might miss that frame.
		if frame.Jumped && p.animatedImages.Load() {
			err = tab.Nudge(ctx)
		}
		switch {
		case err != nil:
		case shot != nil && tab == shot.tab:
			shot.picture, err = drawUnlessBlocked(ctx, tab, loading[tab], stamp, shot.encoding)
		case composited:
			_, err = drawUnlessBlocked(ctx, tab, loading[tab], stamp, nil)
		default:
			err = tab.Animate(ctx, stamp)
		}
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return err
		}
	}
	return nil
}

// drawUnlessBlocked draws a tab, whose document is loading unless that is nil. With nothing to draw,
// as for a page that waits for its styles, Chromium ends a frame only when the real clock reaches its
// stamp, which after a jump is far off. So the page's thread is first given the frame alone.
func drawUnlessBlocked(ctx context.Context, tab *browser.Tab, loading *browser.Realm, stamp float64, encoding *browser.Encoding) ([]byte, error) {
	if loading != nil {
		if err := tab.Animate(ctx, stamp); err != nil {
			return nil, err
		}
		var blocked bool
		if err := loading.Start(injected.AskMayBeBlocked).Result(ctx, &blocked); blocked || err != nil {
			return nil, err
		}
		// At the very same time Chromium would draw nothing.
		stamp += 0.001
	}
	drawn, err := tab.Draw(ctx, stamp, encoding)
	return drawn.Picture, err
}

func (p *Player) stamp(pageMS float64) float64 { return p.frameBaseMS + pageMS - schedule.FrameLagMS }

// FullPage returns a PNG of all of a tab's page. That takes a number of frames
// that depends on the machine, so they are not prepared: they run no callbacks,
// and their times stay behind the animation clock.
func (p *Player) FullPage(ctx context.Context, tab *browser.Tab) ([]byte, error) {
	if _, err := p.Tick(ctx, tab, nil); err != nil {
		return nil, err
	}
	frameMS := p.stamp(p.Now().MS)
	picture, err := tab.FullPage(ctx, func() error {
		frameMS += 0.002
		_, err := tab.Draw(ctx, frameMS, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	return picture, p.Settle(ctx)
}
