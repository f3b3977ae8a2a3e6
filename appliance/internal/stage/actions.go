package stage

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
	"github.com/reprobox/reprobox/cardstore/card"
)

func (a *attempt) value() string {
	if a.Value == nil {
		return ""
	}
	return *a.Value
}

func (s *Stage) perform(ctx context.Context, a *attempt) error {
	switch a.Action {
	case card.Wait:
		s.begin(a)
		return s.wait(ctx, float64(a.MS))
	case card.WaitFor:
		return s.waitFor(ctx, a)
	case card.Expect:
		return s.expect(ctx, a)
	case card.Capture:
		return s.captureFrame(ctx, a)
	case card.Manual:
		s.begin(a)
		return nil
	case card.Select:
		return s.selectOption(ctx, a)
	case card.CallTool, card.ReadResource:
		return s.callServer(ctx, a)
	}

	t, err := s.awaitTarget(ctx, a, a.Step)
	if err != nil {
		return err
	}
	s.begin(a)
	switch a.Action {
	case card.Goto:
		return s.goTo(ctx, t.tab, a.value())
	case card.Click:
		return s.click(ctx, t, 1)
	case card.DblClick:
		return s.click(ctx, t, 2)
	case card.Hover:
		return t.tab.MouseMove(ctx, t.point())
	case card.Check, card.Uncheck:
		return s.setChecked(ctx, a, t)
	case card.Drag:
		return s.drag(ctx, a, t)
	case card.Fill:
		return s.fill(ctx, a, t)
	case card.Press:
		if a.Named() {
			if err := page.Focus(ctx, t.doc, a.Step); err != nil {
				return err
			}
		}
		return s.press(ctx, t.tab, a.value())
	case card.Scroll:
		return page.ScrollTo(ctx, t.doc, a.Step)
	case card.Upload:
		return s.upload(ctx, a, t)
	}
	return stop(fmt.Sprintf("%q is not an action of a web page", a.Action))
}

func (s *Stage) goTo(ctx context.Context, tab *browser.Tab, url string) error {
	if err := card.CheckURL(url); err != nil {
		return stop(err.Error())
	}
	failure, err := s.navigate(ctx, tab, url)
	if failure != "" {
		return stop("the page could not be opened: " + failure)
	}
	return err
}

// selectOption waits for the option too, which often comes later than its list.
func (s *Stage) selectOption(ctx context.Context, a *attempt) error {
	return s.persist(ctx, a, func() error {
		t, err := s.prepare(ctx, a.Step)
		if err != nil {
			return err
		}
		s.active = t.tab
		s.begin(a)
		return page.SelectOption(ctx, t.doc, a.Step)
	})
}

func (s *Stage) fill(ctx context.Context, a *attempt, t target) error {
	if t.Password && s.capture != nil {
		s.card.Redactions = append(s.card.Redactions, passwordIn(a.n))
	}
	done, err := page.BeginFill(ctx, t.doc, a.Step)
	if err != nil || done {
		return err
	}
	if a.value() == "" {
		return s.press(ctx, t.tab, "Delete")
	}
	return t.tab.InsertText(ctx, a.value())
}

func (s *Stage) press(ctx context.Context, tab *browser.Tab, chord string) error {
	keys, err := browser.ParseChord(chord)
	if err != nil {
		return stop(err.Error())
	}
	for _, key := range keys {
		if err := tab.KeyDown(ctx, key); err != nil {
			return err
		}
	}
	if err := s.world.Settle(ctx); err != nil {
		return err
	}
	for _, key := range slices.Backward(keys) {
		if err := tab.KeyUp(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) upload(ctx context.Context, a *attempt, t target) error {
	blob, known := s.card.Files[a.value()]
	if !known {
		return stop(fmt.Sprintf("the file %q was not given with the step", a.value()))
	}
	dir, err := os.MkdirTemp(s.browser.Dir, "upload-")
	if err != nil {
		return err
	}
	name := path.Base(strings.ReplaceAll(a.value(), `\`, "/"))
	if !filepath.IsLocal(name) || name == "." {
		return stop(fmt.Sprintf("%q is not a file's name", a.value()))
	}
	file := filepath.Join(dir, name)
	if err := s.writeUpload(file, blob); err != nil {
		return fmt.Errorf("preparing the upload of %s: %w", name, err)
	}
	return t.doc.SetFiles(ctx, page.ElementExpression(a.Step), []string{file})
}

func (s *Stage) writeUpload(file string, blob card.Blob) error {
	content, err := s.files.Open(blob)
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
	return errors.Join(err, out.Close(), os.Chtimes(file, s.card.StartTime, s.card.StartTime))
}
