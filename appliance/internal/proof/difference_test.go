package proof_test

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/proof"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestFirstDifference(t *testing.T) {
	click := card.Step{Action: card.Click, Element: card.Element{Selector: "#pay"}}
	expect := card.Step{Action: card.Expect, Element: card.Element{Selector: "#total"}, Text: new("$42")}
	found := func(actual string) evidence.Run {
		run := evidence.Run{Status: evidence.Passed, Steps: []evidence.Step{{Status: card.StepOK}, {Status: card.StepOK}},
			Checks: []evidence.Check{{Step: 2, Name: "total", Status: evidence.Pass, Actual: actual}}}
		if actual != "$42" {
			run.Status, run.Steps[1].Status, run.Checks[0].Status = evidence.Failed, card.StepFailed, evidence.Fail
		}
		return run
	}
	with := func(run evidence.Run, change func(*evidence.Run)) evidence.Run {
		change(&run)
		return run
	}
	stopped := evidence.Run{Status: evidence.Stopped, Steps: []evidence.Step{{Status: card.StepStopped, Error: click.String() + ": nothing matches"}}}
	missing := func(step int) func(*evidence.Run) {
		return func(r *evidence.Run) {
			r.Misses = append(r.Misses, evidence.Miss{Method: "GET", URL: "https://shop.test/cart", Reason: "query v: 2, recorded 1", Step: step})
		}
	}
	throwing := func(r *evidence.Run) {
		r.Console = []card.ConsoleEntry{{Text: "Uncaught SyntaxError: Unexpected token ')'", Uncaught: true, Step: 1}}
	}
	long := strings.Repeat("x", 400)
	for name, c := range map[string]struct {
		captured *evidence.Run
		replayed evidence.Run
		limits   []card.Limitation
		first    card.Action
		want     string
	}{
		"a pass":                        {captured: new(found("$42")), replayed: found("$42")},
		"a pass on more text":           {captured: new(found("$42")), replayed: with(found("$42"), func(r *evidence.Run) { r.Checks[0].Actual = "$42 with tax" })},
		"the same bug":                  {captured: new(found("NaN")), replayed: found("NaN")},
		"the same stop":                 {captured: &stopped, replayed: stopped},
		"an import with a failed check": {replayed: found("NaN")},
		"an import that stops":          {replayed: stopped, want: "stopped in the replay: nothing matches"},
		"another wrong value":           {captured: new(found("NaN")), replayed: found("$0"), want: `found "NaN" in the capture and "$0" in the replay`},
		"a long value":                  {captured: new(found(long + "a")), replayed: found(long + "b"), want: `xb" in the replay`},
		"a stop only in the capture":    {captured: &stopped, replayed: found("$42"), want: "stopped in the capture, and ran in the replay"},
		"a miss as the cause": {captured: new(found("$42")), replayed: with(found(""), missing(1)),
			want: "in the replay; in step 1, GET https://shop.test/cart found no answer (query v: 2, recorded 1)"},
		"a later miss is no cause": {captured: new(found("$42")), replayed: with(stopped, missing(2)), want: "nothing matches"},
		"a limit as the cause":     {captured: new(found("$42")), replayed: stopped, limits: []card.Limitation{{Detail: "the page uses WebRTC"}}, want: "; the page uses WebRTC"},
		"misses alone":             {captured: new(found("$42")), replayed: with(with(found("$42"), missing(0)), missing(1)), want: "recorded 1), nor did 1 more"},
		"a warning":                {captured: new(found("$42")), replayed: with(found("$42"), func(r *evidence.Run) { r.Warnings = []string{"a worker was left"} }), want: "a worker was left"},
		"an error in the replay alone": {captured: new(found("$42")),
			replayed: with(found("$42"), func(r *evidence.Run) { r.Status, r.Reason = evidence.Failed, "an uncaught error" }), want: "did not: an uncaught error"},
		"the same error": {captured: new(with(found("$42"), throwing)), replayed: with(found("$42"), throwing)},
		"a new error that fails no check": {captured: new(found("$42")), replayed: with(found("$42"), throwing),
			want: "in step 1, the page threw an error that the capture did not have: Uncaught SyntaxError: Unexpected token ')'"},
		"a manual step": {captured: new(found("$42")), first: card.Manual, want: "is manual, so the replay ended there"},
	} {
		made := &card.Card{Journey: []card.Step{click, expect}, Limitations: c.limits}
		if c.first != "" {
			made.Journey[0] = card.Step{Action: c.first, Value: new("Sign in")}
		}
		got := proof.FirstDifference(made, c.captured, c.replayed)
		if (got == "") != (c.want == "") || !strings.HasSuffix(got, c.want) {
			t.Errorf("%s: got %q, want it to end in %q", name, got, c.want)
		}
	}
}
