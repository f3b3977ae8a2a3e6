package recorder

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

var (
	// caretKeys move the caret or the selection of a field, with any modifier.
	caretKeys = []string{"ArrowLeft", "ArrowRight", "Home", "End"}
	// editChords do nothing in a field that its value does not show.
	editChords = []string{"Control+a", "Control+c", "Control+x", "Control+z", "Control+y", "Control+Shift+Z", "Control+Backspace", "Control+Delete"}
)

func isCharacter(chord string) bool {
	return utf8.RuneCountInString(chord) == 1 || strings.HasSuffix(chord, "Space") && !strings.Contains(chord, "Control")
}

// Typing records what send does to the focused element: a fill when it edits a
// value, and else the key. chord is empty for text that came without keys.
func (r *Recorder) Typing(ctx context.Context, p tabs.Spot, chord string, send func() error) error {
	if err := r.takeScrolls(ctx, true); err != nil {
		return err
	}
	before, err := page.HoldFocused(ctx, p.Doc)
	if err != nil {
		return err
	}
	action, sets := map[page.Control]card.Action{page.ControlText: card.Fill, page.ControlPicker: card.Fill, page.ControlSelect: card.Select}[p.Control]
	sets = sets && before.Value != nil && (p.Control != page.ControlText || edits(chord, before.Multiline))
	goesOn := sets && r.lastOn(p, action) != nil
	if r.begin(); goesOn {
		r.abandon()
	}
	if err := send(); err != nil && !errors.Is(err, browser.ErrGone) {
		r.abandon()
		return err
	}
	var after page.Held
	if sets {
		if after, err = page.ReadHeld(ctx, p.Doc); err != nil && !tabs.IsPassing(err) {
			return err
		}
	}
	if value, changed := editedValue(p, chord, before, after); changed {
		r.set(p, action, value, goesOn)
	} else {
		r.unset(p, chord)
	}
	return nil
}

// edits reports whether a key is one that changes the text of a field, and does no more.
func edits(chord string, multiline bool) bool {
	return chord == "" || isCharacter(chord) || chord == "Backspace" || chord == "Delete" || slices.Contains(editChords, chord) ||
		multiline && (chord == "Enter" || chord == "Shift+Enter")
}

func editedValue(p tabs.Spot, chord string, before, after page.Held) (string, bool) {
	if after.Value == nil || *after.Value == *before.Value {
		return "", false
	}
	// A key that adds text and leaves none was taken as a command: a tag's comma, a chat's Enter.
	taken := p.Control == page.ControlText && *after.Value == "" && (isCharacter(chord) || strings.HasSuffix(chord, "Enter"))
	return *after.Value, !taken
}

func (r *Recorder) set(p tabs.Spot, action card.Action, value string, goesOn bool) {
	step := p.Step(action)
	if goesOn {
		// The field keeps the name that it had when it was first typed in.
		step = *r.lastOn(p, action)
	}
	if step.Value = &value; goesOn {
		r.amend(step)
	} else {
		r.add(step, p.Selector)
	}
	if p.Password {
		r.progress.NotePassword(r.own)
	}
}

// unset records input that has set no value.
func (r *Recorder) unset(p tabs.Spot, chord string) {
	key := chord[strings.LastIndex(chord, "+")+1:]
	switch inField := p.Control == page.ControlText; {
	case chord == "",
		inField && (slices.Contains(caretKeys, key) || slices.Contains(editChords, chord)),
		// A part of a password must not be kept as a key, nor a part of a date as a step.
		isCharacter(chord) && (p.Password || p.Control == page.ControlPicker):
		r.abandon()
		return
	}
	r.tabs.World.BeginStep(len(r.progress.Steps) + 1)
	step := p.Step(card.Press)
	if step.Value = &chord; !step.Named() {
		step.Frame = ""
	}
	r.add(step, p.Selector)
}
