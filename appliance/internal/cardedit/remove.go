package cardedit

import (
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// RemoveSteps takes the steps with these numbers out of a card, and out of the run of its capture.
// The exchanges stay, with the step before.
func RemoveSteps(c *card.Card, captured *evidence.Run, numbers []int) {
	if len(numbers) == 0 {
		return
	}
	var journey []card.Step
	var results []evidence.Step
	partner := make([]int, len(c.Journey))
	for i, step := range c.Journey {
		if partner[i] = -1; !slices.Contains(numbers, i+1) {
			partner[i], journey, results = len(journey), append(journey, step), append(results, captured.Steps[i])
		}
	}
	moveJourney(c, journey, partner)

	// stays reports whether a step does, and gives it its new number.
	stays := func(n *int) bool {
		if *n < 1 || *n > len(partner) {
			return true
		}
		*n = partner[*n-1] + 1
		return *n > 0
	}
	checks, frames := []evidence.Check{}, []evidence.Frame{}
	for _, check := range captured.Checks {
		unnamed := check.Name == fmt.Sprint("step ", check.Step)
		if stays(&check.Step) {
			if unnamed {
				check.Name = fmt.Sprint("step ", check.Step)
			}
			checks = append(checks, check)
		}
	}
	for _, frame := range captured.Frames {
		if stays(&frame.Step) {
			frames = append(frames, frame)
		}
	}
	captured.Steps, captured.Checks, captured.Frames = results, checks, frames
	if captured.Status == evidence.Failed && !slices.ContainsFunc(checks, func(check evidence.Check) bool { return check.Status == evidence.Fail }) {
		captured.Status, captured.Reason = evidence.Passed, ""
	}
}
