package mcpapp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func toolCall(step int, arguments, result string) evidence.Call {
	return evidence.Call{Step: step, Kind: evidence.ToolCall, Name: "add", OK: true, Arguments: json.RawMessage(arguments), Result: json.RawMessage(result)}
}

func recordingOf(rules card.Compare, calls ...evidence.Call) *Recording {
	return &Recording{calls: calls, card: &card.Card{
		MCP: &card.MCPApp{}, Journey: []card.Step{{Compare: &rules}, {}}, Redactions: []card.Redaction{{StandIn: "standin123"}},
	}}
}

func failures(checks []evidence.Check) string {
	var lines []string
	for _, c := range checks {
		if c.Status == evidence.Fail {
			lines = append(lines, fmt.Sprintf("%s / %s", c.Expected, c.Actual))
		}
	}
	return strings.Join(lines, "\n")
}

func TestResultsAreComparedExactlyByShapeOrWithoutPaths(t *testing.T) {
	exact, shape := card.Compare{}, card.Compare{Results: "shape"}
	without := func(paths ...string) card.Compare { return card.Compare{Ignore: paths} }
	long := strings.Repeat("x", longestShown)
	for name, c := range map[string]struct {
		rules                card.Compare
		recorded, live, want string
	}{
		"order and spelling":       {exact, `{"a":1.0,"b":2}`, `{"b":2,"a":1}`, ""},
		"a large number":           {exact, `{"id":9007199254740993}`, `{"id":9007199254740992}`, "id is 9007199254740993 / id is 9007199254740992"},
		"a number as text":         {exact, `{"a":1}`, `{"a":"1"}`, "a is 1 / a is '1'"},
		"null is not absent":       {exact, `{"a":null}`, `{}`, "a is null / a is absent"},
		"a longer list":            {exact, `{"a":[1]}`, `{"a":[1,2]}`, "a is a list of 1 / a is a list of 2"},
		"a long text is never cut": {exact, `{"a":"1` + long + `"}`, `{"a":"2` + long + `"}`, "a is a text of 201 bytes / a is another of that length"},
		"a stand-in":               {exact, `{"a":"Bearer standin123."}`, `{"a":"Bearer real."}`, ""},
		"text beside a stand-in":   {exact, `{"a":"x standin123"}`, `{"a":"y real"}`, "a is 'x standin123' / a is 'y real'"},
		"ignored in each item":     {without("a[*].id"), `{"a":[{"id":1,"n":1}]}`, `{"a":[{"id":2,"n":2}]}`, "a[0].n is 1 / a[0].n is 2"},
		"ignored and absent":       {without("*.at"), `{"a":{"at":1}}`, `{"a":{}}`, ""},
		"ignored with dots":        {without("_meta.com.example/trace"), `{"_meta":{"com.example/trace":1}}`, `{"_meta":{"com.example/trace":2}}`, ""},
		"ignored with its mirror": {without("structuredContent.at"),
			`{"content":[{"text":"{\"at\":1}"}],"structuredContent":{"at":1}}`, `{"content":[{"text":"{\"at\":2}"}],"structuredContent":{"at":2}}`, ""},
		"other values":     {shape, `{"a":[{"n":1},{"s":"x"}]}`, `{"a":[{"s":"y"},{"n":2},{"n":3}]}`, ""},
		"another type":     {shape, `{"a":[{"n":1}]}`, `{"a":[{"n":1},{"n":null}]}`, "a[1].n is 1 / a[1].n is null"},
		"a new field":      {shape, `{}`, `{"b":{}}`, "b is absent / b is an object"},
		"nothing compared": {card.Compare{Results: "none"}, `{"a":1}`, `{"b":2}`, ""},
	} {
		checks := recordingOf(c.rules, toolCall(1, "{}", c.recorded)).Live(1, []evidence.Call{toolCall(1, "{}", c.live)})
		if got := failures(checks); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCallsAreCountedAndPaired(t *testing.T) {
	a, b := toolCall(1, `{"n":1}`, `{"a":1}`), toolCall(1, `{"n":2}`, `{"a":2}`)
	failed, elsewhere, later := a, a, a
	failed.OK, elsewhere.Widget, later.Step = false, "ui://other", 2
	for name, c := range map[string]struct {
		rules          card.Compare
		recorded, made []evidence.Call
		live, frozen   string
	}{
		"another order":  {card.Compare{}, []evidence.Call{a, b}, []evidence.Call{b, a}, "", ""},
		"twice":          {card.Compare{}, []evidence.Call{a}, []evidence.Call{a, a}, "1 / 2", "1 / 2"},
		"not at all":     {card.Compare{}, []evidence.Call{a}, nil, "1 / 0", ""},
		"a step earlier": {card.Compare{}, []evidence.Call{later}, []evidence.Call{a}, "0 / 1", ""},
		"uncounted":      {card.Compare{Uncounted: []string{"add"}}, []evidence.Call{a}, []evidence.Call{a, a}, "", ""},
		"now an error":   {card.Compare{Results: "shape"}, []evidence.Call{a}, []evidence.Call{failed}, "success / a result with isError", ""},
		"another widget": {card.Compare{}, []evidence.Call{a}, []evidence.Call{elsewhere}, `the widget "" / the widget "ui://other"`, ""},
	} {
		r := recordingOf(c.rules, c.recorded...)
		if live, frozen := failures(r.Live(1, c.made)), failures(r.Frozen(1, c.made)); live != c.live || frozen != c.frozen {
			t.Errorf("%s: live %q and frozen %q, want %q and %q", name, live, frozen, c.live, c.frozen)
		}
	}
}
