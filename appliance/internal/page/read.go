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
	// Unseen says why a person cannot see what Holds takes for visible, or what keeps it from being absent.
	Unseen string
	// Gone is set when the element is missing or hidden, or has no text to check.
	Gone bool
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

// AsSeen is the reading of a step's condition by what a person can see.
func (r Reading) AsSeen(step card.Step) Reading {
	switch {
	case r.Unseen == "":
	case step.State == "absent":
		r.Holds, r.Actual = true, step.State
	case r.Holds && step.Text == nil && step.Contains == nil:
		r.Holds, r.Gone, r.Actual = false, true, r.Unseen
	case r.Holds:
		r.Holds, r.Gone, r.Actual = false, true, r.Actual+" ("+r.Unseen+")"
	}
	return r
}
