package card_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprobox/reprobox/cardstore/card"
)

const scenario = `{
  // a comment with a "quote and a [
  "$schema": "x", "name": "café", "url": "http://localhost:5173/a", /* more */
  "viewport": {"width": 1280.0, "height": 720},
  "steps": [{"action": "goto", "value": "/cart?x=1"},],
} // no newline`

func TestScenariosParseAlikeHoweverTheyWereSaved(t *testing.T) {
	want := &card.Scenario{
		Name: "café", URL: "http://localhost:5173/a", Viewport: card.Viewport{Width: 1280, Height: 720},
		Steps: []card.Step{{Action: card.Goto, Value: new("http://localhost:5173/cart?x=1")}},
	}
	for name, text := range map[string]string{
		"plain":        scenario,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(scenario, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(scenario, "\n", "\r"),
		"UTF-16LE":     must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(scenario)),
		"UTF-16BE":     must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(scenario)),
	} {
		if got, err := card.ParseScenario([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadScenariosNamePlaceCauseAndFix(t *testing.T) {
	withStep := func(step string) string { return "{\"url\": \"http://a/\", \"steps\": [\n" + step + "]}" }
	for text, want := range map[string]string{
		withStep(`{"action": "clcik", "selector": "a"}`):        `2:12: steps[0].action: unknown action "clcik" (step 1); did you mean "click"?`,
		withStep(`{"action": "input"}`):                         `did you mean "fill"?`,
		withStep(`{"action": "click", "selecter": "a"}`):        `2:21: steps[0].selecter: unknown field "selecter"; did you mean "selector"?`,
		withStep(`{"action": "wait", "timeout": 1}`):            `did you mean "timeout_ms"?`,
		withStep(`{"action": "click", "target": {"Role": ""}}`): `steps[0].target.Role: unknown field "Role"; did you mean "role"?`,
		withStep(`{"action": "wait", "ms": "1s"}`):              `2:26: steps[0].ms: must be a whole number, not text`,
		withStep(`{"action": "click"}`):                         `2:1: steps[0].selector: no element is named`,
		withStep(`{"action": "goto", "value": "file:///x"}`):    `2:29: steps[0].value: only http and https`,
		withStep(`null`):                                   `the action is missing`,
		`{"url": "ftp://sam:hunter2@a/"}`:                  `1:9: url: only http and https`,
		`{"url": "localhost:5173"}`:                        `write a full address`,
		`{"url": "http://a:99999/"}`:                       `a port is 1 to 65535`,
		`{"url": "http://a/", "url": "http://b/"}`:         `1:22: url: the field "url" is given twice`,
		`{"url": "http://a/", "viewport": {"width": 0}}`:   `viewport.width: 0 is out of range`,
		`{"url": "http://a/", "viewport": {"width": 800}}`: `viewport.height`,
		`{"url": "http://a/", "time_zone": "Mars/Base"}`:   `unknown time zone`,
		`{"url": "http://a/", "locale": "en_US"}`:          `unknown locale`,
		`{"url": "http://a/", "color_scheme": "drak"}`:     `did you mean "dark"?`,
		`{"name": "é" "url": 1}`:                           `1:14: invalid character`,
		`{"name": hunter2}`:                                `1:10: this is not a JSON name or value`,
		`{'url': 1}`:                                       `straight double quotes`,
		"{\"name\": \"caf\xe9\"}":                          `1:14: the byte 0xe9 is not UTF-8`,
		`{"url": "http://a/", "steps": [`:                  `ends too soon`,
		`{"log": {}}`:                                      `reprobox import`,
		`{}`:                                               `url: the URL is missing`,
		`[]`:                                               `must be an object, not a list`,
		`null`:                                             `must be an object, not null`,
		` `:                                                `the file is empty`,
		strings.Repeat("[", 1000):                          `limit nesting`,
	} {
		_, err := card.ParseScenario([]byte(text))
		var fault *card.Error
		if !errors.As(err, &fault) || fault.Code != card.CodeScenario || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80s\n got %v\nwant %s", text, err, want)
		}
	}
	if _, err := card.ParseScenario([]byte(`{"steps": []}`), card.URLOptional); err != nil {
		t.Errorf("a journey without a url: %v", err)
	}
}

func FuzzParseScenario(f *testing.F) {
	f.Add([]byte(scenario))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := card.ParseScenario(data); err != nil && !errors.As(err, new(*card.Error)) {
			t.Fatalf("untyped error: %v", err)
		}
	})
}

func step(fields string) card.Step {
	var s card.Step
	must(0, json.Unmarshal([]byte("{"+fields+"}"), &s))
	return s
}

