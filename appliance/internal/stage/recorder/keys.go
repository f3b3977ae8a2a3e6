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

// characterOf is the text that a key types, or empty.
func characterOf(chord string, multiline bool) string {
	switch {
	case chord == "Enter" && multiline:
		return "\n"
	case !isCharacter(chord):
		return ""
	case strings.HasSuffix(chord, "Space"):
		return " "
	}
	return chord
}

// Typing records what send does to the focused element. Keys that go to the end of a field become a
// type step, and any other edit a fill with its result. chord is empty for text that came without keys.
func (r *Recorder) Typing(ctx context.Context, p tabs.Spot, chord string, send func() error) error {
	before, err := r.hold(ctx, p)
	if err != nil {
		return err
	}
	action, sets := map[page.Control]card.Action{page.ControlText: card.Fill, page.ControlPicker: card.Fill, page.ControlSelect: card.Select}[p.Control]
	sets = sets && before.Value != nil && (p.Control != page.ControlText || edits(chord, before.Multiline))
	character := characterOf(chord, before.Multiline)
	// byKeys holds while the field's steps can be the very keys. A password stays in one step.
	byKeys := sets && p.Control == page.ControlText && (character != "" || chord == "Backspace") && before.Caret != "" &&
		r.lastOn(p, card.Fill) == nil && (!p.Password || *before.Value == "" || r.lastOn(p, card.Type) != nil && before.Caret == page.CaretAtEnd)
	if byKeys {
		r.placeCaret(p, before)
	}
	last := r.lastOn(p, card.Type)
	if last == nil && sets {
		last = r.lastOn(p, action)
	}
	if r.begin(); last != nil {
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
	value, changed := editedValue(p, chord, before, after)
	switch {
	case p.Control == page.ControlText && before.Value == nil && isCharacter(chord):
		// An editor that draws its own text has no value to read.
		r.typed(p, last, character)
	case !changed:
		r.unset(p, chord, before)
	case byKeys && character != "" && value == kept(before)+character:
		r.typed(p, last, character)
	case byKeys && character == "" && last != nil && value == withoutLast(*before.Value):
		r.untyped(p, last)
	case byKeys && character == "" && last == nil && !p.Password:
		r.press(p, chord)
	default:
		r.set(p, action, value, last)
	}
	return nil
}

// Paste records a paste that a step can repeat, and the result of any other.
func (r *Recorder) Paste(ctx context.Context, p tabs.Spot, text string, send func() error) error {
	before, err := r.hold(ctx, p)
	if err != nil {
		return err
	}
	if before.Caret == "" || p.Password && *before.Value != "" {
		return r.Typing(ctx, p, "", send)
	}
	r.placeCaret(p, before)
	step := p.Step(card.Paste)
	if step.Value = &text; !step.Named() {
		step.Selector = "body"
	}
	if err := r.Around(ctx, step, send); err != nil {
		return err
	}
	r.noteSubject(p)
	return nil
}

func (r *Recorder) hold(ctx context.Context, p tabs.Spot) (page.Held, error) {
	if err := r.takeScrolls(ctx, true); err != nil {
		return page.Held{}, err
	}
	return page.HoldFocused(ctx, p.Doc)
}

// placeCaret records the key that puts a replay's caret where the person's is. Their clicks and arrow keys would not.
func (r *Recorder) placeCaret(p tabs.Spot, field page.Held) {
	last := r.lastOn(p, card.Press)
	goesOn := r.lastOn(p, card.Type) != nil || r.lastOn(p, card.Paste) != nil || last != nil && *last.Value == "Backspace"
	switch {
	case field.Value == nil || *field.Value == "" || p.Control != page.ControlText:
	case field.Caret == page.CaretOnAll:
		r.press(p, "Control+a")
	case !goesOn:
		r.press(p, "Control+End")
	}
}

// kept is what a key leaves of a field's text.
func kept(field page.Held) string {
	if field.Caret == page.CaretOnAll {
		return ""
	}
	return *field.Value
}

func withoutLast(text string) string {
	_, size := utf8.DecodeLastRuneInString(text)
	return text[:len(text)-size]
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

// typed adds a character to the last step, if that is not nil, or begins a type step with it.
func (r *Recorder) typed(p tabs.Spot, last *card.Step, character string) {
	if last != nil {
		character = *last.Value + character
	}
	r.set(p, card.Type, character, last)
}

// untyped takes a character back.
func (r *Recorder) untyped(p tabs.Spot, last *card.Step) {
	if rest := withoutLast(*last.Value); rest != "" {
		r.set(p, card.Type, rest, last)
	} else {
		r.drop()
	}
}

// set amends the last step, if that is not nil, and else adds one.
func (r *Recorder) set(p tabs.Spot, action card.Action, value string, last *card.Step) {
	step := p.Step(action)
	if step.Value = &value; last != nil {
		// The field keeps the name that it had when it was first typed in.
		step.Element = last.Element
		r.amend(step)
	} else {
		r.add(step, "")
	}
	r.noteSubject(p)
}

func (r *Recorder) noteSubject(p tabs.Spot) {
	if r.subject = p.Selector; p.Password {
		r.progress.NotePassword(r.own)
	}
}

// unset records input that has set no value.
func (r *Recorder) unset(p tabs.Spot, chord string, field page.Held) {
	key := chord[strings.LastIndex(chord, "+")+1:]
	switch inField := p.Control == page.ControlText && field.Value != nil; {
	case chord == "",
		inField && (slices.Contains(caretKeys, key) || slices.Contains(editChords, chord)),
		// A part of a password must not be kept as a key, nor a part of a date as a step.
		isCharacter(chord) && (p.Password || p.Control == page.ControlPicker):
		r.abandon()
	default:
		r.press(p, chord)
	}
}

func (r *Recorder) press(p tabs.Spot, chord string) {
	if r.tabs.World.Now().Step <= len(r.progress.Steps) {
		r.begin()
	}
	step := p.Step(card.Press)
	if step.Value = &chord; !step.Named() {
		step.Frame = ""
	}
	r.add(step, p.Selector)
}
