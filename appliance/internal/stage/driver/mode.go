package driver

import (
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Mode is what a stage makes of a person's input besides passing it on: a capture records it, and a replay keeps
// pace with the person. A method that is given a function must call it, to pass the input on.
type Mode interface {
	// RealTime reports whether the page also runs between the driver's rounds.
	RealTime() bool
	// Beat is how long the driver may wait for input before its next round.
	Beat() time.Duration
	// Admit is asked before each input.
	Admit() error
	EndRound(ctx context.Context, round Round) error

	Move(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error
	Press(ctx context.Context, at tabs.Spot, mouse browser.Mouse, clicks int) error
	Drag(mouse browser.Mouse)
	Release(ctx context.Context, mouse browser.Mouse, nativeDrag bool, letGo func() error) error
	// Wheel passes the turn on itself.
	Wheel(ctx context.Context, tab *browser.Tab, mouse browser.Mouse, dx, dy float64) error
	// Typing is a key, or text when chord is empty.
	Typing(ctx context.Context, in tabs.Spot, chord string, send func() error) error
	Paste(ctx context.Context, in tabs.Spot, text string, send func() error) error
	// Around is input that a step says all of.
	Around(ctx context.Context, step card.Step, act func() error) error
	Upload(ctx context.Context, file Chosen, choose func() error) error
	Dialog(answer *card.Dialog)
	// Aim finds what a check at a point would look at. With pick, a check on it is about to be added.
	Aim(ctx context.Context, tab *browser.Tab, mouse browser.Mouse, pick bool) (tabs.Spot, error)
	// Remove takes step n out of the journey, or puts it back.
	Remove(n int, removed bool) error
	// Add is a step that the person has written.
	Add(ctx context.Context, step *card.Step) error
}

// Round is how one of the driver's turns on the stage went.
type Round struct {
	// Touched is set when the page was given more than a move of the pointer.
	Touched bool
	// Leaving is set for the driver's last round.
	Leaving    bool
	Paused     bool
	InputWaits func() bool
}

// Chosen is a file that a person has given to a file chooser.
type Chosen struct {
	Chooser browser.ChooserOpened
	// Opener is what was used to ask for it.
	Opener  tabs.Spot
	Name    string
	Content []byte
}
