package mcp

import (
	"slices"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type stageResult struct {
	Stage  string `json:"stage"`
	Kind   string `json:"kind"`
	Card   string `json:"card,omitempty"`
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	Done   int    `json:"steps_played,omitempty"`
	Total  int    `json:"steps_total,omitempty"`
}

func stageResultOf(s client.Stage) stageResult {
	return stageResult{s.ID, string(s.Kind), s.Card, string(s.State), brief.Clip(s.Reason, 400), s.Done, s.Total}
}

type openedStage struct {
	stageResult
	news
	brief.Outline
	Next string `json:"next,omitempty"`
}

// news is what went wrong on a page since the agent last heard.
type news struct {
	Checks  []brief.Check   `json:"checks,omitempty"`
	Console []brief.Console `json:"console,omitempty"`
	Misses  []brief.Miss    `json:"misses,omitempty"`
	// LeftOut counts the entries that had no room.
	LeftOut int `json:"left_out,omitempty"`
}

func newsOf(checks []client.Check, console []client.ConsoleEntry, misses []client.Miss) (n news) {
	const text = 300
	n.Checks, n.Console, n.Misses = brief.Checks(checks, text), brief.Errors(console, text), brief.Misses(misses, text)
	all := len(n.Checks) + len(n.Console) + len(n.Misses)
	n.Checks, n.Console, n.Misses = n.Checks[:min(len(n.Checks), 12)], n.Console[:min(len(n.Console), 3)], n.Misses[:min(len(n.Misses), 4)]
	n.LeftOut = all - len(n.Checks) - len(n.Console) - len(n.Misses)
	return n
}

// open opens a stage that owns the tunnel from now on.
func (c *call) open(req client.StageRequest, tunnel *client.Tunnel) (openedStage, error) {
	c.progress.say("Opening the page")
	req.Agent = true
	opened, err := c.api.OpenStage(c.ctx, req)
	if err != nil {
		tunnel.Close()
		return openedStage{}, err
	}
	_, _ = c.openStages() // Lets go of the tunnels of stages that have expired.
	st := &stage{id: opened.ID, capture: req.Capture != nil, tunnel: tunnel, task: c.task, worthKeeping: opened.Total > 0}
	c.adopt(st)
	out, err := c.describeStage(st, opened)
	if err != nil {
		c.leaveStages(c.ctx, func(other *stage) bool { return other == st }) // The agent never learns its id.
	}
	return out, err
}

func (c *call) describeStage(st *stage, view client.Stage) (openedStage, error) {
	out := openedStage{stageResult: stageResultOf(view)}
	soFar, err := c.api.StageEvidence(c.ctx, st.id)
	if err != nil {
		return out, err
	}
	failed := brief.Keep(soFar.Checks, func(check client.Check) bool { return check.Status != client.Pass })
	out.news = newsOf(failed, soFar.Console, soFar.Misses)
	seen, err := c.api.Observe(c.ctx, st.id, client.OutlineOptions{})
	out.Outline = st.remember(seen, client.OutlineOptions{}, false)
	if view.State == client.StagePaused {
		out.Next = "Do the manual step with act, then call open_card with this stage to play on."
	}
	return out, err
}

// openStages returns the session's stages as the appliance has them, and forgets those that it has not.
func (c *call) openStages() ([]client.Stage, error) {
	own := c.ownStages()
	if len(own) == 0 {
		return nil, nil
	}
	all, err := c.api.ListStages(c.ctx)
	if err != nil {
		return nil, err
	}
	for _, st := range own {
		if !slices.ContainsFunc(all, func(open client.Stage) bool { return open.ID == st.id }) {
			c.forget(st)
		}
	}
	return brief.Keep(all, func(open client.Stage) bool { return c.ownStage(open.ID) != nil }), nil
}

// remember returns the outline, or its changes since the last one with the same options.
func (st *stage) remember(seen client.Observation, options client.OutlineOptions, changes bool) brief.Outline {
	st.mu.Lock()
	defer st.mu.Unlock()
	outline, earlier := brief.OutlineOf(seen), st.lines
	changes = changes && earlier != nil && st.options == options
	st.url, st.lines, st.options = seen.URL, outline.Lines, options
	if changes {
		return outline.Since(earlier)
	}
	return outline
}

type openCardInput struct {
	Card  string `json:"card,omitempty" jsonschema:"Id, file or share link"`
	Step  *int   `json:"step,omitempty" min:"0" jsonschema:"Last step to play; default all"`
	App   string `json:"app,omitempty" jsonschema:"As in run_card"`
	State bool   `json:"state,omitempty" jsonschema:"Restore the final state; play nothing"`
	Stage string `json:"stage,omitempty" jsonschema:"In place of card: play on in this stage"`
}

var openCard = define(tool{
	name: "open_card", effect: adds, pageText: true, operations: []string{"openStage", "getStage", "playStage", "resumeStage"},
	description: "Replay a card in a stage to observe and act on, backend frozen. Its clock stands still between calls.",
}, func(c *call, in openCardInput) (openedStage, error) {
	switch {
	case in.Stage == "" && in.Card != "":
		return c.openReplay(in.Card, in.App, in.Step, client.Options{State: in.State})
	case in.Stage == "" || in.Card != "" || in.App != "" || in.State:
		return openedStage{}, fault.New(fault.BadArguments, "give either card, or stage with at most a step")
	}
	return onStage(c, in.Stage, func(st *stage) (openedStage, error) {
		view, err := c.api.GetStage(c.ctx, st.id)
		if err != nil {
			return openedStage{}, err
		}
		play := c.api.Play
		if view.State == client.StagePaused {
			play = c.api.Resume
		}
		if view, err = play(c.ctx, st.id, client.PlayRequest{Step: in.Step}); err != nil {
			return openedStage{}, err
		}
		return c.describeStage(st, view)
	})
})

func (c *call) openReplay(ref, app string, step *int, options client.Options) (out openedStage, err error) {
	id, options, err := c.prepare(ref, app, options)
	if err != nil {
		return out, err
	}
	tunnel, err := c.api.Lend(c.ctx, options)
	if err != nil {
		return out, err
	}
	return c.open(client.StageRequest{Card: id, Step: step, Options: options, Tunnel: tunnel.ID()}, tunnel)
}
