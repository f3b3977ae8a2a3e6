package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

func (a *attempt) perform(ctx context.Context) error {
	switch a.Action {
	case card.Wait:
		a.begin()
		return a.tabs.Wait(ctx, float64(a.MS))
	case card.WaitFor:
		return a.waitFor(ctx)
	case card.Expect:
		return a.expect(ctx)
	case card.Capture:
		return a.captureFrame(ctx)
	case card.Manual:
		a.begin()
		return nil
	case card.Select:
		return a.selectOption(ctx)
	case card.CallTool, card.ReadResource:
		return a.runner.subject.call(ctx, a)
	}

	t, err := a.tabs.AwaitTarget(ctx, a.timeoutMS, a.Step)
	if err != nil {
		return err
	}
	a.begin()
	switch a.Action {
	case card.Goto:
		return a.goTo(ctx, t.Tab, a.value())
	case card.Click:
		return a.click(ctx, t, 1)
	case card.DblClick:
		return a.click(ctx, t, 2)
	case card.Hover:
		return t.Tab.MouseMove(ctx, t.Point())
	case card.Check, card.Uncheck:
		return a.setChecked(ctx, t)
	case card.Drag:
		return a.drag(ctx, t)
	case card.Fill:
		return a.fill(ctx, t)
	case card.Press:
		if a.Named() {
			if err := page.Focus(ctx, t.Doc, a.Step); err != nil {
				return err
			}
		}
		return a.press(ctx, t.Tab, a.value())
	case card.Scroll:
		return page.ScrollTo(ctx, t.Doc, a.Step)
	case card.Upload:
		return a.upload(ctx, t)
	}
	return tabs.Stop(fmt.Sprintf("%q is not an action of a web page", a.Action))
}

func (a *attempt) goTo(ctx context.Context, tab *browser.Tab, url string) error {
	if err := card.CheckURL(url); err != nil {
		return tabs.Stop(err.Error())
	}
	failure, err := a.tabs.Navigate(ctx, tab, url)
	if failure != "" {
		return tabs.Stop("the page could not be opened: " + failure)
	}
	return err
}

// selectOption waits for the option too, which often comes later than its list.
func (a *attempt) selectOption(ctx context.Context) error {
	return a.tabs.Persist(ctx, a.timeoutMS, func() error {
		t, err := a.tabs.Prepare(ctx, a.Step)
		if err != nil {
			return err
		}
		a.tabs.Show(t.Tab)
		a.begin()
		return page.SelectOption(ctx, t.Doc, a.Step)
	})
}

func (a *attempt) fill(ctx context.Context, t tabs.Target) error {
	if t.Password {
		a.runner.NotePassword(a.n)
	}
	done, err := page.BeginFill(ctx, t.Doc, a.Step)
	if err != nil || done {
		return err
	}
	if a.value() == "" {
		return a.press(ctx, t.Tab, "Delete")
	}
	return t.Tab.InsertText(ctx, a.value())
}

func (a *attempt) press(ctx context.Context, tab *browser.Tab, chord string) error {
	keys, err := browser.ParseChord(chord)
	if err != nil {
		return tabs.Stop(err.Error())
	}
	for _, key := range keys {
		if err := tab.KeyDown(ctx, key); err != nil {
			return err
		}
	}
	if err := a.tabs.World.Settle(ctx); err != nil {
		return err
	}
	for _, key := range slices.Backward(keys) {
		if err := tab.KeyUp(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) upload(ctx context.Context, t tabs.Target) error {
	blob, known := a.runner.Card.Files[a.value()]
	if !known {
		return tabs.Stop(fmt.Sprintf("the file %q was not given with the step", a.value()))
	}
	dir, err := os.MkdirTemp(a.tabs.Browser.Dir, "upload-")
	if err != nil {
		return err
	}
	name := path.Base(strings.ReplaceAll(a.value(), `\`, "/"))
	if !filepath.IsLocal(name) || name == "." {
		return tabs.Stop(fmt.Sprintf("%q is not a file's name", a.value()))
	}
	file := filepath.Join(dir, name)
	if err := a.writeUpload(file, blob); err != nil {
		return fmt.Errorf("preparing the upload of %s: %w", name, err)
	}
	return t.Doc.SetFiles(ctx, page.ElementExpression(a.Step), []string{file})
}

func (a *attempt) writeUpload(file string, blob card.Blob) error {
	content, err := a.runner.Files.Open(blob)
	if err != nil {
		return err
	}
	defer content.Close()
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	// The page can read a file's date, so it must be the same in every run.
	return errors.Join(err, out.Close(), os.Chtimes(file, a.runner.Card.StartTime, a.runner.Card.StartTime))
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
