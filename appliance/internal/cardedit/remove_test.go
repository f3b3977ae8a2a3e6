package cardedit

import (
	"reflect"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestARemovedStepLeavesTheCardAndItsRun(t *testing.T) {
	click, check := card.Step{Action: card.Click, Element: card.Element{Selector: "a"}}, card.Step{Action: card.Expect, NoPageErrors: true}
	c := &card.Card{
		Journey:   []card.Step{click, click, check, check},
		Outcomes:  []card.Outcome{{StartMS: 1}, {StartMS: 2}, {StartMS: 3}, {StartMS: 4}},
		Exchanges: []card.Exchange{{Start: card.Moment{Step: 2}}},
	}
	run := evidence.Run{Status: evidence.Failed, Steps: make([]evidence.Step, 4), Checks: []evidence.Check{
		{Name: "step 3", Step: 3, Status: evidence.Fail}, {Name: "step 4", Step: 4, Status: evidence.Pass},
	}}
	RemoveSteps(c, &run, []int{3, 1})
	if len(c.Journey) != 2 || c.Outcomes[0].StartMS != 2 || c.Outcomes[1].StartMS != 4 || c.Exchanges[0].Start.Step != 1 {
		t.Errorf("the card is %+v", c)
	}
	if want := []evidence.Check{{Name: "step 2", Step: 2, Status: evidence.Pass}}; !reflect.DeepEqual(run.Checks, want) || len(run.Steps) != 2 || run.Status != evidence.Passed {
		t.Errorf("the run is %+v", run)
	}
}
