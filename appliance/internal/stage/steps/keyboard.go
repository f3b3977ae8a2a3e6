package steps

import (
	"context"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
)

func (a *attempt) fill(ctx context.Context, t tabs.Target) error {
	done, err := page.BeginFill(ctx, t.Doc, a.Step)
	if err != nil || done {
		return err
	}
	if t.DrawsOwnText {
		if err := a.selectInEditor(ctx, t); err != nil {
			return err
		}
	}
	if a.value() == "" {
		return a.press(ctx, t.Tab, "Delete")
	}
	if t.DrawsOwnText {
		// Such an editor takes inserted text for typing, and would close its brackets.
		return Paste(ctx, t.Tab, t.Doc, a.value())
	}
	return t.Tab.InsertText(ctx, a.value())
}

// selectInEditor asks the editor first: it may show the browser only a part of its text.
func (a *attempt) selectInEditor(ctx context.Context, t tabs.Target) error {
	if err := a.press(ctx, t.Tab, "Control+a"); err != nil {
		return err
	}
	if err := a.tabs.RestAndDraw(ctx); err != nil {
		return err
	}
	return page.SelectEditorText(ctx, t.Doc)
}

// typeKeys types one character in each frame.
func (a *attempt) typeKeys(ctx context.Context, t tabs.Target) error {
	if err := page.Focus(ctx, t.Doc, a.Step); err != nil {
		return err
	}
	for i, character := range strings.ReplaceAll(a.value(), "\r\n", "\n") {
		if i > 0 {
			if _, err := a.tabs.World.Tick(ctx, nil, nil); err != nil {
				return err
			}
		}
		if err := a.stroke(ctx, t.Tab, browser.KeyFor(character)); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) paste(ctx context.Context, t tabs.Target) error {
	if err := page.Focus(ctx, t.Doc, a.Step); err != nil {
		return err
	}
	return Paste(ctx, t.Tab, t.Doc, a.value())
}

// Paste offers text to what has the focus in a document, and inserts it unless the page takes it itself.
func Paste(ctx context.Context, tab *browser.Tab, doc *browser.Document, text string) error {
	insert, err := page.AnnouncePaste(ctx, doc, text)
	if err != nil || !insert {
		return err
	}
	return tab.InsertText(ctx, text)
}

func (a *attempt) pressKey(ctx context.Context, t tabs.Target) error {
	if a.Named() {
		if err := page.Focus(ctx, t.Doc, a.Step); err != nil {
			return err
		}
	}
	return a.press(ctx, t.Tab, a.value())
}

func (a *attempt) press(ctx context.Context, tab *browser.Tab, chord string) error {
	keys, err := browser.ParseChord(chord)
	if err != nil {
		return tabs.Stop(err.Error())
	}
	return a.stroke(ctx, tab, keys...)
}

func (a *attempt) stroke(ctx context.Context, tab *browser.Tab, keys ...browser.Key) error {
	return whileDown(ctx, tab, keys, func() error { return a.tabs.World.Settle(ctx) })
}

// holding runs act with the step's modifier keys down: pages watch for those keys too, not only for the mouse's flags.
func (a *attempt) holding(ctx context.Context, tab *browser.Tab, act func() error) error {
	if len(a.Modifiers) == 0 {
		return act()
	}
	keys, err := browser.ParseChord(strings.Join(a.Modifiers, "+"))
	if err != nil {
		return tabs.Stop(err.Error())
	}
	return whileDown(ctx, tab, keys, act)
}

func whileDown(ctx context.Context, tab *browser.Tab, keys []browser.Key, act func() error) error {
	for _, key := range keys {
		if err := tab.KeyDown(ctx, key); err != nil {
			return err
		}
	}
	if err := act(); err != nil {
		return err
	}
	for _, key := range slices.Backward(keys) {
		if err := tab.KeyUp(ctx, key); err != nil {
			return err
		}
	}
	return nil
}
