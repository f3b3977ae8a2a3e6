package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// mostUploads bounds the files that people give to one stage.
const mostUploads = 32

// questions are the windows that a headless browser does not draw: the person's
// own browser shows them. One of dialog, chooser and popup is open at a time.
type questions struct {
	mu      sync.Mutex
	dialog  *browser.DialogOpened
	waited  func()
	chooser *browser.ChooserOpened
	// popup is the step that the answer is the value of.
	popup *card.Step
	// answered is a dialog's answer that no step holds yet.
	answered *card.Dialog
}

// Ask reports whether the person will answer what the event opened.
func (d *Driver) Ask(event browser.Event) bool {
	q := &d.questions
	q.mu.Lock()
	defer q.mu.Unlock()
	// What a replayed step opens, that step answers.
	if !d.Active() || !d.mode.RealTime() && !d.acting.Load() {
		return false
	}
	switch e := event.(type) {
	case browser.DialogOpened:
		if q.dialog != nil {
			return false
		}
		q.dialog, q.chooser, q.popup, q.waited = &e, nil, nil, e.Tab.AwaitPerson()
		d.tell(model.LiveEvent{Question: &model.LiveQuestion{Kind: e.Type, Message: e.Message, Default: e.Default}})
	case browser.ChooserOpened:
		q.chooser, q.popup = &e, nil
		d.tell(model.LiveEvent{Question: &model.LiveQuestion{Kind: "file"}})
	}
	return true
}

// answerDialog needs no turn, since the dialog blocks whoever has it. It reports whether one was open.
func (d *Driver) answerDialog(input model.LiveInput) bool {
	q := &d.questions
	q.mu.Lock()
	defer q.mu.Unlock()
	dialog, answer := q.dialog, &card.Dialog{Accept: input.Accept, Text: input.Text}
	if dialog == nil {
		return false
	}
	if q.dialog = nil; dialog.Type != "alert" {
		q.answered = answer
	}
	d.runner.Journal.ExpectDialog(answer)
	d.runner.Journal.Note(*dialog, d.tabs.World.Now)
	d.runner.Journal.ExpectDialog(nil)
	q.waited()
	return true
}

func (d *Driver) recordDialog() {
	q := &d.questions
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.answered != nil {
		d.mode.Dialog(q.answered)
	}
	q.answered = nil
}

// offerPopup asks the person for a control's value, if it would have opened a popup.
func (d *Driver) offerPopup(ctx context.Context, p tabs.Spot) (offered bool, err error) {
	action, known := map[page.Control]card.Action{page.ControlSelect: card.Select, page.ControlPicker: card.Fill}[p.Control]
	if !known {
		return false, nil
	}
	popup, err := page.PopupOf(ctx, p.Doc, p.Element)
	if popup == nil {
		return false, err
	}
	q := &d.questions
	q.mu.Lock()
	defer q.mu.Unlock()
	q.popup, q.chooser = new(p.Step(action)), nil
	d.tell(model.LiveEvent{Question: &model.LiveQuestion{Kind: "popup", Message: p.Name, Popup: popup}})
	return true, nil
}

func (d *Driver) answer(ctx context.Context, input model.LiveInput) error {
	q := &d.questions
	q.mu.Lock()
	chooser, popup := q.chooser, q.popup
	q.chooser, q.popup = nil, nil
	q.mu.Unlock()
	switch {
	case input.Accept && chooser != nil:
		return d.chooseFile(ctx, *chooser, input.Text, input.File)
	case input.Accept && popup != nil:
		popup.Value = &input.Text
		return d.perform(ctx, *popup)
	}
	return nil
}

func (d *Driver) chooseFile(ctx context.Context, chooser browser.ChooserOpened, name string, content []byte) error {
	earlier, _ := filepath.Glob(filepath.Join(d.tabs.Browser.Dir, "chosen-*")) // A bad pattern finds none.
	switch {
	case !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, `/\`):
		return tabs.Stop(fmt.Sprintf("%.80q is not a file's name", name))
	case len(content) > model.MaxLiveUpload || len(earlier) >= mostUploads:
		return tabs.Stop(fmt.Sprintf("a stage takes %d files of up to %d MiB each; use a scenario for more", mostUploads, model.MaxLiveUpload>>20))
	}
	dir, err := os.MkdirTemp(d.tabs.Browser.Dir, "chosen-")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return err
	}
	// The page can read a file's date, and a replayed upload has this one.
	if err := os.Chtimes(file, d.runner.Card.StartTime, d.runner.Card.StartTime); err != nil {
		return err
	}
	choose := func() error {
		if err := chooser.Choose(ctx, file); err != nil {
			return err
		}
		return d.tabs.World.Settle(ctx)
	}
	return d.mode.Upload(ctx, Chosen{chooser, d.last, name, content}, choose)
}
