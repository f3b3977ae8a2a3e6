package web

import (
	"cmp"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// verdictView is what goes wrong, for the top of a page.
type verdictView struct {
	Failed []evidence.Check
	// Captured holds the checks that failed in the capture, while there is no run to tell of.
	Captured []capturedFailure
	Stopped  *filmStep
	// Uncaught is the first error that the page did not handle.
	Uncaught *card.ConsoleEntry
	// Causes are the failed requests, and Logged the errors that the page handled, up to the first step that went wrong.
	Causes []filmRequest
	Logged []card.ConsoleEntry
	// Otherwise is why a run did not pass although no step went wrong: a baseline, a miss, harm, or a breakdown.
	Otherwise string
	Passed    int
	Bug       card.Bug
}

type capturedFailure struct {
	filmStep
	Name  string
	Found *string
}

func (f filmSource) verdict() verdictView {
	v := verdictView{Bug: f.card.Bug}
	for _, check := range f.told.Checks {
		if check.Status == evidence.Pass {
			v.Passed++
		} else {
			v.Failed = append(v.Failed, check)
		}
	}
	for _, step := range f.steps() {
		switch {
		case step.Status == card.StepStopped:
			v.Stopped = &step
		case step.Status == card.StepFailed && !f.hasRun() && step.N <= len(f.card.Journey):
			v.Captured = append(v.Captured, capturedFailure{step, cmp.Or(f.card.Journey[step.N-1].Name, step.Text), f.card.Outcomes[step.N-1].Found})
		}
	}
	if f.told.Status.Ended() && f.told.Status != evidence.Passed && (!v.Wrong() || f.told.Status == evidence.Errored) {
		v.Otherwise = f.told.Reason
	}
	if i := slices.IndexFunc(f.console(), func(e card.ConsoleEntry) bool { return e.Uncaught }); i >= 0 {
		v.Uncaught = &f.console()[i]
	}
	if i := slices.IndexFunc(f.steps(), filmStep.wentWrong); i >= 0 {
		v.Causes, v.Logged = f.troubleUpTo(i)
	} else {
		v.Causes, v.Logged = f.troubleUpTo(len(f.steps()))
	}
	return v
}

// troubleUpTo returns the last few failed requests and handled errors up to a step.
func (f filmSource) troubleUpTo(step int) (requests []filmRequest, logged []card.ConsoleEntry) {
	const mostRequests, mostErrors = 3, 2
	for _, request := range f.requests() {
		if row := f.requestRow(request); request.Step <= step && row.failed() {
			requests = append(requests, row)
		}
	}
	for _, entry := range f.console() {
		if entry.Step <= step && entry.Level == "error" && !entry.Uncaught {
			logged = append(logged, entry)
		}
	}
	return requests[max(0, len(requests)-mostRequests):], logged[max(0, len(logged)-mostErrors):]
}

// Wrong reports whether the run, or else the capture, did not pass.
func (v verdictView) Wrong() bool {
	return len(v.Failed)+len(v.Captured) > 0 || v.Stopped != nil || v.Otherwise != ""
}
