package replay

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
)

// draw sends each tab its frame. Most frames show in no picture, and go no further
// than the page's thread unless something moves in the compositor.
func (p *Player) draw(ctx context.Context, prepare string, pictured *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	composited := p.DrawAll || p.animatedImages.Load() || p.keptLayers.Load()
	for _, read := range p.askDocuments(prepare) {
		var moves bool
		if err := read.Result(ctx, &moves); err != nil && !errors.Is(err, browser.ErrGone) {
			return nil, err
		}
		composited = composited || moves
	}
	jumped := p.now.MS-p.clock.drawnMS > 1.5*tickMS
	p.clock.drawnMS = p.now.MS
	var picture []byte
	for _, tab := range p.Browser.OpenTabs() {
		var err error
		// An animated image's timer runs on the compositor's thread, which sleeps
		// through a jump. Woken by the frame itself, it might miss that frame.
		if jumped && p.animatedImages.Load() {
			err = tab.Nudge(ctx)
		}
		switch {
		case err != nil:
		case tab == pictured:
			var drawn browser.Drawn
			drawn, err = tab.Draw(ctx, p.frameTime(), encoding)
			picture = drawn.Picture
		case composited:
			_, err = tab.Draw(ctx, p.frameTime(), nil)
		default:
			err = tab.Animate(ctx, p.frameTime())
		}
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return nil, err
		}
	}
	return picture, nil
}

func (p *Player) frameTime() float64 { return p.clock.frameBaseMS + p.now.MS - frameLagMS }

// FullPage returns a PNG of all of a tab's page. That takes a number of frames
// that depends on the machine, so they are not prepared: they run no callbacks,
// and their times stay behind the animation clock.
func (p *Player) FullPage(ctx context.Context, tab *browser.Tab) ([]byte, error) {
	if _, err := p.Tick(ctx, tab, nil); err != nil {
		return nil, err
	}
	frameMS := p.frameTime()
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
