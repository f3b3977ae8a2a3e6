package causes

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func click(name string) card.Step {
	return card.Step{Action: card.Click, Element: card.Element{Target: &card.Target{Role: "button", Name: name}}}
}

func lacking(name, outline string, misses ...evidence.Miss) Failure {
	return Failure{Journey: []card.Step{click("Add"), click(name)}, Run: evidence.Run{
		Outline: outline, Misses: misses, Steps: []evidence.Step{{Status: card.StepOK}, {Status: card.StepStopped, Error: "click: missing: no element matches"}},
	}}
}

func TestCardsAreGroupedByWhatBrokeThem(t *testing.T) {
	locale := func(path string) evidence.Miss {
		return evidence.Miss{Data: true, Mend: &evidence.Mend{Cause: "GET " + path + " has a new parameter, locale", Rule: evidence.MatchRules{IgnoreQuery: []string{"locale"}}}}
	}
	stock := func(id string) evidence.Miss {
		return evidence.Miss{Data: true, Method: "GET", URL: "https://shop.test/api/v2/stock/" + id, Reason: "path: other"}
	}
	failures := []Failure{
		{Run: evidence.Run{Reason: `check "total": expected "1", got "2"`, Misses: []evidence.Miss{{Data: true, Report: true}}}},
		lacking("Pay", "", locale("/cart"), locale("/me")), lacking("Pay", "", locale("/me")), lacking("Pay", "", locale("/cart"), stock("7")),
		lacking("Pay", "main\n  button \"Add\"\n  button \"It's $(paid)\" [disabled]\n", stock("a81f3c")), lacking("Pay", "link \"Pay\"\n"),
	}
	for i := range failures {
		failures[i].Source = fmt.Sprint(i)
	}
	want := []Cause{
		{"GET /cart has a new parameter, locale", `if that is intended and changes no answer, add to reprobox.json: "match": {"ignore_query":["locale"]}`, []string{"1", "2", "3"}},
		{"GET /api/v2/stock/* is not in the card (path: other)", "if that is intended, record it: reprobox capture --update 'my cards' --app dist", []string{"3", "4"}},
		{`check "total": expected "1", got "2"`, "", []string{"0"}},
		{`button "Pay" is missing; it is likely button "It's $(paid)"`, `if it was renamed: reprobox edit 'my cards' --rename 'Pay=It'\''s $(paid)'`, []string{"4"}},
		{`button "Pay" is missing`, "", []string{"5"}},
	}
	if got := (Suite{Folder: "my cards", App: "dist"}).Of(failures); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestTheLikelyNameIsClearlyTheClosest(t *testing.T) {
	for outline, want := range map[string]string{
		"button \"Help\"\nbutton \"Place your order\"\nbutton \"Cancel\"": "Place your order",
		"button \"Add\"\nbutton \"Buy\"\nheading \"Place order\"":         "Buy",
		"button \"Help\"\nbutton \"Buy\"":                                 "",
		"button \"Place order 1\"\nbutton \"Place order 2\"":              "",
	} {
		if got := likelyName(*click("Place order").Target, outline, []card.Step{click("Add")}); got != want {
			t.Errorf("%q gave %q, want %q", outline, got, want)
		}
	}
}
