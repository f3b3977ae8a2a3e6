package stage

import (
	"bytes"
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
)

const (
	movingQuality = 80
	// sharpAfter is how long a page stands still before a PNG replaces its JPEG.
	// It is longer than a caret's blink.
	sharpAfter = 700 * time.Millisecond
)

// camera takes pictures of a running replay only while it changes: a frame with a
// picture costs ten times as much as one without.
type camera struct {
	screen *screen
	tab    *browser.Tab
	// changes and serial are the tab's and the screen's at the last picture.
	changes, serial int
	// moving holds until two pictures in a row are the same.
	moving  bool
	last    []byte
	sharpAt time.Time
}

// shoot draws a frame with a picture if one is due, and reports whether it drew.
func (c *camera) shoot(ctx context.Context, tab *browser.Tab) (drew bool, err error) {
	encoding := browser.Encoding{Quality: movingQuality}
	switch {
	case c.moving || tab != c.tab || tab.Changes() != c.changes:
	case !c.sharpAt.IsZero() && time.Now().After(c.sharpAt):
		encoding = browser.Encoding{}
	default:
		return false, nil
	}
	c.tab, c.changes = tab, tab.Changes()
	picture, err := c.screen.world.Tick(ctx, tab, &encoding)
	if err != nil || len(picture) == 0 {
		c.moving = !tab.Closed()
		return true, err
	}
	_, serial, _ := c.screen.latest()
	if c.moving = serial != c.serial || !bytes.Equal(picture, c.last); !c.moving {
		return true, nil
	}
	c.screen.show(picture)
	_, c.serial, _ = c.screen.latest()
	c.last, c.sharpAt = picture, time.Now().Add(sharpAfter)
	if encoding.Quality == 0 {
		c.moving, c.sharpAt = false, time.Time{}
	}
	return true, nil
}

// film shows a capture, whose browser draws in real time whoever has the turn.
func (s *Stage) film(ctx context.Context) {
	c := &s.screen
	c.filming.Lock()
	defer c.filming.Unlock()
	var filmed *browser.Tab
	var last []byte
	beat, sharp := time.NewTicker(restingBeat), time.NewTimer(0)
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
		case frame := <-c.filmed:
			// Taking the PNG draws the page again, and that is no change.
			if frame.Tab == tab && !bytes.Equal(frame.Picture, last) {
				last = frame.Picture
				c.show(last)
				sharp.Reset(sharpAfter)
			}
		case <-sharp.C:
			// Whoever needs the browser next reports what went wrong with it.
			if picture, err := c.world.Tick(ctx, tab, &browser.Encoding{}); err == nil {
				c.show(picture)
			}
		case <-beat.C:
		}
	}
}

// takeFilmed keeps the latest frame for film, without waiting for it.
func (c *screen) takeFilmed(frame browser.Filmed) {
	select {
	case <-c.filmed:
	default:
	}
	c.filmed <- frame
}
