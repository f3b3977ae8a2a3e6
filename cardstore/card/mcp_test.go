package card_test

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestBadMCPScenariosNameTheirField(t *testing.T) {
	step := func(members string) string { return `{"mcp": {}, "steps": [{` + members + `}]}` }
	for text, want := range map[string]string{
		`{"steps": [{"action": "call_tool", "tool": "a"}]}`:                                        "call_tool needs an MCP server",
		`{"url": "http://a.test", "steps": [{"action": "click", "selector": "a", "compare": {}}]}`: "steps[0].compare",
		`{"url": "http://a.test", "mcp": {}, "steps": []}`:                                         "opens no page",
		`{"mcp": {"url": "http://a.test", "command": ["a"]}, "steps": []}`:                         "keep one of them",
		`{"mcp": {"command": []}, "steps": []}`:                                                    "names no program",
		`{"mcp": {"command": "node server.js"}, "steps": []}`:                                      "must be a list",
		`{"mcp": {"url": "file:///a"}, "steps": []}`:                                               "mcp.url",
		`{"mcp": {"compare": {"results": "shap"}}, "steps": []}`:                                   `did you mean "shape"`,
		step(`"action": "goto", "value": "http://a.test"`):                                         "no pages to go to",
		step(`"action": "call_tool"`):                                                              `needs "tool"`,
		step(`"action": "call_tool", "tool": "a", "arguments": [1]`):                               "must be an object",
		step(`"action": "call_tool", "tool": "a", "env": "KEY"`):                                   "secret_argument",
		step(`"action": "call_tool", "tool": "a", "compare": {"ignore": ["a..b"]}`):                "compare.ignore[0]",
		step(`"action": "read_resource", "uri": "cart"`):                                           "is not a URI",
		step(`"action": "wait", "ms": 1, "compare": {}`):                                           "sets off no calls",
	} {
		if _, err := card.ParseScenario([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
