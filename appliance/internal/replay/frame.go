package replay

import (
	"context"
	"errors"
	"slices"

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
	moves, err := askDocuments[bool](ctx, p.Browser, prepare)
	if err != nil {
		return err
	}
	composited = composited || slices.Contains(moves, true)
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
			var drawn browser.Drawn
			drawn, err = tab.Draw(ctx, stamp, shot.encoding)
			shot.picture = drawn.Picture
		case composited:
			_, err = tab.Draw(ctx, stamp, nil)
		default:
			err = tab.Animate(ctx, stamp)
		}
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return err
		}
	}
	return nil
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
