package mcp

import (
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
)

type runWithInput struct {
	cardArgument
	appArgument
	Base      string           `json:"base,omitempty" jsonschema:"The app before the fix, to compare app with; default: the captured code"`
	Routes    []client.Route   `json:"routes,omitempty" jsonschema:"Send the requests that fit a pattern to a server's URL, or to 'block'"`
	Overlays  []client.Overlay `json:"overlays,omitempty" jsonschema:"Change recorded answers"`
	Remaps    []client.Remap   `json:"remaps,omitempty" jsonschema:"Answer the requests that fit a pattern with a recorded exchange"`
	CodePaths []string         `json:"code_paths,omitempty" jsonschema:"Patterns to take from the app"`
	DataPaths []string         `json:"data_paths,omitempty" jsonschema:"Patterns to take from the card"`
	State     bool             `json:"state,omitempty" jsonschema:"Restore the final state in place of the journey"`
	Strict    bool             `json:"strict,omitempty" jsonschema:"Fail on any miss"`
	Open      bool             `json:"open,omitempty" jsonschema:"Return an open stage, as open_card does"`
}

var runWith = define(tool{
	name: "run_with", effect: actsOutside, pageText: true, operations: []string{"startRun", "startVerification", "openStage"},
	description: "run_card with other answers, for this run only. A pattern is an optional method and a path or URL with *: 'POST /api/orders/*'. " +
		"A route reaches a real server, writes included.",
}, func(c *call, in runWithInput) (any, error) {
	options := client.Options{
		Routes: in.Routes, Overlays: in.Overlays, Remaps: in.Remaps, CodePaths: in.CodePaths, DataPaths: in.DataPaths, State: in.State, Strict: in.Strict,
	}
	if in.Open {
		return c.openReplay(in.Card, in.App, nil, options)
	}
	return c.replay(in.Card, in.App, in.Base, options)
})

type liveInput struct {
	cardArgument
	appArgument
	Fills   []client.Fill `json:"fills,omitempty" jsonschema:"Where the steps that hold a stand-in get their real text"`
	Profile string        `json:"profile,omitempty" jsonschema:"Stored browser state to start from"`
	consent
}

// livePlan is a card's journey, cleared to run against its real backend.
type livePlan struct {
	card    string
	options client.Options
	backend client.Backend
}

func (c *call) planLive(in liveInput) (plan livePlan, err error) {
	if plan.options, err = c.withApp(client.Options{}, in.App); err != nil {
		return plan, err
	}
	card, err := c.knownCard(in.Card)
	if err != nil {
		return plan, err
	}
	if err := c.task.allowURL(card.URL); err != nil {
		return plan, err
	}
	uses := append(secretsOf(card.Journey), secretUse{profile: in.Profile})
	for _, fill := range in.Fills {
		uses = append(uses, secretUse{credential: fill.Credential}, secretUse{variable: fill.Env})
	}
	env, err := c.unlock(uses, card.URL, in.consent)
	plan.card, plan.backend = card.ID, c.backend(env, in.Profile)
	plan.backend.Fills = in.Fills
	return plan, err
}

var runLive = define(tool{
	name: "run_live", effect: actsOutside, pageText: true, operations: []string{"startRun", "getAgentSettings"},
	description: "Play a card's journey against the real backend, writes included. It is not repeatable, and proves no fix.",
}, func(c *call, in liveInput) (out brief.Run, err error) {
	if err := c.allowRealBackend(); err != nil {
		return out, err
	}
	plan, err := c.planLive(in)
	if err != nil {
		return out, err
	}
	tunnel, err := c.lendLive(plan.options.App)
	if err != nil {
		return out, err
	}
	defer tunnel.Close()
	plan.options.Live = true
	c.progress.say("Playing the journey against the real backend")
	run, err := c.api.Run(c.ctx, client.RunRequest{Card: plan.card, Options: plan.options, Backend: plan.backend, Tunnel: tunnel.ID()})
	if err != nil {
		return out, err
	}
	return c.summarize(out, run), brokenRun(run)
})

var updateCard = define(tool{
	name: "update_card", effect: actsOutside, pageText: true, operations: []string{"openStage"},
	description: "Record the exchanges that a card lacks, when changed code makes new requests: plays its journey against the real backend, " +
		"writes included. Returns a capture stage; save_capture makes the revision.",
}, func(c *call, in liveInput) (openedStage, error) {
	plan, err := c.planLive(in)
	if err != nil {
		return openedStage{}, err
	}
	return c.openCapture(client.CaptureRequest{
		Update: plan.card, App: plan.options.App, CodePaths: plan.options.CodePaths, DataPaths: plan.options.DataPaths, Match: plan.options.Match,
		Backend: plan.backend,
	})
})

type remapCardInput struct {
	cardArgument
	Remaps []client.Remap `json:"remaps" min:"1"`
}

var remapCard = define(tool{
	name: "remap_card", effect: adds, pageText: true, operations: []string{"reviseCard"},
	description: "State, in a new revision, that the requests which fit a pattern mean the same as a recorded exchange (a miss's nearest_exchange).",
}, func(c *call, in remapCardInput) (brief.CardLine, error) {
	card, err := c.takeCard(in.Card)
	if err != nil {
		return brief.CardLine{}, err
	}
	revised, err := c.revise(card.ID, client.RevisionRequest{Remaps: in.Remaps})
	return brief.CardLineOf(revised), err
})

func (c *call) revise(id string, req client.RevisionRequest) (client.CardSummary, error) {
	revised, err := c.api.ReviseCard(c.ctx, id, req)
	if err == nil {
		c.task.join(revised)
	}
	return revised, err
}

type secretLine struct {
	Name    string `json:"name"`
	Expires string `json:"expires"`
}

type authStatusResult struct {
	Credentials []secretLine         `json:"credentials"`
	Profiles    []secretLine         `json:"profiles"`
	Settings    client.AgentSettings `json:"agent_settings"`
}

var authStatus = define(tool{
	name: "auth_status", effect: reads, operations: []string{"listCredentials", "listProfiles", "getAgentSettings"},
	description: "The names and expiry of stored credentials and browser profiles, never their content, and what agents may do.",
}, func(c *call, _ struct{}) (out authStatusResult, err error) {
	credentials, err := c.api.ListCredentials(c.ctx)
	if err != nil {
		return out, err
	}
	profiles, err := c.api.ListProfiles(c.ctx)
	if err != nil {
		return out, err
	}
	line := func(s client.SecretStatus) secretLine { return secretLine{s.Name, brief.Time(s.ExpiresAt)} }
	out = authStatusResult{Credentials: brief.Each(credentials, line), Profiles: brief.Each(profiles, line)}
	out.Settings, err = c.api.GetAgentSettings(c.ctx)
	return out, err
})
