package journey

import (
	"fmt"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// The codes of problems.
const (
	CodeNoPositiveCheck = "no_positive_check"
	CodeUnreachableStep = "unreachable_step"
	CodeTargetNotUnique = "target_not_unique"
	CodeTargetMissing   = "target_missing"
	CodeStepStopped     = "step_stopped"
	CodeInvalidStep     = "invalid_step"
	CodeMissingFile     = "missing_file"
	CodeDuplicateName   = "duplicate_name"
)

// Problem is something that keeps a journey from proving a bug or its fix.
type Problem struct {
	Code string `json:"code"`
	// Step counts from 1; it is 0 for a problem of the whole journey.
	Step    int    `json:"step,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Validate lists a journey's problems by step. What only a browser can tell
// comes from the run, or else from the capture. A check that merely fails is no problem.
func Validate(w Walk) []Problem {
	problems := []Problem{}
	if !w.Card.HasPositiveCheck() {
		problems = append(problems, Problem{Code: CodeNoPositiveCheck, Message: "no check would fail on an empty page, so a fix cannot be verified",
			Fix: "add an expect step for text, a value or a state that the working page shows"})
	}
	names, isReachable := map[string]int{}, true
	for i, step := range w.Card.Journey {
		add := func(code, fix, message string, args ...any) {
			problems = append(problems, Problem{code, i + 1, fmt.Sprintf("step %d (%s) %s", i+1, step, fmt.Sprintf(message, args...)), fix})
		}
		if err := step.Validate(); err != nil {
			add(CodeInvalidStep, "change or remove the step", "cannot be run: %v", err)
		} else if step.Action == card.Upload && w.Card.Files[*step.Value].SHA256 == "" {
			add(CodeMissingFile, "capture the journey again with the file", "uploads a file that the card does not hold")
		}
		if key := string(step.Action) + " " + step.Name; step.Name != "" && (step.Action == card.Expect || step.Action == card.Capture) {
			if earlier := names[key]; earlier > 0 {
				add(CodeDuplicateName, "rename one, so that runs can be compared by name", "has the name of step %d", earlier)
			}
			names[key] = i + 1
		}
		outcome := w.outcome(i)
		stopped := outcome.Status == card.StepStopped
		switch said := complaint(outcome); {
		case strings.Contains(said, "ambiguous: ") && !strings.HasPrefix(said, "missing: "):
			add(CodeTargetNotUnique, "name one element, by its role and name, a test id or a narrower selector", "is %s", said)
		case stopped && strings.Contains(said, "missing: "):
			add(CodeTargetMissing, "name an element that the page has at this step", "has a target that is %s", said)
		case stopped && step.Action != card.Manual:
			add(CodeStepStopped, "change or remove the step", "could not run: %s", said)
		}
		if isReachable && (stopped || step.Action == card.Manual) && i+1 < len(w.Card.Journey) {
			isReachable, problems = false, append(problems, unreachable(w.Card.Journey, i))
		}
	}
	return problems
}

// complaint is what the page said of a step that stopped or a check that failed.
func complaint(outcome card.Outcome) string {
	if outcome.Found != nil {
		return *outcome.Found
	}
	return outcome.Error
}

func unreachable(journey []card.Step, last int) Problem {
	which := fmt.Sprintf("steps %d to %d are", last+2, len(journey))
	if last+2 == len(journey) {
		which = fmt.Sprintf("step %d is", last+2)
	}
	p := Problem{CodeUnreachableStep, last + 2, fmt.Sprintf("%s never reached, because step %d stops the journey", which, last+1),
		fmt.Sprintf("repair step %d, unless its stopping is the bug", last+1)}
	if journey[last].Action == card.Manual {
		p.Message = fmt.Sprintf("%s never reached in an unattended run, because step %d is manual", which, last+1)
		p.Fix = fmt.Sprintf("replace step %d with steps that act, or remove it", last+1)
	}
	return p
}
