package mcp

import (
	"crypto/sha256"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// consent is the argument of a tool that may need the user's agreement.
type consent struct {
	Confirm bool `json:"confirm,omitempty" jsonschema:"The user agreed, after confirmation_needed"`
}

// question ends a call so that the client asks its user, and then calls again.
type question struct{ text string }

func (q *question) Error() string { return q.text }

// key ties an answer to the words that the user saw.
func (q *question) key() string { return fmt.Sprintf("confirm-%.8x", sha256.Sum256([]byte(q.text))) }

func (q *question) ask() *sdk.CallToolResult {
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{q.key(): &sdk.ElicitParams{
		Message: q.text, RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}},
	}}}
}

// confirm returns nil inside a task, or once the user has agreed to the action.
// A tool asks once, before it changes anything, because it may be called again.
func (c *call) confirm(given consent, format string, args ...any) error {
	if c.task != nil {
		return nil
	}
	action := fmt.Sprintf(format, args...)
	if !c.canAskTheUser() {
		if given.Confirm {
			return nil
		}
		return fault.New(fault.NeedsConfirm, "the user must agree before you %s", action)
	}
	// The agent's own word does not count where the user can be asked.
	q := &question{"Let the agent " + action + "?"}
	answer, answered := c.request.Params.InputResponses[q.key()].(*sdk.ElicitResult)
	switch {
	case !answered:
		return q
	case answer.Action != "accept":
		return fault.New(fault.Declined, "the user did not agree that you %s", action)
	}
	return nil
}

func (c *call) canAskTheUser() bool {
	capabilities := c.request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}
