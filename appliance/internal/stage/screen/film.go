package screen

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
)

// Film shows a browser that draws in real time, whoever has the stage's turn.
type Film struct {
	screen *Screen
	draw   Draw
	// ifIdle runs work and reports true, unless the stage is busy.
	ifIdle func(work func()) bool
	// filmed holds the latest frame, and filming is held while they come.
	filmed  chan browser.Filmed
	filming sync.Mutex
}

// NewFilm makes a film the screen's supply of pictures.
func NewFilm(screen *Screen, draw Draw, ifIdle func(work func()) bool) *Film {
	f := &Film{screen: screen, draw: draw, ifIdle: ifIdle, filmed: make(chan browser.Filmed, 1)}
	screen.Supply = f.run
	return f
}

func (f *Film) run(ctx context.Context) {
	c := f.screen
	f.filming.Lock()
	defer f.filming.Unlock()
	var filmed *browser.Tab
	var last []byte
	beat, sharp := time.NewTicker(RestingBeat), time.NewTimer(0)
	defer beat.Stop()
	defer sharp.Stop()
	for {
		var tab *browser.Tab
		if c.locked(func() { tab = c.tab }); tab != filmed {
			if filmed != nil {
				filmed.StopFilm()
			}
			filmed, last = tab, nil
			tab.StartFilm(movingQuality)
			sharp.Reset(sharpAfter)
		}
		select {
		case <-ctx.Done():
			tab.StopFilm()
			return
		case frame := <-f.filmed:
			// Taking the PNG draws the page again, and that is no change.
			if frame.Tab == tab && !bytes.Equal(frame.Picture, last) {
				last = frame.Picture
				c.Show(last)
				sharp.Reset(sharpAfter)
			}
		case <-sharp.C:
			if !f.showSharp(ctx, tab) {
				sharp.Reset(RestingBeat)
			}
		case <-beat.C:
		}
	}
}

// showSharp shows a PNG unless the stage is busy: two pictures under way at once
// would each restore the other's viewport.
func (f *Film) showSharp(ctx context.Context, tab *browser.Tab) bool {
	return f.ifIdle(func() {
		// Whoever needs the browser next reports what went wrong with it.
		if picture, err := f.draw(ctx, tab, &browser.Encoding{}); err == nil {
			f.screen.Show(picture)
		}
	})
}

// Take keeps the latest frame, without waiting for a viewer.
func (f *Film) Take(frame browser.Filmed) {
	select {
	case <-f.filmed:
	default:
	}
	f.filmed <- frame
}
