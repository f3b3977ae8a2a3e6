package screen

import (
	"bytes"
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
)

// Camera takes pictures of a running replay only while it changes: a frame with a
// picture costs ten times as much as one without.
type Camera struct {
	screen *Screen
	draw   Draw
	tab    *browser.Tab
	// changes and serial are the tab's and the screen's at the last picture.
	changes, serial int
	// same counts the pictures in a row that were like last.
	same    int
	last    []byte
	sharpAt time.Time
}

// NewCamera returns a camera that shows its pictures on a screen.
func NewCamera(screen *Screen, draw Draw) *Camera { return &Camera{screen: screen, draw: draw} }

// Stirred reports whether the page has changed a moment ago.
func (c *Camera) Stirred() bool { return !c.sharpAt.IsZero() }

// restAfter is how many pictures must be alike for the camera to rest.
const restAfter = 2

// Wake has the next frame drawn with a picture.
func (c *Camera) Wake() { c.same = 0 }

// Shoot draws a frame with a picture if one is due, and reports whether it drew.
func (c *Camera) Shoot(ctx context.Context, tab *browser.Tab) (drew bool, err error) {
	if _, serial, _ := c.screen.latest(); serial != c.serial || tab != c.tab {
		c.same, c.last = 0, nil
	} else if c.same >= restAfter && tab.Changes() != c.changes {
		c.Wake()
	}
	encoding := browser.Encoding{Quality: movingQuality, Rest: c.same == restAfter-1}
	sharp := !c.sharpAt.IsZero() && time.Now().After(c.sharpAt)
	if sharp {
		encoding = browser.Encoding{}
	} else if c.same >= restAfter {
		return false, nil
	}
	c.tab, c.changes = tab, tab.Changes()
	picture, err := c.draw(ctx, tab, &encoding)
	switch {
	case len(picture) == 0:
	case sharp:
		c.screen.Show(picture)
		// The PNG may hold a change, which last must come to hold too.
		c.same, c.sharpAt = 0, time.Time{}
	case bytes.Equal(picture, c.last):
		c.same++
	default:
		c.screen.Show(picture)
		c.same, c.last, c.sharpAt = 0, picture, time.Now().Add(sharpAfter)
	}
	_, c.serial, _ = c.screen.latest()
	return true, err
}
