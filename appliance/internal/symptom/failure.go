package symptom

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Failure is the way in which a run fails, for a smaller card to keep.
type Failure struct {
	// Step is the first that failed or stopped, from 1.
	Step int
	// Text says what went wrong there.
	Text string
	// ByAbsence is set when the step only lacks its element and no error explains
	// why. A journey that does nothing at all fails like that too.
	ByAbsence bool

	run evidence.Run
}

// FailureOf returns false for a run in which no step went wrong.
func FailureOf(run evidence.Run) (Failure, bool) {
	i := slices.IndexFunc(run.Steps, func(s evidence.Step) bool { return s.Status == card.StepFailed || s.Status == card.StepStopped })
	if i < 0 {
		return Failure{}, false
	}
	f := Failure{Step: i + 1, Text: run.Steps[i].Error, run: run}
	found := foundAt(run, f.Step)
	if check := checkAt(run, f.Step); check != nil {
		f.Text = fmt.Sprintf("expected %q, got %q", check.Expected, check.Actual)
	}
	thrown := lastError(run, f.Step)
	if thrown != nil {
		f.Text += ", after " + firstLine(thrown.Text)
	}
	f.ByAbsence = (thrown == nil || thrown.Step == 0) && (strings.Contains(found, "missing: ") || found == "hidden" || found == "0" && run.Steps[i].Action == card.Expect)
	return f, true
}

// Recurs reports whether another run first goes wrong at step, and in the same
// way: on the same page, finding the same, after the same uncaught error and no new one.
func (f Failure) Recurs(run evidence.Run, step int) bool {
	other, failed := FailureOf(run)
	if !failed || other.Step != step || run.Status == evidence.Errored {
		return false
	}
	was, now := f.run.Steps[f.Step-1], run.Steps[step-1]
	if now.Status != was.Status || (Sight{URL: now.URL}).page() != (Sight{URL: was.URL}).page() || foundAt(run, step) != foundAt(f.run, f.Step) {
		return false
	}
	thrown := lastError(f.run, f.Step)
	return len(newErrors(f.run, run)) == 0 &&
		(thrown == nil || slices.ContainsFunc(run.Console, func(e card.ConsoleEntry) bool { return e.Uncaught && placeOf(e) == placeOf(*thrown) }))
}

func checkAt(run evidence.Run, step int) *evidence.Check {
	if i := slices.IndexFunc(run.Checks, func(c evidence.Check) bool { return c.Step == step }); i >= 0 {
		return &run.Checks[i]
	}
	return nil
}

// foundAt is what a step found, without the hints at other elements of the page.
func foundAt(run evidence.Run, step int) string {
	found := run.Steps[step-1].Error
	if check := checkAt(run, step); check != nil {
		found = check.Actual
	}
	found, _, _ = strings.Cut(found, " (with that role the page has ")
	return found
}

func lastError(run evidence.Run, step int) *card.ConsoleEntry {
	for _, entry := range slices.Backward(run.Console) {
		if entry.Uncaught && entry.Step <= step {
			return &entry
		}
	}
	return nil
}
