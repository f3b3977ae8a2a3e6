package page

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// HoldFunction is JavaScript for the world of [Script] that holds its this, as [Press] holds an element.
const HoldFunction = "function () { reproboxPage.hold(this); }"

// NotePointer comes before each move of a person's pointer, so that [Press] knows what hovering
// has revealed. It describes only an iframe, in which the caller notes the point too.
func NotePointer(ctx context.Context, frame Frame, x, y float64) (Description, error) {
	return call[Description](ctx, frame, "pointerAt", point{x, y})
}

// Pressed is what a step needs, besides the element's name, to press where a person did.
type Pressed struct {
	// Hovers must be hovered first, in order.
	Hovers []card.Element
	// Astray is set when a click on the element's middle would not do.
	Astray bool
	// Surface is set for an element that draws its own content, such as a canvas.
	Surface bool
	// Root is the box of the document's root element.
	Root evidence.Box
}

// Press holds the element that [Describe] finds at a point.
func Press(ctx context.Context, frame Frame, x, y float64) (Pressed, error) {
	return call[Pressed](ctx, frame, "pressAt", point{x, y})
}

// Released is where a drag of the held element ends.
type Released struct {
	// To is nil when it ends on no other element.
	To *card.Element
	// Selected is set when the drag has selected text.
	Selected bool
	// Slipped is set when the pointer has stayed on an element that has not moved.
	Slipped bool
}

// Release comes before the button goes up.
func Release(ctx context.Context, frame Frame, x, y float64) (Released, error) {
	return call[Released](ctx, frame, "releaseAt", point{x, y})
}

// Held is the content of the held element. It may be a password, and must not be shown.
type Held struct {
	// Value is nil when the element has none, or is gone.
	Value     *string
	Multiline bool
	Caret     Caret
}

// Caret is where typing would go in a field. It is empty for anywhere else than these.
type Caret string

// The places of a caret that a step can find again.
const (
	CaretAtEnd Caret = "end"
	CaretOnAll Caret = "all"
)

// HoldFocused holds the focused element, so that it can be read after a key has moved the focus on.
func HoldFocused(ctx context.Context, frame Frame) (Held, error) {
	return call[Held](ctx, frame, "holdFocused")
}

// ReadHeld reads the held element again.
func ReadHeld(ctx context.Context, frame Frame) (Held, error) {
	return call[Held](ctx, frame, "heldValue")
}

// NameHeld names the held element, unless it is not in the document.
func NameHeld(ctx context.Context, frame Frame) (card.Element, error) {
	return call[card.Element](ctx, frame, "nameHeld")
}

// PopupOf is nil for a control that opens none.
func PopupOf(ctx context.Context, frame Frame, element card.Element) (*model.Popup, error) {
	return call[*model.Popup](ctx, frame, "popupOf", element)
}

// SelectedText is what a copy would take. It is never a password.
func SelectedText(ctx context.Context, frame Frame) (string, error) {
	return call[string](ctx, frame, "selectedText")
}

// WatchScrollers notes where everything around a point is scrolled to. It comes before a turn of the wheel.
func WatchScrollers(ctx context.Context, frame Frame, x, y float64) error {
	return do(ctx, frame, "watchScrollers", point{x, y})
}

// WheelTaken reports whether the page has used that turn itself, as a map does.
func WheelTaken(ctx context.Context, frame Frame) (bool, error) {
	return call[bool](ctx, frame, "wheelTaken")
}

// Aimed is what a person points at for a check.
type Aimed struct {
	Description
	// Hovers must be hovered, in order, for it to show.
	Hovers []card.Element
	// NearRevealed is set on or beside what shows only under the pointer.
	NearRevealed bool
}

// Aim is [Describe] for a check, and also finds what [NotePointer] has seen the pointer reveal.
func Aim(ctx context.Context, frame Frame, x, y float64) (Aimed, error) {
	return call[Aimed](ctx, frame, "aimAt", point{x, y})
}

// Scrolled is a watched scroller that has moved.
type Scrolled struct {
	// Step has its element and offsets.
	Step card.Step
	// Extent changes when its content grows or shrinks.
	Extent int
}

// TakeScrolls tells what has moved since the last call. With last it ends the watch.
func TakeScrolls(ctx context.Context, frame Frame, last bool) ([]Scrolled, error) {
	return call[[]Scrolled](ctx, frame, "takeScrolls", last)
}
