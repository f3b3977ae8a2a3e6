package stage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	allModifiers = browser.Alt | browser.Control | browser.Meta | browser.Shift
	// spareSteps leaves room for the several steps that one input can add.
	spareSteps = 100
)

func (d *Driver) apply(ctx context.Context, input model.LiveInput) error {
	s := d.stage
	if d.recorder != nil && len(s.progress.journey) >= card.MaxSteps-spareSteps && input.Kind != model.InputUp {
		return stop("the recording has as many steps as a card can hold; stop it and save it")
	}
	switch input.Kind {
	case model.InputMove, model.InputDown, model.InputUp, model.InputWheel:
		return d.point(ctx, input)
	case model.InputKeyDown, model.InputKeyUp:
		return d.key(ctx, input)
	case model.InputText:
		return d.typing(ctx, "", func() error { return s.shownTab().InsertText(ctx, input.Text) })
	case model.InputCompose:
		return d.typing(ctx, "", func() error { return s.shownTab().Compose(ctx, input.Text) })
	case model.InputGoto:
		return d.perform(ctx, card.Step{Action: card.Goto, Value: &input.Text, Tab: s.shownTab().Index})
	case model.InputTab:
		if tabs := s.browser.Tabs(); input.Tab >= 0 && input.Tab < len(tabs) {
			s.active = tabs[input.Tab]
		}
		return nil
	case model.InputAnswer:
		return d.answer(ctx, input)
	case model.InputFrame:
		return nil
	case model.InputPeek, model.InputPick:
		return d.pick(ctx, input)
	case model.InputAdd:
		return d.recorder.addByHand(ctx, input.Step)
	default:
		return stop(fmt.Sprintf("%.40q is not a kind of input", input.Kind))
	}
}

// perform runs a step that stands for a person's choice, and records it if it ran.
func (d *Driver) perform(ctx context.Context, step card.Step) error {
	if err := step.Validate(); err != nil {
		return err
	}
	run := func() error {
		at := attempt{Step: step, begun: true}
		at.TimeoutMS = 1
		if err := d.stage.perform(ctx, &at); err != nil {
			return err
		}
		return d.stage.world.Settle(ctx)
	}
	if d.recorder == nil {
		return run()
	}
	return d.recorder.around(ctx, step, run)
}

func (d *Driver) point(ctx context.Context, input model.LiveInput) error {
	s, tab, view := d.stage, d.stage.shownTab(), d.stage.Viewport()
	d.mouse.X, d.mouse.Y = min(max(input.X, 0), float64(view.Width-1)), min(max(input.Y, 0), float64(view.Height-1))
	d.mouse.Modifiers = browser.Modifiers(input.Modifiers) & allModifiers
	var err error
	switch held := d.mouse.Button != ""; {
	case input.Kind == model.InputDown && !held:
		err = d.press(ctx, tab, input)
	case input.Kind == model.InputUp && held && input.Button == d.mouse.Button:
		mouse := d.mouse
		d.mouse.Button, d.mouse.Clicks = "", 0
		err = d.recorder.release(ctx, mouse, tab.Dragging(), func() error { return s.letGo(ctx, tab, mouse) })
	case input.Kind == model.InputMove && held:
		d.recorder.drag(d.mouse)
		err = s.moveHeld(ctx, tab, d.mouse)
	case input.Kind == model.InputMove && !d.Paused():
		if err = d.recorder.move(ctx, tab, d.mouse); err == nil {
			err = tab.MouseMove(ctx, d.mouse)
		}
	case input.Kind == model.InputWheel:
		if err = d.recorder.wheel(ctx, tab, d.mouse); err == nil {
			tab.Wheel(d.mouse, input.DX, input.DY)
		}
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return s.world.Settle(ctx)
}

func (d *Driver) press(ctx context.Context, tab *browser.Tab, input model.LiveInput) (err error) {
	if !slices.Contains([]string{"left", "middle", "right"}, input.Button) {
		return stop(fmt.Sprintf("%.40q is not a button: use left, middle or right", input.Button))
	}
	if d.last, err = spotAt(ctx, tab, d.mouse.X, d.mouse.Y, false); err != nil {
		return err
	}
	if offered, err := d.offerPopup(ctx, d.last); offered || err != nil {
		return err
	}
	mouse := d.mouse
	mouse.Button, mouse.Clicks = input.Button, min(max(input.Clicks, 1), 3)
	if err := d.recorder.press(ctx, d.last, mouse, input.Clicks); err != nil {
		return err
	}
	d.mouse = mouse
	return tab.MouseDown(ctx, mouse)
}

// chordOf names a key as a press step does.
func chordOf(input model.LiveInput) string {
	held, name := browser.Modifiers(input.Modifiers), input.Key
	if name == " " {
		name = "Space"
	} else if utf8.RuneCountInString(name) == 1 && held&allModifiers == browser.Shift {
		return name
	}
	if modifiers := modifierNames(held, name); modifiers != "" {
		return modifiers + "+" + name
	}
	return name
}

func modifierNames(held browser.Modifiers, except string) string {
	var names []string
	for i, modifier := range []string{"Alt", "Control", "Meta", "Shift"} {
		if held&(1<<i) != 0 && modifier != except {
			names = append(names, modifier)
		}
	}
	return strings.Join(names, "+")
}

func (d *Driver) key(ctx context.Context, input model.LiveInput) error {
	chord, tab := chordOf(input), d.stage.shownTab()
	keys, err := browser.ParseChord(chord)
	if err != nil {
		return nil //nolint:nilerr // Keyboards have keys that mean nothing to a page, such as Dead.
	}
	key := keys[len(keys)-1]
	if input.Kind == model.InputKeyUp {
		if err := tab.KeyUp(ctx, key); err != nil {
			return err
		}
		return d.stage.world.Settle(ctx)
	}
	if slices.Contains([]string{"Alt", "Control", "Meta", "Shift", "CapsLock"}, input.Key) {
		return tab.KeyDown(ctx, key)
	}
	return d.typing(ctx, chord, func() error { return tab.KeyDown(ctx, key) })
}

// typing sends a key, or text when chord is empty, to the focused element.
func (d *Driver) typing(ctx context.Context, chord string, send func() error) (err error) {
	if d.last, err = focusedSpot(ctx, d.stage.shownTab()); err != nil {
		return err
	}
	switch chord {
	case "Control+c", "Control+x":
		text, err := page.SelectedText(ctx, d.last.doc)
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
		return d.stage.world.Settle(ctx)
	}
	if d.recorder == nil {
		return settled()
	}
	return d.recorder.typing(ctx, d.last, chord, settled)
}
