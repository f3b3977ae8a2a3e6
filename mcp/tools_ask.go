package mcp

import (
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
)

type askReplayInput struct {
	cardArgument
	Log     string `json:"log,omitempty" jsonschema:"Like cart.js:4=item.price: its values there"`
	Element string `json:"element,omitempty" jsonschema:"Selector, or step:N: HTML, listeners, cover, styles"`
	Lines   string `json:"lines,omitempty" jsonschema:"A file: the lines that ran"`
	Origin  string `json:"origin,omitempty" jsonschema:"As element: API fields and lines behind its text"`
	Step    *int   `json:"step,omitempty"`
	Against string `json:"against,omitempty" jsonschema:"A run: only lines that differ"`
	Replays int    `json:"replays,omitempty"`
	App     string `json:"app,omitempty"`
	Offset  int    `json:"offset,omitempty" min:"0"`
}

var askReplay = define(tool{
	name: "ask_replay", effect: adds, pageText: true, operations: []string{"askReplay"},
	description: "Find a cause without editing the app. Give one of log, element, lines, origin.",
}, func(c *call, in askReplayInput) (out brief.Reply, err error) {
	q := client.Question{Log: in.Log, Element: in.Element, Lines: in.Lines, Origin: in.Origin, Step: in.Step, Replays: in.Replays}
	if q.Card, q.Options, err = c.prepare(in.Card, in.App, client.Options{}); err != nil {
		return out, err
	}
	if in.Against != "" {
		run, err := c.runByID(in.Against)
		if err != nil {
			return out, err
		}
		// The run may be somebody else's, so its app is held to this connection's limits.
		q.Against = &client.OtherReplay{Card: run.Card}
		if q.Against.Options, err = c.withApp(run.Options, run.Options.App); err != nil {
			return out, err
		}
	}
	c.progress.say("Asking the replay")
	reply, err := c.api.Ask(c.ctx, q)
	return brief.ReplyOf(reply, in.Offset), err
})
