// Package desktop shows a card in a Chrome window on this machine.
package desktop

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Window is a card shown in a Chrome on this machine. It needs no appliance
// here: the proxy may be that of a remote one.
type Window struct {
	// CardFile is the path of the card.
	CardFile string
	// Step is the last step to play, or -1 for all. State restores the saved state instead.
	Step  int
	State bool
	// Chrome is from [FindChrome].
	Chrome, Sandbox string
	// Proxy is the host and port of a sealed proxy for the card, and TrustedKey its key.
	Proxy, TrustedKey string
	// Ready is called when the window is the person's, with the last step that ran,
	// why the journey ended early if it did, and what could not be restored.
	Ready func(done int, obstacle string, warnings []string)
}

// FindChrome returns the path of a Chrome that can open a window, or says what is missing.
func FindChrome(configured string) (string, error) { return browser.FindDesktop(configured) }

// Show plays the journey in a window with DevTools, and returns when that is closed or ctx ends.
func (d Window) Show(ctx context.Context) error {
	file, err := card.Open(d.CardFile)
	if err != nil {
		return err
	}
	defer file.Close()
	engine := stage.NewEngine(stage.Config{Sandbox: d.Sandbox, FromElsewhere: func(context.Context, *card.Card) (bool, error) {
		return true, nil // There is no store here to say otherwise.
	}})
	defer engine.Close()
	s, err := engine.Desktop(ctx, stage.DesktopOptions{
		Card: file.Card, Bodies: file, Blobs: &card.MemoryBlobs{}, State: d.State, Chrome: d.Chrome, Proxy: d.Proxy, TrustedKey: d.TrustedKey,
	})
	if err != nil {
		return err
	}
	defer s.Close()
	var obstacle string
	if !d.State {
		err = s.Play(ctx, d.Step, func(_ int, step evidence.Step) { obstacle = step.Error })
	}
	if errors.Is(err, stage.ErrManual) {
		obstacle = "the next step is a manual one"
	} else if err != nil {
		return err
	}
	done, _ := s.Position()
	return s.HandOver(ctx, func(warnings []string) { d.Ready(done, obstacle, warnings) })
}
