package steps

import (
	"context"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

// performer does what a step says.
type performer func(*attempt, context.Context) error

// performers has one for each of [card.Actions].
var performers = map[card.Action]performer{
	card.Goto:     onTarget((*attempt).goTo),
	card.Back:     revisit(-1),
	card.Forward:  revisit(1),
	card.Reload:   onTarget(func(a *attempt, ctx context.Context, t tabs.Target) error { return a.tabs.Reload(ctx, t.Tab) }),
	card.Click:    clicks(1),
	card.DblClick: clicks(2),
	card.Hover:    onTarget(func(_ *attempt, ctx context.Context, t tabs.Target) error { return t.Tab.MouseMove(ctx, t.Point()) }),
	card.Fill:     onTarget((*attempt).fill),
	card.Type:     onTarget((*attempt).typeKeys),
	card.Paste:    onTarget((*attempt).paste),
	card.Press:    onTarget((*attempt).pressKey),
	card.Select:   (*attempt).selectOption,
	card.Check:    onTarget((*attempt).setChecked),
	card.Uncheck:  onTarget((*attempt).setChecked),
	card.Scroll:   onTarget(func(a *attempt, ctx context.Context, t tabs.Target) error { return page.ScrollTo(ctx, t.Doc, a.Step) }),
	card.Wheel:    onTarget((*attempt).wheel),
	card.Upload:   onTarget((*attempt).upload),
	card.Drag:     onTarget((*attempt).drag),
	card.Manual:   (*attempt).wait,
	card.Wait:     (*attempt).wait,
	card.WaitFor:  (*attempt).waitFor,
	card.Expect:   (*attempt).expect,
	card.Capture:  (*attempt).captureFrame,

	card.CallTool:     (*attempt).callServer,
	card.ReadResource: (*attempt).callServer,
}

func (a *attempt) perform(ctx context.Context) error {
	perform, known := performers[a.Action]
	if !known {
		return tabs.Stop(fmt.Sprintf("%q is not an action", a.Action))
	}
	return perform(a, ctx)
}

// onTarget acts once the step's tab, frame and element are ready.
func onTarget(act func(*attempt, context.Context, tabs.Target) error) performer {
	return func(a *attempt, ctx context.Context) error {
		t, err := a.tabs.AwaitTarget(ctx, a.timeoutMS, a.Step)
		if err != nil {
			return err
		}
		if a.begin(); t.Password && a.Action.EntersText() {
			a.runner.NotePassword(a.n)
		}
		return act(a, ctx, t)
	}
}

func revisit(by int) performer {
	return onTarget(func(a *attempt, ctx context.Context, t tabs.Target) error { return a.tabs.Revisit(ctx, t.Tab, by) })
}

func (a *attempt) goTo(ctx context.Context, t tabs.Target) error {
	if err := card.CheckURL(a.value()); err != nil {
		return tabs.Stop(err.Error())
	}
	failure, err := a.tabs.Navigate(ctx, t.Tab, a.value())
	if failure != "" {
		return tabs.Stop("the page could not be opened: " + failure)
	}
	return err
}

func (a *attempt) wait(ctx context.Context) error {
	a.begin()
	return a.tabs.Wait(ctx, float64(a.MS))
}

func (a *attempt) callServer(ctx context.Context) error { return a.runner.subject.call(ctx, a) }

// selectOption waits for the option too, which often comes later than its list.
func (a *attempt) selectOption(ctx context.Context) error {
	return a.tabs.Persist(ctx, a.timeoutMS, func() error {
		t, err := a.tabs.Ready(ctx, a.Step)
		if err != nil {
			return err
		}
		a.tabs.Show(t.Tab)
		a.begin()
		return page.SelectOption(ctx, t.Doc, a.Step)
	})
}

func (a *attempt) captureFrame(ctx context.Context) error {
	var tab *browser.Tab
	if err := a.tabs.Persist(ctx, a.timeoutMS, func() (err error) { tab, err = a.tabs.Tab(a.Tab); return err }); err != nil {
		return err
	}
	if err := a.tabs.World.BeforePicture(ctx); err != nil {
		return err
	}
	a.begin()
	a.tabs.Show(tab)
	if err := a.runner.takeFrame(ctx, a.n, a.Step, tab); err != nil {
		return err
	}
	a.frame = a.runner.Frames[len(a.runner.Frames)-1].SHA256
	return nil
}
