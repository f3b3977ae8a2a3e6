package driver

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/model"
)

// chordOf names a key as a press step does.
func chordOf(input model.LiveInput) string {
	held, name := browser.Modifiers(input.Modifiers), input.Key
	if name == " " {
		name = "Space"
	} else if utf8.RuneCountInString(name) == 1 && held&allModifiers == browser.Shift {
		return name
	}
	others := slices.DeleteFunc(held.Names(), func(modifier string) bool { return modifier == name })
	return strings.Join(append(others, name), "+")
}

func (d *Driver) key(ctx context.Context, input model.LiveInput) error {
	chord, tab := chordOf(input), d.tabs.Shown()
	keys, err := browser.ParseChord(chord)
	if err != nil {
		return nil //nolint:nilerr // Keyboards have keys that mean nothing to a page, such as Dead.
	}
	key := keys[len(keys)-1]
	if input.Kind == model.InputKeyUp {
		if err := tab.KeyUp(ctx, key); err != nil {
			return err
		}
		return d.tabs.World.Settle(ctx)
	}
	if slices.Contains([]string{"Alt", "Control", "Meta", "Shift", "CapsLock"}, input.Key) {
		return tab.KeyDown(ctx, key)
	}
	return d.typing(ctx, chord, func() error { return tab.KeyDown(ctx, key) })
}

// typing sends a key, or text when chord is empty, to the focused element.
func (d *Driver) typing(ctx context.Context, chord string, send func() error) (err error) {
	if d.last, err = tabs.FocusedSpot(ctx, d.tabs.Shown()); err != nil {
		return err
	}
	switch chord {
	case "Control+c", "Control+x":
		text, err := page.SelectedText(ctx, d.last.Doc)
		if err != nil {
			return err
		}
		d.tell(model.LiveEvent{Copied: text})
	case "Space", "F4", "Alt+ArrowDown", "Alt+ArrowUp", "Enter":
		if chord == "Enter" && d.last.Control != page.ControlSelect {
			break
		}
		if offered, err := d.offerPopup(ctx, d.last); offered || err != nil {
			return err
		}
	}
	settled := func() error {
		if err := send(); err != nil {
			return err
		}
		return d.tabs.World.Settle(ctx)
	}
	return d.mode.Typing(ctx, d.last, chord, settled)
}

func (d *Driver) paste(ctx context.Context, text string) (err error) {
	tab := d.tabs.Shown()
	if d.last, err = tabs.FocusedSpot(ctx, tab); err != nil {
		return err
	}
	return d.mode.Paste(ctx, d.last, text, func() error {
		if err := steps.Paste(ctx, tab, d.last.Doc, text); err != nil {
			return err
		}
		return d.tabs.World.Settle(ctx)
	})
}
