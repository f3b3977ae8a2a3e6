package page

import (
	"context"
	"fmt"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// StaleIDError is an id whose element is not in the document.
type StaleIDError struct{ ID string }

func (e *StaleIDError) Error() string {
	return fmt.Sprintf("element %q is no longer on the page; observe the page again for new ids", e.ID)
}

// Resolve gives the best way to name the element with an id from [Outline]: its
// test id, role and name, label, text, or else a CSS selector. The result matches
// that element alone. With forCheck it does not depend on the element's own text
// or value, which a check is about to test.
func Resolve(ctx context.Context, frame Frame, id string, forCheck bool) (card.Element, error) {
	element, err := call[card.Element](ctx, frame, "resolveID", id, forCheck)
	if err == nil && !element.Named() {
		err = &StaleIDError{ID: id}
	}
	return element, err
}

// Control is how a person uses an element; it is empty for one that is clicked.
type Control string

// The kinds of control.
const (
	// ControlText takes typing: a text input, a textarea or an editable element.
	ControlText Control = "text"
	// ControlPicker is an input for a date, time, colour or range.
	ControlPicker   Control = "picker"
	ControlCheckbox Control = "checkbox"
	ControlRadio    Control = "radio"
	ControlSelect   Control = "select"
	ControlFile     Control = "file"
	ControlFrame    Control = "frame"
)

// Description tells of an element that a person pointed at or typed in.
type Description struct {
	// Element names it as [Resolve] would.
	Element card.Element
	// Selector names it in CSS, as a step's Frame needs for an iframe.
	Selector string
	Box      evidence.Box
	// Text is what [Read] would find, and so is Value, which a password lacks.
	Role, Name, Text, Value      string
	Control                      Control
	Password, Checked, Draggable bool
	// InnerX and InnerY are the point within the viewport of an iframe.
	InnerX, InnerY float64
}

// Describe tells of what a person means by a point in the viewport: a button and
// not its icon, a checkbox and not its label, but with forCheck the innermost
// element that has text. A point outside the viewport gives a [*ProblemError].
func Describe(ctx context.Context, frame Frame, x, y float64, forCheck bool) (Description, error) {
	return call[Description](ctx, frame, "describeAt", point{x, y}, forCheck)
}

// DescribeFocused tells of the focused element. When nothing has the focus, the
// description's Element is not Named.
func DescribeFocused(ctx context.Context, frame Frame, forCheck bool) (Description, error) {
	return call[Description](ctx, frame, "describeFocused", forCheck)
}

// Snapshot is the DOM as HTML, with open shadow roots, style sheets and current
// form values, and without scripts or passwords. It is still the page's markup:
// show it only in a sandbox.
func Snapshot(ctx context.Context, frame Frame) (string, error) {
	return call[string](ctx, frame, "snapshot")
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}
