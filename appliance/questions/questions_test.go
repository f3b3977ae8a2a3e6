package questions

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestAQuestionIsRefusedBeforeAnyReplay(t *testing.T) {
	for want, q := range map[string]model.Question{
		"0 questions":        {},
		"2 questions":        {Log: "a.js:1=a", Lines: "a.js"},
		"at most 4000":       {Element: strings.Repeat("a", 4001)},
		"give it with lines": {Log: "a.js:1=a", Against: &model.OtherReplay{}},
		"goes with origin":   {Lines: "a.js", Replays: 5},
		"from 3 to 200":      {Origin: "p", Replays: 201},
	} {
		if err := check(q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, options := range []evidence.Options{{Live: true}, {Routes: []evidence.Route{{Pattern: "/api/*", To: "http://localhost:1"}}}} {
		if _, err := new(Desk).open(t.Context(), model.OtherReplay{Options: options}); err == nil || !strings.Contains(err.Error(), "sealed") {
			t.Errorf("%+v gave %v", options, err)
		}
	}
}
