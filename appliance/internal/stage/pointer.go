package stage

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// dragMoves is how many moves a drag is made of; libraries want to see several.
const dragMoves = 5

func (s *Stage) click(ctx context.Context, t target, times int) error {
	mouse := t.point()
	if err := t.tab.MouseMove(ctx, mouse); err != nil {
		return err
	}
	mouse.Button = "left"
	for mouse.Clicks = 1; mouse.Clicks <= times; mouse.Clicks++ {
		if err := t.tab.MouseDown(ctx, mouse); err != nil {
			return err
		}
		if err := s.world.Settle(ctx); err != nil {
			return err
		}
		if err := t.tab.MouseUp(ctx, mouse); err != nil {
			return err
		}
	}
	return nil
}

// setChecked does not read the box afterwards: one that ignores its click is
// the app's bug, for a check to find.
func (s *Stage) setChecked(ctx context.Context, a *attempt, t target) error {
	if t.Checked == (a.Action == card.Check) {
		return nil
	}
	return s.click(ctx, t, 1)
}

func (s *Stage) drag(ctx context.Context, a *attempt, from target) error {
	if a.To == nil {
		return stop("it has no `to`")
	}
	tab, start := from.tab, from.point()
	destination := card.Step{Action: card.Hover, Element: *a.To, Frame: a.Frame, Tab: a.Tab}
	err := s.persist(ctx, a, func() error {
		located, err := page.Locate(ctx, from.doc, destination)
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
	to, err := s.awaitTarget(ctx, a, destination)
	if err != nil {
		return errors.Join(err, tab.MouseUp(ctx, start))
	}

	mouse := start
	for move := 1; move <= dragMoves; move++ {
		share := float64(move) / dragMoves
		mouse.X, mouse.Y = start.X+(to.X-start.X)*share, start.Y+(to.Y-start.Y)*share
		if err := s.moveHeld(ctx, tab, mouse); err != nil {
			return err
		}
		if err := s.settleStep(ctx, nil); err != nil {
			return err
		}
	}
	return s.letGo(ctx, tab, mouse)
}

// moveHeld moves the pointer with a button down, which may begin or carry on a native drag.
func (s *Stage) moveHeld(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if tab.Dragging() {
		return tab.DragOver(ctx, mouse)
	}
	if err := tab.MouseMove(ctx, mouse); err != nil {
		return err
	}
	for _, r := range s.browser.Realms() {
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

func (s *Stage) letGo(ctx context.Context, tab *browser.Tab, mouse browser.Mouse) error {
	if tab.Dragging() {
		return tab.Drop(ctx, mouse)
	}
	return tab.MouseUp(ctx, mouse)
}
