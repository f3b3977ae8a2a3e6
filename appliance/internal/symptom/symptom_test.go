package symptom

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// showing is a trial with one sight for each text, whose lines are parted by commas.
func showing(texts ...string) Trial {
	var t Trial
	for step, text := range texts {
		sight := Sight{Step: step, URL: "http://app/"}
		for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
			sight.Nodes = append(sight.Nodes, page.Node{Role: "text", Name: line})
		}
		t.Sights = append(t.Sights, sight)
	}
	return t
}

func (t Trial) throwing(text string, line int) Trial {
	t.Run.Console = append(t.Run.Console, card.ConsoleEntry{Uncaught: true, Text: text, Stack: []card.StackFrame{{URL: "app.js", Line: line}}})
	return t
}

func (t Trial) measuring(name string, selectors ...string) Trial {
	m := evidence.Measurement{Name: name, Count: len(selectors)}
	for _, selector := range selectors {
		m.Elements = append(m.Elements, evidence.Measured{Selector: selector})
	}
	t.Sights[0].Measurements = []evidence.Measurement{m}
	return t
}

func (t Trial) missing() Trial {
	t.Run.Misses = []evidence.Miss{{Method: "GET", URL: "http://app/api/null"}}
	return t
}

func kinds(breaks []Break) (all string) {
	for _, b := range breaks {
		all += string(b.Kind)
	}
	return all
}

func TestBreaks(t *testing.T) {
	for name, c := range map[string]struct {
		plain, changed Trial
		want           string
	}{
		"other data":                    {showing("3 items"), showing("0 items"), ""},
		"a new error":                   {showing("a").throwing("old", 1), showing("a").throwing("new", 2), "uncaught_error"},
		"the old error in new words":    {showing("a").throwing("of null", 1), showing("a").throwing("of undefined", 1), ""},
		"a dropped answer":              {showing("a"), showing("a").throwing("TypeError: Failed to fetch", 1), "uncaught_error"},
		"a request that the card lacks": {showing("a"), showing("a").throwing("TypeError: Failed to fetch", 1).missing(), ""},
		"blank at the end":              {showing("a", "b"), showing("a", ""), "blank_page"},
		"blank while loading":           {showing("a", "b"), showing("", "b"), ""},
		"junk on the way":               {showing("Hi Sam", "Done"), showing("Hi undefined", "Done"), "junk_text"},
		"NaN with a unit":               {showing("2kg"), showing("NaNkg"), "junk_text"},
		"a word that holds NaN":         {showing("a"), showing("NaNoWriMo"), ""},
		"junk that was there":           {showing("undefined behaviour: 3"), showing("undefined behaviour: 0"), ""},
		"a new overflow":                {showing("a").measuring("horizontal_overflow", "#ad"), showing("a").measuring("horizontal_overflow", "#ad", "#name"), "measurement"},
		"more of the same":              {showing("a").measuring("clipped_text", "li:nth-child(1)"), showing("a").measuring("clipped_text", "li:nth-child(1)", "li:nth-child(2)"), ""},
		"the failure that was served":   {showing("a"), showing("a").measuring("failed_requests", "/api"), ""},
	} {
		if got := kinds(Breaks(c.plain, c.changed)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARaceIsToldFromTimePassing(t *testing.T) {
	for _, c := range [][4]string{
		{"12:00,new", "12:02,new", "12:01,new", ""},
		{"12:00,new", "12:02,new", "12:01,old", "different_page"},
		{"a,b", "a,b", "b,a", "different_page"},
		{"a", "a", "a,old", "different_page"},
		{"a,Saved", "a", "a", ""},
	} {
		if got := kinds(Raced(showing(c[0]), showing(c[1]), showing(c[2]))); got != c[3] {
			t.Errorf("%q: got %q", c, got)
		}
	}
	checked := func(status card.StepStatus) Trial {
		t := showing("a")
		t.Run.Steps = []evidence.Step{{Status: status}}
		return t
	}
	ok, failed := checked(card.StepOK), checked(card.StepFailed)
	if got := fmt.Sprint(kinds(Raced(ok, ok, failed)), "|", kinds(Raced(ok, failed, failed)), "|", kinds(Raced(failed, failed, failed))); got != "failed_check||" {
		t.Errorf("a check counts only when the order alone fails it: %s", got)
	}
}

func TestTheSameFailure(t *testing.T) {
	failing := func(steps int, url, actual string) Trial {
		run := evidence.Run{Steps: make([]evidence.Step, steps), Checks: []evidence.Check{{Step: steps, Actual: actual}}}
		run.Steps[steps-1] = evidence.Step{Status: card.StepFailed, URL: url}
		return Trial{Run: run}
	}
	f, _ := FailureOf(failing(9, "http://app/cart?a", "NaN").throwing("boom", 1).Run)
	for name, c := range map[string]struct {
		other Trial
		want  bool
	}{
		"fewer steps":       {failing(2, "http://app/cart?b", "NaN").throwing("boom", 1), true},
		"another value":     {failing(2, "http://app/cart", "$0").throwing("boom", 1), false},
		"another page":      {failing(2, "http://app/", "NaN").throwing("boom", 1), false},
		"without the error": {failing(2, "http://app/cart", "NaN"), false},
		"a further error":   {failing(2, "http://app/cart", "NaN").throwing("boom", 1).throwing("new", 2), false},
		"an earlier step":   {failing(1, "http://app/cart", "NaN").throwing("boom", 1), false},
	} {
		if f.Recurs(c.other.Run, 2) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

func TestAnErrorThatAFrameworkCaughtIsToldAndIsNoBreak(t *testing.T) {
	logging := func(text string) Trial {
		trial := showing("a")
		trial.Run.Console = []card.ConsoleEntry{{Level: "error", Text: text}}
		return trial
	}
	const crash = "TypeError: Cannot read properties of null (reading 'name')"
	caught := logging("ERROR " + crash + "\n    at render (app.js:3)")
	if got, breaks := Logged(showing("a"), caught), Breaks(showing("a"), caught); got != crash || len(breaks) > 0 {
		t.Errorf("logged %q, with the breaks %v", got, breaks)
	}
	for _, told := range []string{Logged(caught, caught), Logged(showing("a"), logging("TypeError: Failed to fetch")), Logged(showing("a"), logging("Error: status 500"))} {
		if told != "" {
			t.Errorf("%q is old, or the variant's own failure", told)
		}
	}
}
