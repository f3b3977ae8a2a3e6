package page

import (
	"context"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Located is where a step's element is, or why there is not exactly one.
type Located struct {
	Problem   string
	Permanent bool
	Box       evidence.Box
}

// Locate finds a step's element, visible or not, and does not scroll.
func Locate(ctx context.Context, frame Frame, step card.Step) (Located, error) {
	box, err := call[evidence.Box](ctx, frame, "locate", step)
	if p, ok := asProblem(err); ok {
		return Located{Problem: p.Problem, Permanent: p.Permanent}, nil
	}
	return Located{Box: box}, err
}

// Prepared tells whether a step can act now, and where.
type Prepared struct {
	// Problem is empty when the step can act.
	Problem string
	// Permanent is set when waiting cannot help.
	Permanent bool
	// X and Y are a point in the frame's viewport where the pointer reaches the
	// element. They mean nothing for press, scroll and upload.
	X, Y float64
	Box  evidence.Box

	Checked, Password bool
	// Faded is set for an element whose words are transparent, and DrawsOwnText for an editor built on EditContext.
	Faded, DrawsOwnText bool
	// Draggable is set when dragging the element starts HTML drag and drop.
	Draggable bool
}

// Prepare checks that a step's element is ready for its action. It scrolls when
// the pointer could not reach the element otherwise, and changes nothing else.
// For where a drag ends, prepare a hover on that element.
func Prepare(ctx context.Context, frame Frame, step card.Step) (Prepared, error) {
	prepared, err := call[Prepared](ctx, frame, "prepare", step)
	if p, ok := asProblem(err); ok {
		return Prepared{Problem: p.Problem, Permanent: p.Permanent}, nil
	}
	return prepared, err
}

// Focus gives a step's element the keyboard. Like the other functions that act,
// it returns a [*ProblemError] when the element does not allow that.
func Focus(ctx context.Context, frame Frame, step card.Step) error {
	return do(ctx, frame, "focusTarget", step)
}

// BeginFill focuses a field and selects its text, for the caller to insert the
// step's value, or press Delete for an empty one. A field that takes no typing
// (a date, colour or range) is given its value here, and done is true.
func BeginFill(ctx context.Context, frame Frame, step card.Step) (done bool, err error) {
	return call[bool](ctx, frame, "beginFill", step)
}

// SelectEditorText selects all the text of the focused editor, which is built on EditContext.
func SelectEditorText(ctx context.Context, frame Frame) error {
	return do(ctx, frame, "selectEditorText")
}

// AnnouncePaste fires a paste event at the focused element, and reports whether the page leaves it to the caller to insert the text.
func AnnouncePaste(ctx context.Context, frame Frame, text string) (insert bool, err error) {
	return call[bool](ctx, frame, "announcePaste", text)
}

// IsFaded reads [Prepared.Faded] again, and does not scroll.
func IsFaded(ctx context.Context, frame Frame, step card.Step) (bool, error) {
	return call[bool](ctx, frame, "isFaded", step)
}

// SelectOption picks the option with the step's value, or else with that label.
// In a multiple select it adds to the choice.
func SelectOption(ctx context.Context, frame Frame, step card.Step) error {
	return do(ctx, frame, "selectOption", step)
}

// ScrollTo runs a scroll step. An element alone is brought to the middle of the
// view; X and Y are the offsets to give the element, or the page without one.
func ScrollTo(ctx context.Context, frame Frame, step card.Step) error {
	return do(ctx, frame, "scrollStep", step)
}

// ElementExpression is JavaScript for the world of [Script] whose value is the
// step's element (for an upload, its file input), or null when [Locate] would
// report a problem.
func ElementExpression(step card.Step) string {
	return "reproboxPage.element(" + literal(card.Step{Action: step.Action, Element: step.Element}) + ")"
}

// Offset places an iframe in its parent's viewport.
type Offset struct {
	// Problem is set when the iframe is missing, or covered at the point.
	Problem   string
	Permanent bool
	// X and Y are the origin of the iframe's content box.
	X, Y float64
	// PointX and PointY are the point that was asked about, also when the
	// iframe is scaled.
	PointX, PointY float64
}

// FrameOffset takes a point in the viewport of the iframe that selector names
// in parent, scrolls it into view if needed, and tells where it is in parent.
func FrameOffset(ctx context.Context, parent Frame, selector string, x, y float64) (Offset, error) {
	offset, err := call[Offset](ctx, parent, "frameOffset", selector, point{x, y})
	if p, ok := asProblem(err); ok {
		return Offset{Problem: p.Problem, Permanent: p.Permanent}, nil
	}
	return offset, err
}
