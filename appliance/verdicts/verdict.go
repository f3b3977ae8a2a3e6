package verdicts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// criterion is what a verdict needs to know of a card.
type criterion struct {
	HasPositiveCheck bool `json:"has_positive_check"`
	// Captured tells how each step of the journey went in the capture.
	Captured []card.StepStatus `json:"captured"`
	// StartTime is what the page's clock first reads.
	StartTime time.Time `json:"start_time"`
}

func criterionOf(c *card.Card) criterion {
	captured := slices.Repeat([]card.StepStatus{card.StepSkipped}, len(c.Journey))
	for i, outcome := range c.Outcomes[:min(len(c.Outcomes), len(captured))] {
		captured[i] = outcome.Status
	}
	return criterion{HasPositiveCheck: c.HasPositiveCheck(), Captured: captured, StartTime: c.StartTime}
}

// verdictOf judges two runs that have ended. The first rule that fits decides.
// A run that broke proves nothing, so it gives no verdict.
func verdictOf(c criterion, before, after evidence.Run) (model.Verdict, string) {
	stopBefore, stopAfter := runs.StoppedAt(before), runs.StoppedAt(after)
	miss := newDataMiss(c.StartTime, before, after)
	failure, earlier := failedCheck(after), nameOf(before)
	// A base may also fail for harm that it does, which is not the card's bug.
	reproduced := firstFailure(before) > 0 || failedCheck(before) != nil
	switch {
	case !c.HasPositiveCheck:
		return model.NoCriterion, "the card has no check that an empty page would fail; add an expect step that says what the page should show"
	case before.Status == evidence.Errored:
		return "", "the run on " + earlier + " broke: " + before.Reason
	case after.Status == evidence.Errored:
		return "", "the run on the app broke: " + after.Reason
	case stopBefore >= 0 && stopBefore < len(c.Captured) && wentOn(c.Captured[stopBefore]):
		return model.Diverged, earlier + " stopped at a step that worked in the capture, " + describeStop(before, stopBefore)
	case stopAfter >= 0 && stopAfter < len(before.Steps) && wentOn(before.Steps[stopAfter].Status):
		return model.Diverged, "the app stopped at a step that " + earlier + " got past, " + describeStop(after, stopAfter)
	case before.Status == evidence.Stopped && stopBefore < 0:
		return model.Diverged, earlier + " did not start: " + before.Reason
	case after.Status == evidence.Stopped && stopAfter < 0:
		return model.Diverged, "the app did not start: " + after.Reason
	case reproduced && len(after.Harm) > 0 && after.Harm[0].Kind == evidence.NewWrite:
		return model.StillFailing, after.Harm[0].String()
	case miss != nil:
		return model.Diverged, fmt.Sprintf("the app asked for data that the card lacks, %s %s (%s); record the answer with `capture --update`, or give it one of the card's with --remap", miss.Method, miss.URL, miss.Reason)
	case !reproduced:
		return model.NotReproduced, earlier + " passes every check, so the card shows no bug to fix"
	case len(after.KeptCode) > 0:
		return model.Diverged, after.KeptCode[0].String()
	case failure != nil:
		return model.StillFailing, fmt.Sprintf("check %q fails on the app: expected %q, got %q", failure.Name, failure.Expected, failure.Actual)
	case stopAfter >= 0:
		return model.StillFailing, "the app stopped at " + describeStop(after, stopAfter)
	case len(after.Harm) > 0:
		return model.StillFailing, after.Harm[0].String()
	case after.Status != evidence.Passed || !ranEveryStep(after, len(c.Captured)):
		return model.StillFailing, "the app did not run every step: " + after.Reason
	}
	if cause := cmp.Or(lostInEdit(c, before), otherCause(before, after), unchangedSources(before, after)); cause != "" {
		return model.Diverged, cause
	}
	return model.Fixed, describeFailure(before) + "; the app ran every step and passed every check" + sourcesNote(before, after) + reservations(c, before, after)
}

func nameOf(before evidence.Run) string {
	if before.Options.App != "" {
		return "the base"
	}
	return "the captured code"
}

// lostInEdit finds a run whose only failure is to lack the element of a step that was written for
// other code. A wait that nothing acts after is no such step: it says what should appear.
func lostInEdit(c criterion, before evidence.Run) string {
	stop := runs.StoppedAt(before)
	if stop < 0 || failedCheck(before) != nil || stop < len(c.Captured) && c.Captured[stop] != card.StepSkipped ||
		!strings.Contains(before.Steps[stop].Error, "missing: ") || !slices.ContainsFunc(before.Steps[stop:], func(s evidence.Step) bool { return !s.Action.Watches() }) {
		return ""
	}
	return nameOf(before) + " cannot follow the edited journey, at " + describeStop(before, stop) +
		"; it failed because of the edit and not the bug, so give --base with code that has both the bug and this element, or check for the element with an expect step"
}

func wentOn(status card.StepStatus) bool { return status == card.StepOK || status == card.StepFailed }

// firstFailure is the number of the first step that failed or stopped, or 0.
func firstFailure(run evidence.Run) int {
	return 1 + slices.IndexFunc(run.Steps, func(s evidence.Step) bool { return s.Status == card.StepFailed || s.Status == card.StepStopped })
}

func ranEveryStep(run evidence.Run, steps int) bool {
	return len(run.Steps) == steps && !slices.ContainsFunc(run.Steps, func(s evidence.Step) bool { return s.Status != card.StepOK })
}

func failedCheck(run evidence.Run) *evidence.Check {
	if i := slices.IndexFunc(run.Checks, func(c evidence.Check) bool { return c.Status != evidence.Pass }); i >= 0 {
		return &run.Checks[i]
	}
	return nil
}

func describeStop(run evidence.Run, index int) string {
	return fmt.Sprintf("step %d: %s", index+1, run.Steps[index].Error)
}

func describeFailure(before evidence.Run) string {
	if check := failedCheck(before); check != nil {
		return fmt.Sprintf("%s fails check %q", nameOf(before), check.Name)
	}
	if stop := runs.StoppedAt(before); stop >= 0 {
		return fmt.Sprintf("%s stops at step %d", nameOf(before), stop+1)
	}
	return nameOf(before) + " fails"
}