func TestValidStepsAndTheirLines(t *testing.T) {
	for fields, line := range map[string]string{
		`"action":"click","target":{"role":"button"},"frame":"#pay","tab":1`:    `click button in frame #pay in tab 1`,
		`"action":"fill","target":{"role":"textbox","name":"Email"},"value":""`: `fill textbox "Email" with ""`,
		`"action":"fill","selector":"#p","env":"PW","value":"hunter2"`:          `fill #p with $PW`,
		`"action":"press","value":"Control+Enter"`:                              `press "Control+Enter"`,
		`"action":"scroll","y":400`:                                             `scroll to y 400`,
		`"action":"drag","selector":"a","to":{"target":{"testid":"bin"}}`:       `drag a to testid "bin"`,
		`"action":"wait_for","selector":"a\u001b","state":"absent"`:             `wait_for "a\x1b" absent`,
		`"action":"wait","ms":50`:                                               `wait 50 ms`,
		`"action":"manual"`:                                                     `manual`,
		`"action":"expect","request":"POST /a","count":1`:                       `expect request "POST /a" count 1`,
		`"action":"expect","no_page_errors":true`:                               `expect no page errors`,
		`"action":"capture","name":"end","full_page":true`:                      `capture "end" (full page)`,
	} {
		if s := step(fields); s.Validate() != nil || s.String() != line {
			t.Errorf("%s: %v, reads %s", fields, s.Validate(), s)
		}
	}
}

func TestInvalidStepsNameTheirField(t *testing.T) {
	for fields, place := range map[string]string{
		`"action":"click","selector":"a","value":"x"`:                 "value",
		`"action":"click","selector":"a","target":{"text":"b"}`:       "target",
		`"action":"click","target":{"name":"b"}`:                      "target.name",
		`"action":"click","target":{"label":"a","text":"b"}`:          "target",
		`"action":"click","selector":"a","timeout_ms":-1`:             "timeout_ms",
		`"action":"fill","selector":"a"`:                              "value",
		`"action":"fill","selector":"a","env":"A","credential":"b"`:   "env",
		`"action":"upload","selector":"a"`:                            "value",
		`"action":"drag","selector":"a","to":{}`:                      "to.selector",
		`"action":"scroll"`:                                           "",
		`"action":"wait"`:                                             "ms",
		`"action":"expect","selector":"a"`:                            "",
		`"action":"expect","selector":"a","state":"hidden"`:           "state",
		`"action":"expect","selector":"a","text":"b","count":1`:       "count",
		`"action":"expect","request":"/a"`:                            "request",
		`"action":"expect","selector":"a","no_page_errors":true`:      "selector",
		`"action":"goto","value":"javascript://a/%0Aalert(location)"`: "value",
	} {
		var fault *card.Error
		if err := step(fields).Validate(); !errors.As(err, &fault) || fault.Place != place {
			t.Errorf("%s: got %v, want a fault at %q", fields, err, place)
		}
	}
}

func TestOnlyChecksThatAnEmptyPageFailsArePositive(t *testing.T) {
	c, _ := sample()
	for fields, want := range map[string]bool{
		`"selector":"body","contains":"Paid"`:           true,
		`"selector":"#total","state":"visible"`:         true,
		`"selector":"#root li","count":2`:               true,
		`"selector":"input","value":""`:                 true,
		`"target":{"role":"button"},"state":"disabled"`: true,
		`"request":"POST /*","count":1`:                 true,
		`"request":"/api/*","count":1`:                  true,
		`"selector":".error","state":"absent"`:          false,
		`"selector":".error","count":0`:                 false,
		`"selector":"#shop","text":" "`:                 false,
		`"selector":"#shop","contains":""`:              false,
		`"selector":"body","state":"visible"`:           false,
		`"selector":"body:not(.crashed)","count":1`:     false,
		`"selector":"h1, body > div#root","count":1`:    false,
		`"no_page_errors":true`:                         false,
		`"request":"POST /api/orders","count":0`:        false,
		`"request":"GET /","count":1`:                   false,
		`"request":"*.js","count":1`:                    false,
	} {
		c.Journey = []card.Step{step(`"action":"wait_for","selector":"h1"`), step(`"action":"expect",` + fields)}
		if got := c.HasPositiveCheck(); got != want {
			t.Errorf("%s: positive is %v", fields, got)
		}
	}
}

func TestSupport(t *testing.T) {
	for want, edit := range map[string]func(*card.Card){
		"supported full":                  func(*card.Card) {},
		"supported unavailable":           func(c *card.Card) { c.Journey = nil },
		"limited full webrtc":             func(c *card.Card) { c.Limitations = []card.Limitation{{Code: "webrtc"}} },
		"limited full missing_body":       func(c *card.Card) { c.Exchanges[1].Response.BodyMissing = true },
		"limited partial manual_step":     func(c *card.Card) { c.Journey[0] = card.Step{Action: card.Manual} },
		"limited partial capture_stopped": func(c *card.Card) { c.Outcomes = []card.Outcome{{Status: card.StepStopped}} },

		"blocked unavailable missing_body no_start_page": func(c *card.Card) { c.Exchanges[0].Response.BodyMissing = true },
	} {
		c, _ := sample()
		edit(c)
		support := c.Support()
		got := string(support.Level) + " " + string(support.Journey)
		for _, reason := range support.Reasons {
			got += " " + reason.Code
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
