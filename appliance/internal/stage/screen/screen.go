// Package screen is what the viewers of a stage see.
//
// A replay draws no frame for a viewer, since one more frame could start a
// transition sooner. It takes pictures of the frames that it draws anyway.
package screen

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"
	"image/png"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
)

// RestingBeat replaces the frame interval while the page shows no change.
const RestingBeat = 3 * browser.FrameInterval

const (
	movingQuality = 80
	// sharpAfter is how long a page stands still before a PNG replaces its JPEG.
	// It is longer than a caret's blink.
	sharpAfter = 700 * time.Millisecond
)

// Draw draws one frame, with the picture of a tab if encoding is not nil.
type Draw func(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error)

// Screen holds the latest picture of a stage. It is safe for concurrent use.
type Screen struct {
	// Supply, when not nil, runs while anyone watches. Set it before the first viewer comes.
	Supply func(context.Context)

	mu      sync.Mutex
	picture []byte
	// serial counts the pictures, and next is closed by the one to come.
	serial     int
	next       chan struct{}
	tab        *browser.Tab
	viewers    int
	stopSupply context.CancelFunc
}

// New returns a blank screen that follows a tab.
func New(tab *browser.Tab) *Screen { return &Screen{tab: tab, next: make(chan struct{})} }

// Follow names the tab that viewers are to see.
func (c *Screen) Follow(tab *browser.Tab) { c.locked(func() { c.tab = tab }) }

// Watched reports whether there is a viewer.
func (c *Screen) Watched() (watched bool) {
	c.locked(func() { watched = c.viewers > 0 })
	return watched
}

func (c *Screen) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

// Show gives viewers a picture, unless it is empty or the one that they have.
func (c *Screen) Show(picture []byte) {
	c.locked(func() {
		if len(picture) > 0 && !bytes.Equal(picture, c.picture) {
			close(c.next)
			c.picture, c.serial, c.next = picture, c.serial+1, make(chan struct{})
		}
	})
}

func (c *Screen) latest() (picture []byte, serial int, next <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.picture, c.serial, c.next
}

// PNG is the latest picture, or nil.
func (c *Screen) PNG() ([]byte, error) {
	picture, _, _ := c.latest()
	if picture == nil || bytes.HasPrefix(picture, []byte("\x89PNG")) {
		return picture, nil
	}
	decoded, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, fmt.Errorf("reading the browser's picture: %w", err)
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, decoded)
	return encoded.Bytes(), err
}

// Watch calls show with each new picture, a JPEG or a PNG, until ctx ends or show fails. A slow viewer skips pictures.
func (c *Screen) Watch(ctx context.Context, show func(picture []byte) error) error {
	c.locked(func() {
		if c.viewers++; c.viewers == 1 && c.Supply != nil {
			var watched context.Context
			watched, c.stopSupply = context.WithCancel(context.WithoutCancel(ctx))
			go c.Supply(watched)
		}
	})
	defer c.locked(func() {
		if c.viewers--; c.viewers == 0 && c.stopSupply != nil {
			c.stopSupply()
		}
	})
	for {
		picture, _, next := c.latest()
		if picture != nil {
			if err := show(picture); err != nil {
				return err
			}
		}
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
