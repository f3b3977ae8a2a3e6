package steps

import (
	"cmp"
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

func clicks(times int) performer {
	return onTarget(func(a *attempt, ctx context.Context, t tabs.Target) error { return a.click(ctx, t, times) })
}

// approach brings the pointer to the target. A finger comes from nowhere.
func (a *attempt) approach(ctx context.Context, t tabs.Target) error {
	if a.runner.Card.Environment.Device.Touch {
		return nil
	}
	return t.Tab.MouseMove(ctx, t.Point())
}

// awaitUnfaded waits for words that the pointer may be revealing. Nobody clicks a button that they cannot see.
func (a *attempt) awaitUnfaded(ctx context.Context, t tabs.Target) error {
	if !t.Faded || a.runner.Card.Format == card.FirstFormat {
		return nil
	}
	return a.tabs.Persist(ctx, a.timeoutMS, func() error {
		faded, err := page.IsFaded(ctx, t.Doc, a.Step)
		if faded {
			return &page.ProblemError{Problem: "the element is transparent, even under the pointer"}
		}
		return err
	})
}

func (a *attempt) click(ctx context.Context, t tabs.Target, times int) error {
	if err := a.approach(ctx, t); err != nil {
		return err
	}
	if err := a.awaitUnfaded(ctx, t); err != nil {
		return err
	}
	mouse := t.Point()
	mouse.Button, mouse.Modifiers = cmp.Or(a.Button, "left"), browser.ModifiersNamed(a.Modifiers)
	return a.holding(ctx, t.Tab, func() error {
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
	})
}

func (a *attempt) wheel(ctx context.Context, t tabs.Target) error {
	if err := a.approach(ctx, t); err != nil {
		return err
	}
	mouse := t.Point()
	mouse.Modifiers = browser.ModifiersNamed(a.Modifiers)
	return a.holding(ctx, t.Tab, func() error { return t.Tab.TurnWheel(ctx, mouse, float64(a.DX), float64(a.DY)) })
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
	destination := card.Step{Action: card.Hover, Element: *a.To, X: a.To.X, Y: a.To.Y, Frame: a.Frame, Tab: a.Tab}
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
	if err := a.approach(ctx, from); err != nil {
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
