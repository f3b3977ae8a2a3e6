package cardedit

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func journeyOf(text string) []card.Step {
	var journey []card.Step
	for word := range strings.FieldsSeq(text) {
		action, selector, _ := strings.Cut(word, "#")
		journey = append(journey, card.Step{Action: card.Action(action), Element: card.Element{Selector: "#" + selector}})
	}
	return journey
}

// letters writes a letter a step: ok, failed, or - for skipped.
func letters(outcomes []card.Outcome) (text string) {
	for _, o := range outcomes {
		text += map[card.StepStatus]string{card.StepOK: "o", card.StepFailed: "f", card.StepSkipped: "-"}[o.Status]
	}
	return text
}

func TestExchangesAndOutcomesMoveWithTheirSteps(t *testing.T) {
	for _, c := range []struct {
		name, journey string
		// steps holds the new step of the exchanges sent in steps -1, 0, 1, 2 and 3.
		steps      []int
		outcomes   string
		keepsState bool
	}{
		{"a check is added", "click#a click#b expect#c expect#d", []int{-1, 0, 1, 2, 3}, "oof", true},
		{"a check is changed", "click#a click#b expect#d", []int{-1, 0, 1, 2, 3}, "oo-", true},
		{"a check is put first", "expect#d click#a click#b expect#c", []int{-1, 0, 2, 3, 4}, "-oof", true},
		{"a click is put first", "click#z click#a click#b expect#c", []int{-1, 0, 2, 3, 4}, "-oof", false},
		{"a click is removed", "click#b expect#c", []int{-1, 0, 0, 1, 2}, "of", false},
		{"a selector is changed", "hover#z click#a click#y expect#c", []int{-1, 0, 2, 3, 4}, "-o-f", false},
		{"all is removed", "", []int{-1, 0, 0, 0, 0}, "", false},
	} {
		revised := &card.Card{Journey: journeyOf("click#a click#b expect#c"), Final: &card.State{}}
		for _, status := range []card.StepStatus{card.StepOK, card.StepOK, card.StepFailed} {
			revised.Outcomes = append(revised.Outcomes, card.Outcome{Status: status})
		}
		for step := card.NoStep; step <= 3; step++ {
			revised.Exchanges = append(revised.Exchanges, card.Exchange{Start: card.Moment{Step: step}})
		}
		SetJourney(revised, journeyOf(c.journey))

		var steps []int
		for _, e := range revised.Exchanges {
			steps = append(steps, e.Start.Step)
		}
		outcomes := letters(revised.Outcomes)
		if !slices.Equal(steps, c.steps) || outcomes != c.outcomes || (revised.Final != nil) != c.keepsState {
			t.Errorf("%s: steps %v, outcomes %v, final state %v", c.name, steps, outcomes, revised.Final)
		}
	}
}

func TestAStepOfAnMCPAppIsNotHeldToTheCallsOfAnother(t *testing.T) {
	for journey, want := range map[string]string{
		"click#a click#b expect#c expect#d": "ooo",
		"click#b expect#c":                  "oo",
		"click#a expect#c":                  "-o",
		"click#a click#b hover#z expect#c":  "o--o",
	} {
		c := &card.Card{MCP: &card.MCPApp{}, Journey: journeyOf("click#a click#b expect#c"), Exchanges: []card.Exchange{{Start: card.Moment{Step: 3}}}}
		c.Outcomes = slices.Repeat([]card.Outcome{{Status: card.StepOK}}, 3)
		SetJourney(c, journeyOf(journey))
		if got := letters(c.Outcomes); got != want {
			t.Errorf("%s: outcomes %v, want %s", journey, got, want)
		}
	}
}
