// Package tabs holds the tabs of a stage in their world: it waits for them, finds
// the elements that steps name, and draws them. It does not know what kind of stage that is.
package tabs

import (
	"context"
	"errors"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage/screen"
	"github.com/reprobox/reprobox/internal/weburl"
)

const (
	// LoadLimitMS is how long a document may take to parse, and loadTailMS how
	// long its images and frames may take beyond that, before steps go on.
	LoadLimitMS = 30_000
	loadTailMS  = 5_000
	// QuietMS is how long answers that are on their way are waited for.
	QuietMS = 2000
)

// Set is the tabs of one browser context. It belongs to whoever has the stage's turn.
type Set struct {
	Browser *browser.Context
	World   World
	Screen  *screen.Screen
	// RealTime is set when the browser keeps its own time.
	RealTime bool
	// Root, when not empty, is the frame of the first tab in which steps look for their elements.
	Root string
	// ForViewers reports whether a frame that needs no picture should have one all the same.
	ForViewers func() bool
	// Passed is called each time that a wait has let page time pass.
	Passed func(context.Context) error
	// DrawnMS is the page time of the last frame that a step drew.
	DrawnMS float64

	// active is the tab that the last step used.
	active *browser.Tab
	// awaited holds, for each tab, the visit whose load has been waited for.
	awaited map[*browser.Tab]int
}

// New returns the tabs of a context that has just been opened.
func New(in *browser.Context, world World, realTime bool) *Set {
	first := in.Tabs()[0]
	return &Set{
		Browser: in, World: world, Screen: screen.New(first), RealTime: realTime, ForViewers: func() bool { return false },
		Passed: func(context.Context) error { return nil },
		active: first, awaited: map[*browser.Tab]int{},
	}
}

// Stop is why a step cannot run. It is a fact about the page, and ends the journey.
type Stop string

func (s Stop) Error() string { return string(s) }

// Shown is the tab that a person would be looking at.
func (s *Set) Shown() *browser.Tab {
	if open := s.Browser.OpenTabs(); s.active.Closed() && len(open) > 0 {
		s.active = open[len(open)-1]
	}
	return s.active
}

// Show makes a tab the one that a person would be looking at.
func (s *Set) Show(tab *browser.Tab) { s.active = tab }

// Addresses holds each tab's address by its number. A closed tab's is empty.
func (s *Set) Addresses() []string {
	var addresses []string
	for _, tab := range s.Browser.Tabs() {
		if addresses = append(addresses, ""); !tab.Closed() {
			addresses[tab.Index] = tab.Place().URL
		}
	}
	return addresses
}

// Origin is empty for anything but an http or https URL, which alone have storage and cookies.
func Origin(address string) string {
	if origin := weburl.Origin(address); strings.HasPrefix(origin, "http") {
		return origin
	}
	return ""
}

// Navigate opens a URL in a tab, and returns why it could not.
func (s *Set) Navigate(ctx context.Context, tab *browser.Tab, url string) (failure string, err error) {
	left := tab.Place().Visit
	departure, err := tab.Navigate(ctx, url)
	if err != nil {
		return "", err
	}
	// In real time no barrier waits for the document.
	if departure.NewDocument && s.RealTime {
		if _, err := s.Poll(ctx, LoadLimitMS, func() (bool, error) { return tab.Closed() || tab.Place().Visit != left, nil }); err != nil {
			return "", err
		}
	}
	if err := s.World.PageFailure(); err != nil {
		departure.Failure = err.Error()
	}
	return departure.Failure, nil
}

// awaitLoads waits, once for each document, until the tabs have loaded.
func (s *Set) awaitLoads(ctx context.Context) error {
	for _, tab := range s.Browser.OpenTabs() {
		if s.awaited[tab] == tab.Place().Visit {
			continue
		}
		for _, wait := range []struct {
			limitMS float64
			over    func(browser.Place) bool
		}{
			{LoadLimitMS, func(p browser.Place) bool { return p.Parsed }},
			{loadTailMS, func(p browser.Place) bool { return !p.Loading }},
		} {
			if _, err := s.Poll(ctx, wait.limitMS, func() (bool, error) { return tab.Closed() || wait.over(tab.Place()), nil }); err != nil {
				return err
			}
		}
		s.awaited[tab] = tab.Place().Visit
	}
	return nil
}

// Poll lets time pass until holds does, for at most limitMS. A page that is
// between two documents holds nothing.
func (s *Set) Poll(ctx context.Context, limitMS float64, holds func() (bool, error)) (bool, error) {
	for deadline := s.World.Now().MS + limitMS; ; {
		held, err := holds()
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return false, err
		}
		if held && err == nil {
			return true, nil
		}
		if s.World.Now().MS >= deadline {
			return false, nil
		}
		if err := s.Pass(ctx, deadline); err != nil {
			return false, err
		}
	}
}

// Pass lets some page time pass, at most up to untilMS.
func (s *Set) Pass(ctx context.Context, untilMS float64) error {
	if err := s.World.Pass(ctx, untilMS); err != nil {
		return err
	}
	return s.Passed(ctx)
}

// Wait lets page time pass.
func (s *Set) Wait(ctx context.Context, ms float64) error {
	_, err := s.Poll(ctx, ms, func() (bool, error) { return false, nil })
	return err
}

// Rest lets the page do what it can without time passing, and waits for the documents that are loading.
func (s *Set) Rest(ctx context.Context) error {
	if err := s.World.Settle(ctx); err != nil {
		return err
	}
	return s.awaitLoads(ctx)
}

// RestAndDraw ends one frame after the page has come to rest.
func (s *Set) RestAndDraw(ctx context.Context) error {
	if err := s.Rest(ctx); err != nil {
		return err
	}
	_, err := s.Draw(ctx, nil, nil)
	return err
}
