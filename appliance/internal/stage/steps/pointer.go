package steps

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// dragMoves is how many moves a drag is made of; libraries want to see several.
const dragMoves = 5

func (a *attempt) click(ctx context.Context, t tabs.Target, times int) error {
	mouse := t.Point()
	if err := t.Tab.MouseMove(ctx, mouse); err != nil {
		return err
	}
	mouse.Button = "left"
	for mouse.Clicks = 1; mouse.Clicks <= times; mouse.Clicks++ {
		if err := t.Tab.MouseDown(ctx, mouse); err != nil {
			return err
		}
		if err := a.tabs.World.Settle(ctx); err != nil {
			return err
		}
		if err := t.Tab.MouseUp(ctx, mouse); err != nil {
			return err
		}
	}
	return nil
}

// setChecked does not read the box afterwards: one that ignores its click is
// the app's bug, for a check to find.
func (a *attempt) setChecked(ctx context.Context, t tabs.Target) error {
	if t.Checked == (a.Action == card.Check) {
		return nil
	}
	return a.click(ctx, t, 1)
}

func (a *attempt) drag(ctx context.Context, from tabs.Target) error {
	if a.To == nil {
		return tabs.Stop("it has no `to`")
	}
	tab, start := from.Tab, from.Point()
	destination := card.Step{Action: card.Hover, Element: *a.To, Frame: a.Frame, Tab: a.Tab}
	err := a.tabs.Persist(ctx, a.timeoutMS, func() error {
		located, err := page.Locate(ctx, from.Doc, destination)
		if err == nil && located.Problem != "" {
			return &page.ProblemError{Problem: "to: " + located.Problem, Permanent: located.Permanent}
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := tab.MouseMove(ctx, start); err != nil {
		return err
	}
	start.Button, start.Clicks = "left", 1
	if err := tab.MouseDown(ctx, start); err != nil {
		return err
	}
	to, err := a.tabs.AwaitTarget(ctx, a.timeoutMS, destination)
	if err != nil {
		return errors.Join(err, tab.MouseUp(ctx, start))
	}

	mouse := start
	for move := 1; move <= dragMoves; move++ {
		share := float64(move) / dragMoves
		mouse.X, mouse.Y = start.X+(to.X-start.X)*share, start.Y+(to.Y-start.Y)*share
		if err := MoveHeld(ctx, a.tabs.Browser, tab, mouse); err != nil {
			return err
		}
		if err := a.tabs.RestAndDraw(ctx); err != nil {
			return err
		}
	}
	return LetGo(ctx, tab, mouse)
}

// MoveHeld moves the pointer with a button down, which may begin or carry on a native drag.
func MoveHeld(ctx context.Context, in *browser.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if tab.Dragging() {
		return tab.DragOver(ctx, mouse)
	}
	if err := tab.MouseMove(ctx, mouse); err != nil {
		return err
	}
	for _, r := range in.Realms() {
		var began bool
		if r.Target == tab.Target && r.Start(injected.AskDragBegan).Result(ctx, &began) == nil && began {
			if err := tab.AwaitDrag(ctx); err != nil {
				return err
			}
			return tab.DragOver(ctx, mouse)
		}
	}
	return nil
}

// LetGo releases the button that is down, which may drop what is dragged.
func LetGo(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if tab.Dragging() {
		return tab.Drop(ctx, mouse)
	}
	return tab.MouseUp(ctx, mouse)
}
