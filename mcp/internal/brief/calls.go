package brief

import "github.com/reprobox/reprobox/api/client"

// Call is a call of an MCP app to its server, with its JSON as text that may be cut.
type Call struct {
	Step      int    `json:"step"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
	OK        bool   `json:"ok"`
	Result    string `json:"result,omitempty"`
	Error     string `json:"error,omitempty"`
	Widget    string `json:"widget,omitempty"`
}

// Calls clips each text to a length.
func Calls(calls []client.Call, text int) []Call {
	return Each(calls, func(c client.Call) Call {
		return Call{
			Step: c.Step, Kind: string(c.Kind), Name: Clip(c.Name, text), Arguments: Clip(string(c.Arguments), text),
			OK: c.OK, Result: Clip(string(c.Result), text), Error: Clip(c.Error, text), Widget: Clip(c.Widget, text),
		}
	})
}
