package symptom

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestOnlyStepsThatNoFixNeedsAreSpare(t *testing.T) {
	// A step is its action, its element, and the page after it. A page with ! shows the garbage, and "save" writes.
	for _, c := range []struct{ name, journey, found, want string }{
		{"a coupon that does nothing stays", "click:add:b click:coupon:b", "$50", "[]"},
		{"so does a dialog whose button does nothing", "click:add:b click:open:c click:apply:b", "$50", "[]"},
		{"earlier checks go", "click:add:b expect:x:b capture::b click:coupon:b", "$50", "[[1] [2]]"},
		{"a detour before garbage goes", "click:add:b click:menu:c click:close:b click:idle:b click:coupon:d!", "$NaN", "[[1 2] [3]]"},
		{"a choice that lasts stays", "click:add:b click:express:c click:coupon:d!", "$NaN", "[]"},
		{"a detour that writes stays", "click:add:b click:menu:c click:save:b click:coupon:d!", "$NaN", "[]"},
		{"garbage may hide a later effect", "click:add:b! click:add:b! click:menu:c! click:close:b!", "$NaN", "[[2 3]]"},
		{"only the last fill counts", "fill:code:b click:menu:c click:close:b fill:code:d click:coupon:e!", "$NaN", "[[1 2] [0]]"},
	} {
		var journey []card.Step
		var trial Trial
		for i, text := range strings.Fields(c.journey) {
			parts := strings.Split(text, ":")
			journey = append(journey, card.Step{Action: card.Action(parts[0]), Element: card.Element{Selector: parts[1]}})
			trial.Run.Steps = append(trial.Run.Steps, evidence.Step{Status: card.StepOK, Snapshot: parts[2]})
			trial.Sights = append(trial.Sights, Sight{Step: i + 1, Nodes: []page.Node{{Role: "text", Name: strings.ReplaceAll(parts[2], "!", " NaN")}}})
		}
		journey = append(journey, card.Step{Action: card.Expect})
		trial.Run.Steps = append(trial.Run.Steps, evidence.Step{Status: card.StepFailed})
		trial.Run.Checks = []evidence.Check{{Step: len(journey), Expected: "$45", Actual: c.found}}
		failure, _ := FailureOf(trial.Run)
		if got := fmt.Sprint(Spare(journey, trial, failure, func(n int) bool { return journey[n-1].Selector == "save" })); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
