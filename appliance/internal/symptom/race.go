package symptom

import (
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Raced lists what another order of the same answers did to a page. control had
// them as late and in their recorded order: what it changes too is put down to time.
func Raced(plain, control, t Trial) []Break {
	for i, step := range t.Run.Steps {
		wentWell := func(other Trial) bool { return i < len(other.Run.Steps) && other.Run.Steps[i].Status == card.StepOK }
		if step.Status != card.StepFailed && step.Status != card.StepStopped || !wentWell(plain) || !wentWell(control) {
			continue
		}
		detail := fmt.Sprintf("step %d stopped: %s", i+1, step.Error)
		if at := slices.IndexFunc(t.Run.Checks, func(c evidence.Check) bool { return c.Step == i+1 }); at >= 0 {
			check := t.Run.Checks[at]
			detail = fmt.Sprintf("check %q: expected %q, got %q", check.Name, check.Expected, check.Actual)
		}
		return []Break{{Symptom: model.Symptom{Kind: model.FailedCheck, Detail: detail, Step: i + 1}}}
	}
	if t.Hung || t.Last().Step != plain.Last().Step || control.Last().Step != plain.Last().Step {
		return nil
	}
	if detail := pageDifference(plain.Last().Lines(), control.Last().Lines(), t.Last().Lines()); detail != "" {
		return []Break{{Symptom: model.Symptom{Kind: model.DifferentPage, Detail: "the final page " + detail, Step: t.Last().Step}}}
	}
	return nil
}

// pageDifference holds got to the lines on which plain and control agree.
func pageDifference(plain, control, got []string) string {
	if slices.Equal(got, plain) || slices.Equal(got, control) {
		return ""
	}
	strange := slices.IndexFunc(got, func(line string) bool { return !slices.Contains(plain, line) && !slices.Contains(control, line) })
	rest, restOfControl := got, control
	for _, line := range plain {
		inControl := slices.Index(restOfControl, line)
		if inControl < 0 {
			continue
		}
		restOfControl = restOfControl[inControl+1:]
		switch at := slices.Index(rest, line); {
		case at >= 0:
			rest = rest[at+1:]
		case slices.Contains(got, line):
			return "has " + line + " in another place"
		case strange >= 0:
			return "shows " + got[strange] + " and lacks " + line
		default:
			return "lacks " + line
		}
	}
	switch {
	case len(got) <= max(len(plain), len(control)):
		return ""
	case strange >= 0:
		return "also shows " + got[strange]
	}
	return fmt.Sprintf("has %d elements in place of %d", len(got), len(plain))
}
