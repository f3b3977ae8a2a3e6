package page

import (
	"context"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Part is an element that an examination is about.
type Part string

// The element itself, and those that cover it, cut it off or hide it.
const (
	Itself  Part = "element"
	Cover   Part = "cover"
	Clipper Part = "clipper"
	Hider   Part = "hider"
)

// Expression is JavaScript that gives the part of the last [Examine].
func (p Part) Expression() string { return "reproboxExamined." + string(p) }

// Examined is how an element stands. Looking changes nothing, and does not scroll.
type Examined struct {
	// HTML is cut short. Text is what it shows, or a control's value.
	HTML, Text string
	Box        evidence.Box
	// Parts lacks those that are not there.
	Parts map[Part]Marked
}

// Marked is what an element is known by.
type Marked struct {
	// Name is a few words for a person.
	Name string
	// Tag and the values of its Attributes tell it from others in the app's code.
	Tag        string
	Attributes []string
}

// Examine looks at a step's element, or gives a [*ProblemError].
func Examine(ctx context.Context, frame Frame, step card.Step) (Examined, error) {
	return call[Examined](ctx, frame, "examine", step)
}

// KnownSelectors lists the ids, test ids and classes of a document, as selectors.
func KnownSelectors(ctx context.Context, frame Frame) ([]string, error) {
	return call[[]string](ctx, frame, "knownSelectors")
}
