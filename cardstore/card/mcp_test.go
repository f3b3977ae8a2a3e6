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

func TestCountingWhatTheHostSendsProvesNoFix(t *testing.T) {
	const host = "http://host.mcp-app.localhost"
	c := &card.Card{MCP: &card.MCPApp{}, URL: host + "/", Journey: []card.Step{
		{Action: card.CallTool, Tool: "show"}, {Action: card.ReadResource, URI: "a:own"}, {Action: card.Click},
	}}
	sent := func(step int, kind card.Kind, method, url string) {
		c.Exchanges = append(c.Exchanges, card.Exchange{Kind: kind, Start: card.Moment{Step: step}, Request: card.Request{Method: method, URL: url}})
	}
	sent(1, card.KindFetch, "POST", host+"/tools/show")
	sent(1, card.KindFetch, "GET", host+"/widgets?uri=ui")
	sent(1, card.KindDocument, "GET", "http://widget.mcp-app.localhost/cart.html")
	sent(1, card.KindFetch, "POST", host+"/tools/stock")
	sent(2, card.KindFetch, "GET", host+"/resources?uri=a%3Aown")
	sent(2, card.KindFetch, "GET", host+"/resources?uri=a%3Aother")
	sent(3, card.KindFetch, "POST", host+"/tools/add")
	for pattern, want := range map[string]bool{
		"POST /tools/show": false, "POST /tools/*": false, "/widgets": false, "/cart.html": false, "/resources*own": false,
		"POST /tools/stock": true, "POST /tools/add": true, "/resources*other": true,
	} {
		c.Journey = append(c.Journey[:3], card.Step{Action: card.Expect, Request: pattern, Count: new(1)})
		if got := c.HasPositiveCheck(); got != want {
			t.Errorf("%s: positive is %v", pattern, got)
		}
	}
}
