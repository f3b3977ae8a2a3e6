// Package cardedit makes the changes that a revision makes to a card. It needs no store and
// no browser.
package cardedit

import (
	"reflect"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/cardstore/card"
)

// SetJourney gives a card other steps. Its exchanges, console and outcomes are
// tied to step numbers, and move with the steps that stay.
func SetJourney(c *card.Card, journey []card.Step) {
	moveJourney(c, journey, align(c.Journey, journey))
}

// moveJourney is [setJourney] where each old step's new index, or -1, is known.
func moveJourney(c *card.Card, journey []card.Step, partner []int) {
	// moved holds, for each old step number, the new number of the last step that had begun by then.
	moved := make([]int, len(c.Journey)+1)
	for old, now := range partner {
		moved[old+1] = max(moved[old], now+1)
	}
	inheritors := inheritorsOfCalls(c, journey, partner, moved)
	renumber(c, func(step int) int {
		if step <= 0 {
			return step
		}
		return moved[min(step, len(moved)-1)]
	})
	if !reflect.DeepEqual(effects(c.Journey), effects(journey)) {
		c.Final = nil // It is where the old steps led.
	}
	c.Outcomes = movedOutcomes(c, journey, partner)
	for _, n := range inheritors {
		if n > 0 && n <= len(c.Outcomes) {
			c.Outcomes[n-1] = neverRun(c.Outcomes[n-1])
		}
	}
	c.Journey = journey

	files := map[string]card.Blob{}
	for _, step := range journey {
		if step.Action == card.Upload {
			if file, held := c.Files[*step.Value]; held {
				files[*step.Value] = file
			}
		}
	}
	c.Files = files
}

// inheritorsOfCalls numbers the steps of an MCP app that gain the calls of another
// step, or lose their own. The card no longer tells how often they call.
func inheritorsOfCalls(c *card.Card, journey []card.Step, partner, moved []int) (steps []int) {
	if c.MCP == nil {
		return nil
	}
	for _, x := range c.Exchanges {
		sent := min(x.Start.Step, len(partner))
		if cause := mcpapp.Cause(c.Journey, sent); cause > 0 && !IsAttendant(x) {
			if now, kept := mcpapp.Cause(journey, moved[sent]), partner[cause-1]+1; now != kept {
				steps = append(steps, now, kept)
			}
		}
	}
	return steps
}

// movedOutcomes marks new and changed steps as skipped: the capture never ran them.
func movedOutcomes(c *card.Card, journey []card.Step, partner []int) []card.Outcome {
	var outcomes []card.Outcome
	var end float64
	for old, outcome := range c.Outcomes {
		now := partner[old]
		if now < 0 {
			continue
		}
		for len(outcomes) < now {
			outcomes = append(outcomes, card.Outcome{Status: card.StepSkipped, StartMS: end, EndMS: end})
		}
		// How calls are compared has no part in what the capture did.
		captured := c.Journey[old]
		if captured.Compare = journey[now].Compare; !reflect.DeepEqual(captured, journey[now]) {
			outcome = neverRun(outcome)
		}
		outcomes, end = append(outcomes, outcome), outcome.EndMS
	}
	return outcomes
}

// neverRun keeps of an outcome only its place, which the exchanges go by.
func neverRun(o card.Outcome) card.Outcome {
	return card.Outcome{Status: card.StepSkipped, StartMS: o.StartMS, EndMS: o.EndMS, URL: o.URL}
}

// effects is what a journey does to a page.
func effects(journey []card.Step) []card.Step {
	var acts []card.Step
	for _, step := range journey {
		if !step.Action.Watches() {
			step.Name, step.TimeoutMS, step.PauseMS = "", 0, 0
			acts = append(acts, step)
		}
	}
	return acts
}

func renumber(c *card.Card, move func(step int) int) {
	for i := range c.Exchanges {
		EachMoment(&c.Exchanges[i], func(m *card.Moment) { m.Step = move(m.Step) })
	}
	for i := range c.Console {
		c.Console[i].Step = move(c.Console[i].Step)
	}
}

// EachMoment visits every moment of an exchange.
func EachMoment(e *card.Exchange, visit func(*card.Moment)) {
	visit(&e.Start)
	if e.Response != nil {
		visit(&e.Response.At)
		for i := range e.Response.Chunks {
			visit(&e.Response.Chunks[i].At)
		}
	}
	for i := range e.Messages {
		visit(&e.Messages[i].At)
	}
	if e.Ending != card.EndOpen {
		visit(&e.End)
	}
}

// align gives each old step's index in the new journey, or -1. It keeps their
// order, pairs equal steps before all, and then steps with the same action.
func align(old, now []card.Step) []int {
	partner := slices.Repeat([]int{-1}, len(old))
	head, tail := 0, 0
	for ; head < min(len(old), len(now)) && reflect.DeepEqual(old[head], now[head]); head++ {
		partner[head] = head
	}
	for ; head+tail < min(len(old), len(now)) && reflect.DeepEqual(old[len(old)-1-tail], now[len(now)-1-tail]); tail++ {
		partner[len(old)-1-tail] = len(now) - 1 - tail
	}
	old, now = old[head:len(old)-tail], now[head:len(now)-tail]

	worth := func(i, j int) int32 {
		switch {
		case old[i].Action != now[j].Action:
			return 0
		case old[i].Selector == now[j].Selector && reflect.DeepEqual(&old[i], &now[j]):
			return card.MaxSteps
		}
		return 1
	}
	// best[i][j] is the most that pairing old[i:] with now[j:] is worth.
	best := make([][]int32, len(old)+1)
	for i := len(old); i >= 0; i-- {
		best[i] = make([]int32, len(now)+1)
		for j := len(now) - 1; i < len(old) && j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+worth(i, j))
		}
	}
	for i, j := 0, 0; i < len(old) && j < len(now); {
		switch w := worth(i, j); {
		case w > 0 && best[i][j] == best[i+1][j+1]+w:
			partner[head+i] = head + j
			i, j = i+1, j+1
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return partner
}
