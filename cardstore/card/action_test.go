package card_test

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestStepsForWhatPeopleDo(t *testing.T) {
	for step, want := range map[string]string{
		`"action":"type","selector":"a","value":"ber"`:                   `type a with "ber"`,
		`"action":"paste","selector":"a","env":"TOKEN"`:                  `paste a with $TOKEN`,
		`"action":"expect","selector":"li","count":2,"bound":"at_least"`: `expect li count at least 2`,
		`"action":"back"`: `back`,
		`"action":"click","selector":"a","button":"right","modifiers":["Shift","Alt"]`:   `click a with the right button holding Shift+Alt`,
		`"action":"wheel","selector":"a","x":3,"y":4,"dy":-120`:                          `wheel a at 3, 4 by 0, -120`,
		`"action":"drag","selector":"a","x":1,"y":2,"to":{"selector":"b","x":3,"y":4}`:   `drag a at 1, 2 to b at 3, 4`,
		`"action":"expect","url":"/orders/*"`:                                            `expect url "/orders/*"`,
		`"action":"expect","selector":"a","style":{"top":"0px","color":"red"}`:           `expect a style color="red" top="0px"`,
		`"action":"hover","target":{"text":"Edit","within":{"role":"row","text":"Ada"}}`: `hover text "Edit" within row "Ada"`,

		`"action":"type","selector":"a"`:                                 `type needs "value"`,
		`"action":"reload","value":"/"`:                                  `reload takes no field of its own`,
		`"action":"click","selector":"a","button":"rihgt"`:               `did you mean "right"?`,
		`"action":"click","selector":"a","modifiers":["Hyper"]`:          `unknown modifier "Hyper"`,
		`"action":"wheel","selector":"a"`:                                `wheel needs "dy"`,
		`"action":"drag","selector":"a","to":{"selector":"b","x":3}`:     `takes "x" and "y" together`,
		`"action":"expect","url":"orders"`:                               `fits no address`,
		`"action":"expect","url":"/","selector":"a"`:                     `"url" stands alone`,
		`"action":"expect","selector":"a","transient":true`:              `expect has no condition`,
		`"action":"hover","target":{"text":"x","within":{"role":"row"}}`: `takes "role" and "text" together`,
	} {
		scenario, err := card.ParseScenario([]byte(`{"url":"http://a/","steps":[{` + step + `}]}`))
		if err == nil && scenario.Steps[0].String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, %v; want %s", step, scenario, err, want)
		}
	}
}

func TestAnAddressFitsAURLCheck(t *testing.T) {
	const address = "http://shop.test/caf%C3%A9/7?tab=items#top"
	for pattern, want := range map[string]bool{
		"/café/*": true, "/caf%C3%A9/7?tab=items": true, "/café/7": false, "/7*": false, "*/7?*": true,
		"/*#top": true, "/*#end": false, "http://shop.test/*": true, "http://other.test/*": false, "http://shop.test": false,
	} {
		if got := (card.Step{URL: pattern}).FitsURL(address); got != want {
			t.Errorf("%s fits: %t", pattern, got)
		}
	}
}

func TestAnAddressThatAStepOpensProvesNothing(t *testing.T) {
	for pattern, want := range map[string]bool{"/": false, "/*": false, "/cart": false, "/orders/*": true} {
		c := card.Card{URL: "http://a/", Journey: []card.Step{{Action: card.Goto, Value: new("http://a/cart")}, {Action: card.Expect, URL: pattern}}}
		if got := c.HasPositiveCheck(); got != want {
			t.Errorf("%s is positive: %t", pattern, got)
		}
	}
}

func TestAScenariosTimeoutIsThatOfItsSteps(t *testing.T) {
	scenario := must(card.ParseScenario([]byte(`{"url":"http://a/","timeout_ms":60000,"steps":[{"action":"back"},{"action":"back","timeout_ms":7}]}`)))
	if journey := scenario.Journey(); journey[0].TimeoutMS != 60_000 || journey[1].TimeoutMS != 7 {
		t.Errorf("the journey is %+v", journey)
	}
}
