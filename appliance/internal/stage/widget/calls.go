package widget

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// AddCalls gives a run, which has its requests, the calls that the host has made and what its policy has blocked.
func (h *Host) AddCalls(run *evidence.Run, journey []card.Step, blocked []evidence.Blocked) {
	// The network knows in which step each was sent, as it does for the card's exchanges.
	sentIn := map[string][]int{}
	for _, request := range run.Requests {
		sentIn[request.URL] = append(sentIn[request.URL], request.Step)
	}
	for _, x := range h.exchanges {
		n := h.tabs.World.Now().Step
		if sent := sentIn[x.URL]; len(sent) > 0 {
			n, sentIn[x.URL] = sent[0], sent[1:]
		}
		if call, is := x.Call(mcpapp.Cause(journey, n)); is {
			run.Calls = append(run.Calls, call)
		}
	}
	for _, b := range blocked {
		b.Step = mcpapp.Cause(journey, b.Step)
		run.Blocked = append(run.Blocked, b)
	}
}

// Check compares the calls of step n with a recording's.
type Check func(n int, calls []evidence.Call) []evidence.Check

// CheckCalls checks the calls of the first played steps of a run.
func CheckCalls(run *evidence.Run, played int, recording *mcpapp.Recording, check Check) {
	for i, step := range run.Steps[:played] {
		if step.Action.Watches() || step.Status != card.StepOK {
			continue
		}
		if !recording.Holds(i + 1) {
			run.Warnings = append(run.Warnings, fmt.Sprintf("step %d was not captured as it stands, so its calls were not checked; capture the journey again", i+1))
			continue
		}
		for _, c := range check(i+1, run.Calls) {
			if run.Checks = append(run.Checks, c); c.Status == evidence.Fail {
				run.Steps[i].Status = card.StepFailed
			}
		}
	}
	slices.SortStableFunc(run.Checks, func(a, b evidence.Check) int { return cmp.Compare(a.Step, b.Step) })
}
