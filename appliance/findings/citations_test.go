package findings

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestOnlyEvidenceThatExistsCanBeCited(t *testing.T) {
	order := evidence.Request{Method: "POST", URL: "https://shop.test/orders", Status: 201}
	run := evidence.Run{
		Steps:    []evidence.Step{{Action: card.Click, Status: card.StepStopped, Error: "covered"}, {Status: card.StepSkipped}},
		Checks:   []evidence.Check{{Name: "total", Actual: "NaN"}},
		Frames:   []evidence.Frame{{Name: "end", Width: 320, Height: 320}},
		Console:  []card.ConsoleEntry{{Text: "TypeError: x", Source: "cart.js:3"}},
		Requests: []evidence.Request{order, order},
		Outline:  "heading Cart\n  button Pay",
		Measurements: []evidence.Measurement{
			{Name: "missing_alt"}, {Name: "small_targets", Count: 1, Elements: []evidence.Measured{{Selector: "#pay", Detail: "20 x 20"}}},
		},
	}
	for _, c := range []struct {
		model.Citation
		exists bool
		want   string
	}{
		{model.Citation{Kind: "step", Ref: "1"}, true, "covered"},
		{model.Citation{Kind: "step", Ref: "2"}, false, "never ran"},
		{model.Citation{Kind: "step", Ref: "0"}, false, "no step"},
		{model.Citation{Kind: "check", Ref: "total"}, true, "NaN"},
		{model.Citation{Kind: "check", Ref: "tot"}, false, "it has total"},
		{model.Citation{Kind: "frame", Ref: "end", Box: &evidence.Box{X: 319, Width: 1, Height: 320}}, true, "320 x 320"},
		{model.Citation{Kind: "frame", Ref: "end", Box: &evidence.Box{X: 319, Width: 2, Height: 1}}, false, "not inside"},
		{model.Citation{Kind: "measurement", Ref: "small_targets", Selector: "#pay"}, true, "20 x 20"},
		{model.Citation{Kind: "measurement", Ref: "small_targets", Selector: "#other"}, false, "no element"},
		{model.Citation{Kind: "measurement", Ref: "missing_alt"}, false, "counted nothing"},
		{model.Citation{Kind: "console", Ref: "TypeError"}, true, "cart.js:3"},
		{model.Citation{Kind: "console", Ref: " "}, false, "empty"},
		{model.Citation{Kind: "request", Ref: "POST https://shop.test/orders"}, true, "first of 2"},
		{model.Citation{Kind: "miss", Ref: "/orders"}, false, "no miss"},
		{model.Citation{Kind: "outline", Ref: "Pay"}, true, "button Pay"},
		{model.Citation{Kind: "check", Ref: "total", Selector: "#pay"}, false, "only with a measurement"},
		{model.Citation{Kind: "hunch", Ref: "x"}, false, "no kind"},
	} {
		got, err := citedFact(run, c.Citation)
		if err != nil {
			got = err.Error()
		}
		if (err == nil) != c.exists || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
