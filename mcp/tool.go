package mcp

import (
	"encoding/json"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/mcp/internal/fault"
	"github.com/reprobox/reprobox/mcp/internal/schema"
)

// effect is what a tool does to the world, as its hints tell a client.
type effect int

const (
	// reads changes nothing.
	reads effect = iota
	// adds makes runs, cards, stages or files, and changes none that exist.
	adds
	// opensOutside is adds, with a real backend or another person at the far end.
	opensOutside
	// destroys may lose something for good.
	destroys
	// actsOutside may change anything that a user of the real app could.
	actsOutside
)

// tool is one tool of a set.
type tool struct {
	name, description string
	effect            effect
	// operations are the ids, in openapi.yaml, of the REST operations that it offers.
	operations []string
	// pageText is set when a result may hold text from a page or a card.
	pageText bool

	input func() *schema.Schema
	run   func(*call, json.RawMessage) (any, error)
}

// define gives a tool its typed input and its function, whose result is a JSON object.
func define[In, Out any](t tool, run func(*call, In) (Out, error)) *tool {
	t.input = sync.OnceValue(schema.For[In]) // Most commands never list a tool.
	t.run = func(c *call, arguments json.RawMessage) (any, error) {
		var in In
		if err := schema.Decode(t.input(), arguments, &in); err != nil {
			return nil, fault.New(fault.BadArguments, "%v", err)
		}
		if err := c.connect(); err != nil {
			return nil, err
		}
		return run(c, in)
	}
	return &t
}

func (t *tool) listing() *sdk.Tool {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.effect == reads, OpenWorldHint: new(t.effect == opensOutside || t.effect == actsOutside)}
	if t.effect != reads {
		hints.DestructiveHint = new(t.effect == destroys || t.effect == actsOutside)
	}
	return &sdk.Tool{Name: t.name, Description: t.description, InputSchema: t.input(), Annotations: hints}
}
