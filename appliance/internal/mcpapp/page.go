package mcpapp

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// State is how the host page stands.
type State struct {
	// Busy names what a step still waits for besides the server.
	Busy string `json:"busy"`
	// Changes grows whenever the widget is drawn anew or resized.
	Changes int `json:"changes"`
	// Failure is why the last step could not be done.
	Failure *Failure `json:"failure"`
	// Exchanges are those from the one that was asked for on.
	Exchanges []Exchange `json:"exchanges"`
}

// question is what host/steps.js takes.
type question struct {
	From      int    `json:"from"`
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	URI       string `json:"uri,omitempty"`
}

// Begin has the host start a call_tool or a read_resource step.
func Begin(ctx context.Context, host page.Frame, step card.Step, from int) error {
	arguments := map[string]json.RawMessage{}
	if len(step.Arguments) > 0 {
		if err := json.Unmarshal(step.Arguments, &arguments); err != nil {
			return err
		}
	}
	if step.SecretArgument != "" {
		arguments[step.SecretArgument], _ = json.Marshal(step.Value) // A string always encodes.
	}
	text, err := json.Marshal(arguments)
	if err == nil {
		_, err = ask(ctx, host, question{From: from, Tool: step.Tool, Arguments: string(text), URI: step.URI})
	}
	return err
}

// Look returns the host's state, with its exchanges from the index from on.
func Look(ctx context.Context, host page.Frame, from int) (State, error) {
	return ask(ctx, host, question{From: from})
}

// ask goes through the DOM, which is all that our world shares with the page's scripts.
func ask(ctx context.Context, host page.Frame, q question) (state State, err error) {
	detail, _ := json.Marshal(q)               // Plain data always encodes,
	literal, _ := json.Marshal(string(detail)) // and so does a string.
	var answer string
	expression := fmt.Sprintf(`document.dispatchEvent(new CustomEvent("ask-host", {detail: %s})), document.getElementById("answer")?.textContent ?? ""`, literal)
	if err := host.Eval(ctx, expression, &answer); err != nil {
		return state, err
	}
	if json.Unmarshal([]byte(answer), &state) != nil {
		return state, &page.ProblemError{Problem: "the host page did not load; see the run's requests for " + HostURL, Permanent: true}
	}
	return state, nil
}
