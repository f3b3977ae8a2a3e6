package steps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func (a *attempt) waitFor(ctx context.Context) error {
	a.begin()
	return a.tabs.Persist(ctx, a.timeoutMS, func() error {
		reading, err := a.read(ctx)
		if err == nil && !reading.Holds {
			return &page.ProblemError{Problem: fmt.Sprintf("wanted %s, found %s", reading.Expected, reading.Actual), Permanent: reading.Permanent}
		}
		return err
	})
}

// expect ends at the first moment at which its condition holds, so that the steps after it still meet
// a page that is passing by. The runner's watch then keeps an eye on the check until the page is at rest.
func (a *attempt) expect(ctx context.Context) error {
	r := a.runner
	a.begin()
	watched := r.watch.takes(a.n, a.Step) && r.subject.leavesAnswers()
	// A count or an absence means little while requests are still on their way.
	if isTally(a.Step) && (!watched || r.watch.firstFormat) && !a.Transient {
		if err := a.tabs.World.Quiet(ctx, tabs.QuietMS); err != nil {
			return err
		}
	}
	reading := page.Reading{Actual: "the page did not load"}
	_, err := a.tabs.Poll(ctx, a.timeoutMS, func() (bool, error) {
		latest, err := a.read(ctx)
		if err == nil {
			reading = latest
		}
		return reading.Holds || reading.Permanent, err
	})
	if err != nil {
		return err
	}
	r.Checks = append(r.Checks, evidence.Check{Name: cmp.Or(a.Name, fmt.Sprint("step ", a.n)), Expected: reading.Expected, Step: a.n})
	index := len(r.Checks) - 1
	r.Judge(index, reading)
	if watched && reading.Holds {
		if err := r.watch.add(ctx, index, a.Step, a.result.StartMS, reading, a.following()); err != nil {
			return err
		}
	}
	if !a.ofJourney {
		// Whoever asked is waiting for the verdict.
		err = r.watch.await(ctx, everything)
	}
	a.check = new(index)
	return err
}

// read tells how the step's condition stands. In a card of the first format, steps
// do not wait for what a person can see, since its frames would then show other moments.
func (a *attempt) read(ctx context.Context) (page.Reading, error) {
	reading, err := a.runner.watch.read(ctx, a.Step)
	if tab, missing := a.tabs.Tab(a.Tab); missing == nil && !isTally(a.Step) {
		a.tabs.Show(tab)
	}
	if a.runner.watch.firstFormat {
		return reading, err
	}
	return reading.AsSeen(a.Step), err
}

// following is the steps that only watch, from the next one on.
func (a *attempt) following() []card.Step {
	if !a.ofJourney || a.n >= len(a.runner.Journey) {
		return nil
	}
	rest := a.runner.Journey[a.n:]
	if i := slices.IndexFunc(rest, func(step card.Step) bool { return !step.Action.Watches() }); i >= 0 {
		return rest[:i]
	}
	return rest
}

// isTally reports whether a check counts what has happened, as opposed to reading the page.
func isTally(step card.Step) bool { return step.Request != "" || step.NoPageErrors }

// supersedes reports whether a later step asks anew about what a check asked about.
func supersedes(later, check card.Step) bool {
	if later.Action != card.Expect && later.Action != card.WaitFor || isTally(later) != isTally(check) {
		return false
	}
	if isTally(check) {
		return later.Request == check.Request
	}
	if later.Tab != check.Tab || later.Frame != check.Frame || !reflect.DeepEqual(later.Element, check.Element) {
		return false
	}
	return later.State == "absent" || topic(later) == topic(check)
}

// topic is alike for conditions of which one can take the place of the other.
func topic(step card.Step) string {
	switch {
	case step.Text != nil || step.Contains != nil:
		return "text"
	case step.Value != nil:
		return "value"
	case step.Count != nil:
		return "count"
	case len(step.Attribute)+len(step.Style) > 0:
		return fmt.Sprint(slices.Sorted(maps.Keys(step.Attribute)), slices.Sorted(maps.Keys(step.Style)))
	}
	return cmp.Or(map[string]string{"disabled": "enabled", "unchecked": "checked", "absent": "visible"}[step.State], step.State, "visible")
}
