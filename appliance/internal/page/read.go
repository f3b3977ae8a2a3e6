package page

import (
	"context"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Reading is how a step's condition stands now.
type Reading struct {
	Holds bool
	// Expected and Actual never hold the value of a password field. When there
	// is not exactly one element, Actual says so.
	Expected, Actual string
	// Permanent is set when the step itself is wrong, as Actual explains, so
	// that waiting cannot help.
	Permanent bool
}

// Read evaluates the condition that an expect or wait_for step puts on its
// element; with none, the element must be visible. Of several conditions it
// reports the first that does not hold.
func Read(ctx context.Context, frame Frame, step card.Step) (Reading, error) {
	reading, err := call[Reading](ctx, frame, "read", step)
	if p, ok := asProblem(err); ok {
		return Reading{Expected: "a valid condition", Actual: p.Problem, Permanent: p.Permanent}, nil
	}
	return reading, err
}
