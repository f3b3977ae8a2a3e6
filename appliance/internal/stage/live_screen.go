package stage

import (
	"bytes"
	"context"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

// screen is what the viewers of a stage see.
//
// A replay draws no frame for a viewer, since one more frame could start a
// transition sooner. It takes pictures of the frames that it draws anyway.
type screen struct {
	// world is the stage's, without shownWorld around it.
	world world
	// keep has a replay take a picture wherever it may come to rest, for viewers to come.
	keep bool
	// playingTo is the step at which Play will rest. It belongs to whoever has the turn.
	playingTo int
	// filmed holds the latest frame of a capture, and filming is held while they come.
	filmed  chan browser.Filmed
	filming sync.Mutex

	mu      sync.Mutex
	picture []byte
	// serial counts the pictures, and next is closed by the one to come.
	serial int
	next   chan struct{}
	tab    *browser.Tab
	// settledMS is the page time at which the last step, or the first load, ended.
	settledMS float64
	viewers   int
	stopFilm  context.CancelFunc
	driver    *Driver
}

func (s *Stage) connectScreen() {
	c := &s.screen
	c.world, c.tab, c.next, c.filmed = s.world, s.active, make(chan struct{}), make(chan browser.Filmed, 1)
	s.world = shownWorld{s.world, s}
}

// forViewers takes the events that are a viewer's alone.
func (s *Stage) forViewers(event browser.Event) bool {
	switch e := event.(type) {
	case browser.Filmed:
		s.screen.takeFilmed(e)
		return true
	case browser.DialogOpened, browser.ChooserOpened:
		return s.askPerson(event)
	}
	return false
}

func (c *screen) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *screen) show(picture []byte) {
	c.locked(func() {
		if len(picture) > 0 && !bytes.Equal(picture, c.picture) {
			close(c.next)
			c.picture, c.serial, c.next = picture, c.serial+1, make(chan struct{})
		}
	})
}

func (c *screen) latest() (picture []byte, serial int, next <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.picture, c.serial, c.next
}

// shownWorld shows the frames that steps end with.
type shownWorld struct {
	world
	stage *Stage
}

func (w shownWorld) Tick(ctx context.Context, tab *browser.Tab, encoding *browser.Encoding) ([]byte, error) {
	s, watched := w.stage, false
	c := &s.screen
	c.locked(func() { c.tab, watched = s.shownTab(), c.viewers > 0 })
	if encoding == nil && s.capture == nil && (watched || c.keep && s.mayRest()) {
		tab, encoding = s.shownTab(), &browser.Encoding{}
	}
	picture, err := w.world.Tick(ctx, tab, encoding)
	c.show(picture)
	c.locked(func() { c.settledMS = w.Now().MS })
	return picture, err
}

// mayRest reports whether the step under way could be the last for a while.
func (s *Stage) mayRest() bool {
	p := &s.progress
	n := len(p.steps) + 1
	return n >= s.screen.playingTo || p.journey[n].Action == card.Manual
}

// Watch calls show with each new picture, a JPEG or a PNG, until ctx or the stage
// ends or show fails. A slow viewer skips pictures. Watching changes nothing in a replay.
func (s *Stage) Watch(ctx context.Context, show func(picture []byte) error) error {
	c := &s.screen
	c.locked(func() {
		if c.viewers++; c.viewers == 1 && s.capture != nil {
			var filming context.Context
			filming, c.stopFilm = context.WithCancel(context.WithoutCancel(ctx))
			go s.film(filming)
		}
	})
	defer c.locked(func() {
		if c.viewers--; c.viewers == 0 && c.stopFilm != nil {
			c.stopFilm()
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
		case <-s.closed:
			return errClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
