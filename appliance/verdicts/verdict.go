package verdicts

import (
	"fmt"
	"slices"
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
	failure := failedCheck(after)
	switch {
	case !c.HasPositiveCheck:
		return model.NoCriterion, "the card has no check that an empty page would fail; add an expect step that says what the page should show"
	case before.Status == evidence.Errored:
		return "", "the run on the captured code broke: " + before.Reason
	case after.Status == evidence.Errored:
		return "", "the run on the app broke: " + after.Reason
	case stopBefore >= 0 && stopBefore < len(c.Captured) && wentOn(c.Captured[stopBefore]):
		return model.Diverged, "the captured code stopped where the capture went on, at " + describeStop(before, stopBefore)
	case stopAfter >= 0 && stopAfter < len(before.Steps) && wentOn(before.Steps[stopAfter].Status):
		return model.Diverged, "the app stopped where the captured code went on, at " + describeStop(after, stopAfter)
	case before.Status == evidence.Stopped && stopBefore < 0:
		return model.Diverged, "the captured code did not start: " + before.Reason
	case after.Status == evidence.Stopped && stopAfter < 0:
		return model.Diverged, "the app did not start: " + after.Reason
	case miss != nil:
		return model.Diverged, fmt.Sprintf("the app asked for data that the card lacks, %s %s (%s); add it with `capture --update`, or remap it", miss.Method, miss.URL, miss.Reason)
	case before.Status == evidence.Passed:
		return model.NotReproduced, "the captured code passes every check, so the card shows no bug to fix"
	case len(after.KeptCode) > 0:
		return model.Diverged, after.KeptCode[0].String()
	case failure != nil:
		return model.StillFailing, fmt.Sprintf("check %q fails on the app: expected %q, got %q", failure.Name, failure.Expected, failure.Actual)
	case stopAfter >= 0:
		return model.StillFailing, "the app stopped at " + describeStop(after, stopAfter)
	case after.Status != evidence.Passed || !ranEveryStep(after, len(c.Captured)):
		return model.StillFailing, "the app did not run every step: " + after.Reason
	}
	if cause := otherCause(before, after); cause != "" {
		return model.Diverged, cause
	}
	return model.Fixed, describeFailure(before) + "; the app ran every step and passed every check" + reservations(c, before, after)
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
		return fmt.Sprintf("the captured code fails check %q", check.Name)
	}
	if stop := runs.StoppedAt(before); stop >= 0 {
		return fmt.Sprintf("the captured code stops at step %d", stop+1)
	}
	return "the captured code fails"
}
