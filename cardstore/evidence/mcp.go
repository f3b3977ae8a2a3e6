package evidence

import "encoding/json"

// CallKind is what a call to an MCP server asked for.
type CallKind string

// The kinds of call.
const (
	ToolCall     CallKind = "tool"
	ResourceCall CallKind = "resource"
	// WidgetCall is the host fetching a widget to draw it.
	WidgetCall CallKind = "widget"
)

// Call is one request to an MCP server, by a step or by a widget.
type Call struct {
	// Step is the step that set it off: the last one that acted before it.
	Step int      `json:"step"`
	Kind CallKind `json:"kind"`
	// Name is the tool's name, or the URI.
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// OK is set when the server gave a result that is not marked isError.
	OK bool `json:"ok"`
	// Result is the whole result. For a widget it is how the host drew it.
	Result json.RawMessage `json:"result,omitempty"`
	// Error says why there is no result: a JSON-RPC error, or a server that failed.
	Error string `json:"error,omitempty"`
	// Widget is the URI of the tool's widget, or the resource's own if it is one.
	Widget string `json:"widget,omitempty"`
}

// Blocked is something that a widget's Content Security Policy kept from it.
type Blocked struct {
	// URL is an address, or a word such as eval.
	URL       string `json:"url"`
	Directive string `json:"directive"`
	Step      int    `json:"step"`
}
