package driver

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

const allModifiers = browser.Alt | browser.Control | browser.Meta | browser.Shift

func (d *Driver) apply(ctx context.Context, input model.LiveInput) error {
	if err := d.mode.Admit(); err != nil && input.Kind != model.InputUp && input.Kind != model.InputRemove {
		return err
	}
	switch input.Kind {
	case model.InputMove, model.InputDown, model.InputUp, model.InputWheel:
		return d.point(ctx, input)
	case model.InputKeyDown, model.InputKeyUp:
		return d.key(ctx, input)
	case model.InputText:
		return d.typing(ctx, "", func() error { return d.tabs.Shown().InsertText(ctx, input.Text) })
	case model.InputPaste:
		return d.paste(ctx, input.Text)
	case model.InputCompose:
		return d.typing(ctx, "", func() error { return d.tabs.Shown().Compose(ctx, input.Text) })
	case model.InputGoto:
		return d.perform(ctx, card.Step{Action: card.Goto, Value: &input.Text, Tab: d.tabs.Shown().Index})
	case model.InputTab:
		if all := d.tabs.Browser.Tabs(); input.Tab >= 0 && input.Tab < len(all) {
			d.tabs.Show(all[input.Tab])
		}
		return nil
	case model.InputAnswer:
		return d.answer(ctx, input)
	case model.InputFrame:
		return nil
	case model.InputPeek, model.InputPick:
		return d.pick(ctx, input)
	case model.InputAdd:
		return d.mode.Add(ctx, input.Step)
	case model.InputRemove, model.InputRestore:
		return d.mode.Remove(input.Number, input.Kind == model.InputRemove)
	default:
		if action := card.Action(input.Kind); action.Navigates() {
			return d.perform(ctx, card.Step{Action: action, Tab: d.tabs.Shown().Index})
		}
		return tabs.Stop(fmt.Sprintf("%.40q is not a kind of input", input.Kind))
	}
}

// perform runs a step that stands for a person's choice.
func (d *Driver) perform(ctx context.Context, step card.Step) error {
	if err := step.Validate(); err != nil {
		return err
	}
	return d.mode.Around(ctx, step, func() error { return d.runner.Perform(ctx, step) })
}

// aim puts the mouse at a point of the picture, and returns how large a CSS pixel is in that.
func (d *Driver) aim(ctx context.Context, input model.LiveInput) (zoom float64, err error) {
	view := d.runner.Card.Environment.Viewport
	zoom, err = d.tabs.Shown().Zoom(ctx)
	d.mouse.X, d.mouse.Y = min(max(input.X, 0), float64(view.Width-1))/zoom, min(max(input.Y, 0), float64(view.Height-1))/zoom
	d.mouse.Modifiers = browser.Modifiers(input.Modifiers) & allModifiers
	return zoom, err
}

func (d *Driver) point(ctx context.Context, input model.LiveInput) error {
	tab := d.tabs.Shown()
	_, err := d.aim(ctx, input)
	if err != nil {
		return err
	}
	switch held := d.mouse.Button != ""; {
	case input.Kind == model.InputDown && !held:
		err = d.press(ctx, tab, input)
	case input.Kind == model.InputUp && held && input.Button == d.mouse.Button:
		mouse := d.mouse
		d.mouse.Button, d.mouse.Clicks = "", 0
		err = d.mode.Release(ctx, mouse, tab.Dragging(), func() error { return steps.LetGo(ctx, tab, mouse) })
	case input.Kind == model.InputMove && held:
		d.mode.Drag(d.mouse)
		err = steps.MoveHeld(ctx, d.tabs.Browser, tab, d.mouse)
	case input.Kind == model.InputMove && !d.Paused() && !d.runner.Card.Environment.Device.Touch:
		if err = d.mode.Move(ctx, tab, d.mouse); err == nil {
			err = tab.MouseMove(ctx, d.mouse)
		}
	case input.Kind == model.InputWheel:
		err = d.mode.Wheel(ctx, tab, d.mouse, input.DX, input.DY)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return d.tabs.World.Settle(ctx)
}

func (d *Driver) press(ctx context.Context, tab *browser.Tab, input model.LiveInput) (err error) {
	if !slices.Contains([]string{"left", "middle", "right"}, input.Button) {
		return tabs.Stop(fmt.Sprintf("%.40q is not a button: use left, middle or right", input.Button))
	}
	if d.last, err = tabs.SpotAt(ctx, tab, d.mouse.X, d.mouse.Y, false); err != nil {
		return err
	}
	if offered, err := d.offerPopup(ctx, d.last); offered || err != nil {
		return err
	}
	mouse := d.mouse
	mouse.Button, mouse.Clicks = input.Button, min(max(input.Clicks, 1), 3)
	if err := d.mode.Press(ctx, d.last, mouse, input.Clicks); err != nil {
		return err
	}
	d.mouse = mouse
	return tab.MouseDown(ctx, mouse)
}

// pick tells what a check at a point would look at. Its name never depends on its text.
func (d *Driver) pick(ctx context.Context, input model.LiveInput) error {
	zoom, err := d.aim(ctx, input)
	if err != nil {
		return err
	}
	p, err := d.mode.Aim(ctx, d.tabs.Shown(), d.mouse, input.Kind == model.InputPick)
	switch {
	case input.Kind == model.InputPeek && tabs.IsPassing(err):
		return nil
	case err != nil:
		return err
	case input.Kind == model.InputPeek:
		box := p.BoxInTab()
		for _, length := range []*int{&box.X, &box.Y, &box.Width, &box.Height} {
			*length = int(float64(*length) * zoom)
		}
		d.tell(model.LiveEvent{Peeked: &box})
		return nil
	}
	picked := model.LivePick{Step: p.Step(card.Expect), Label: p.Element.Describe(), Text: p.Text}
	switch p.Control {
	case page.ControlCheckbox, page.ControlRadio:
		picked.Checked = &p.Checked
	case page.ControlText, page.ControlPicker, page.ControlSelect:
		if !p.Password {
			picked.Value = &p.Value
		}
	default:
	}
	d.tell(model.LiveEvent{Picked: &picked})
	return nil
}
