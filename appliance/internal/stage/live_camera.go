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
	// same counts the pictures in a row that were like last.
	same    int
	last    []byte
	sharpAt time.Time
}

// restAfter is how many pictures must be alike for the camera to rest.
const restAfter = 2

// wake has the next frame drawn with a picture.
func (c *camera) wake() { c.same = 0 }

// shoot draws a frame with a picture if one is due, and reports whether it drew.
func (c *camera) shoot(ctx context.Context, tab *browser.Tab) (drew bool, err error) {
	if _, serial, _ := c.screen.latest(); serial != c.serial || tab != c.tab {
		c.same, c.last = 0, nil
	} else if c.same >= restAfter && tab.Changes() != c.changes {
		c.wake()
	}
	encoding := browser.Encoding{Quality: movingQuality, Rest: c.same == restAfter-1}
	sharp := !c.sharpAt.IsZero() && time.Now().After(c.sharpAt)
	if sharp {
		encoding = browser.Encoding{}
	} else if c.same >= restAfter {
		return false, nil
	}
	c.tab, c.changes = tab, tab.Changes()
	picture, err := c.screen.world.Tick(ctx, tab, &encoding)
	switch {
	case len(picture) == 0:
	case sharp:
		c.screen.show(picture)
		// The PNG may hold a change, which last must come to hold too.
		c.same, c.sharpAt = 0, time.Time{}
	case bytes.Equal(picture, c.last):
		c.same++
	default:
		c.screen.show(picture)
		c.same, c.last, c.sharpAt = 0, picture, time.Now().Add(sharpAfter)
	}
	_, c.serial, _ = c.screen.latest()
	return true, err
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
			if !s.showSharp(ctx, tab) {
				sharp.Reset(restingBeat)
			}
		case <-beat.C:
		}
	}
}

// showSharp shows a PNG unless the stage is busy: two pictures under way at once
// would each restore the other's viewport.
func (s *Stage) showSharp(ctx context.Context, tab *browser.Tab) bool {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	default:
		return false
	}
	// Whoever needs the browser next reports what went wrong with it.
	if picture, err := s.screen.world.Tick(ctx, tab, &browser.Encoding{}); err == nil {
		s.screen.show(picture)
	}
	return true
}

// takeFilmed keeps the latest frame for film, without waiting for it.
func (c *screen) takeFilmed(frame browser.Filmed) {
	select {
	case <-c.filmed:
	default:
	}
	c.filmed <- frame
}
