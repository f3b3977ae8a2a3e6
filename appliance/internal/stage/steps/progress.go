package steps

import (
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Progress is how far the journey has come, and what its steps have found.
type Progress struct {
	Journey []card.Step
	// Steps has an entry for each step that has run or was skipped, Extra one
	// for each that a replay was given besides.
	Steps, Extra []evidence.Step
	Checks       []evidence.Check
	Frames       []evidence.Frame
	Warnings     []string
	// Passwords holds the numbers of the steps that have typed in a password field.
	Passwords []int
	// Removed holds the numbers of the steps that a person has taken out of a recording.
	Removed []int
	Stopped bool
}

// Warn adds a warning to the run.
func (p *Progress) Warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// NotePassword marks the value of step n as a password.
func (p *Progress) NotePassword(n int) {
	if !slices.Contains(p.Passwords, n) {
		p.Passwords = append(p.Passwords, n)
	}
}

// Judge gives a check its verdict, and its step too if that has ended.
func (p *Progress) Judge(index int, reading page.Reading) {
	check := &p.Checks[index]
	check.Status, check.Actual = evidence.Fail, reading.Actual
	if reading.Holds {
		check.Status = evidence.Pass
	}
	if check.Step <= len(p.Steps) {
		p.Steps[check.Step-1].Status = statusOf(*check)
	}
}

func statusOf(check evidence.Check) card.StepStatus {
	if check.Status == evidence.Fail {
		return card.StepFailed
	}
	return card.StepOK
}

// AtManual reports whether the next step needs a person.
func (p *Progress) AtManual() bool {
	return !p.Stopped && len(p.Steps) < len(p.Journey) && p.Journey[len(p.Steps)].Action == card.Manual
}

// AllSteps lists every step, with those that have not run.
func (p *Progress) AllSteps() []evidence.Step {
	all := append([]evidence.Step{}, p.Steps...)
	for i, step := range p.Journey[len(p.Steps):] {
		result := evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepSkipped}
		if i == 0 && p.AtManual() {
			result.Status, result.Error = card.StepStopped, step.String()+": it needs a person; do it in the page of `reprobox open` and resume there, or replace the step with `reprobox edit`"
		}
		all = append(all, result)
	}
	return append(all, p.Extra...)
}

// SkipActing passes over the journey up to its last step that acts.
func (p *Progress) SkipActing() {
	for _, step := range p.Journey[:LastActing(p.Journey)] {
		p.Steps = append(p.Steps, evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepSkipped})
	}
}

// LastActing is the number of the last step that acts, or 0.
func LastActing(journey []card.Step) int {
	for i, step := range slices.Backward(journey) {
		if !step.Action.Watches() {
			return i + 1
		}
	}
	return 0
}
