// Package warmup has an idle renderer do once what is slow the first time: compile our
// scripts, build the DOM's bindings and find the usual fonts. All of it happens in a frame
// that is removed again and never drawn, so a run is the same with it and without.
package warmup

import (
	"context"
	_ "embed"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

//go:embed js/sample.js
var sample string

// Run warms a context that has shown no page yet.
func Run(ctx context.Context, in *browser.Context) error {
	blank := &card.Card{Format: card.Format}
	install := injected.ForReplay(blank).Playing(blank, evidence.Options{}).Document()
	return in.InScratchFrame(ctx, func(frame *browser.Realm) error {
		for _, script := range []string{injected.Library(), install, injected.AskStatus, sample + "showSample()"} {
			if err := frame.Start(script).Result(ctx, nil); err != nil {
				return err
			}
		}
		doc, err := frame.Document(ctx, page.Script)
		if err != nil {
			return err
		}
		button := card.Element{Target: &card.Target{Role: "button", Name: "Go"}}
		_, prepareErr := page.Prepare(ctx, doc, card.Step{Action: card.Click, Element: button})
		_, readErr := page.Read(ctx, doc, card.Step{Action: card.Expect, Element: card.Element{Selector: "#go"}, Text: new("Go")})
		_, outlineErr := page.Outline(ctx, doc, page.OutlineOptions{})
		return errors.Join(prepareErr, readErr, outlineErr)
	})
}
