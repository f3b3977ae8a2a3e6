package mcp

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type startCaptureInput struct {
	URL      string           `json:"url,omitempty"`
	Scenario string           `json:"scenario,omitempty" jsonschema:"A scenario file to play first, in place of url"`
	Viewport *client.Viewport `json:"viewport,omitempty"`
	Profile  string           `json:"profile,omitempty" jsonschema:"Stored browser state to start from"`
	consent
}

var startCapture = define(tool{
	name: "start_capture", effect: opensOutside, pageText: true, operations: []string{"openStage", "openTunnel"},
	description: "Open the real app in a recording browser. Returns the stage and its outline. Then act, and save_capture or close_stage.",
}, func(c *call, in startCaptureInput) (out openedStage, err error) {
	scenario, files, err := c.scenarioOf(in)
	if err != nil {
		return out, err
	}
	if in.Viewport != nil {
		scenario.Viewport = *in.Viewport
	}
	if err := cmp.Or(c.allowServer(scenario.URL), c.task.allowSteps(scenario.Steps)); err != nil {
		return out, err
	}
	env, err := c.unlock(append(secretsOf(scenario.Steps), secretUse{profile: in.Profile}), scenario.URL, in.consent)
	if err != nil {
		return out, err
	}
	return c.openCapture(client.CaptureRequest{Scenario: scenario, Files: files, Backend: c.backend(env, in.Profile)})
})

func (c *call) scenarioOf(in startCaptureInput) (*client.Scenario, map[string][]byte, error) {
	switch {
	case (in.URL == "") == (in.Scenario == ""):
		return nil, nil, fault.New(fault.BadArguments, "give either url or scenario; the project's app origins are %v", c.Origins)
	case in.URL != "":
		return &client.Scenario{URL: in.URL, Steps: []client.Step{}}, nil, nil
	}
	path, err := c.root.Path(in.Scenario)
	if err != nil {
		return nil, nil, err
	}
	scenario, err := client.ParseScenarioFile(path)
	if err == nil {
		err = client.ExpandIncludes(scenario, path, c.root.Path)
	}
	if err != nil {
		return nil, nil, err
	}
	if scenario.MCP != nil {
		return nil, nil, fault.New(fault.BadInput, "this is the scenario of an MCP app, which only the command line captures; run `reprobox capture`, then use run_card")
	}
	scenario.Name = cmp.Or(scenario.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	files, err := c.uploads(filepath.Dir(path), scenario.Steps)
	return scenario, files, err
}

func (c *call) openCapture(req client.CaptureRequest) (openedStage, error) {
	tunnel, err := c.lendLive(req.App)
	if err != nil {
		return openedStage{}, err
	}
	req.Tunnel = tunnel.ID()
	return c.open(client.StageRequest{Capture: &req}, tunnel)
}

type saveCaptureInput struct {
	Stage       string `json:"stage" jsonschema:"A capture stage, or a draft from list_cards"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Observed    string `json:"observed,omitempty" jsonschema:"What happens"`
	Expected    string `json:"expected,omitempty" jsonschema:"What should happen"`
	ReviewOnly  bool   `json:"review_only,omitempty" jsonschema:"Stop and review, and save later"`
}

type draftResult struct {
	// Card is set once the capture is saved, and Stage until then.
	Card   string       `json:"card,omitempty"`
	Stage  string       `json:"stage,omitempty"`
	Name   string       `json:"name"`
	Review brief.Review `json:"review"`
	Next   string       `json:"next,omitempty"`
}

func unsaved(draft client.Draft) draftResult {
	return draftResult{Stage: draft.ID, Name: brief.Clip(draft.Name, 200), Review: brief.ReviewOf(draft), Next: "Not saved yet: call save_capture with this stage, or close_stage to discard it."}
}

var saveCapture = define(tool{
	name: "save_capture", effect: adds, pageText: true, operations: []string{"stopCapture", "getDraft", "saveDraft"},
	description: "Stop a capture and save it as a card, secrets replaced. Returns the card's id and the review of what it keeps.",
}, func(c *call, in saveCaptureInput) (out draftResult, err error) {
	draft, err := c.draftOf(in.Stage)
	if err != nil || in.ReviewOnly {
		return unsaved(draft), err
	}
	req := client.SaveRequest{Name: in.Name}
	if bug := (client.Bug{Description: in.Description, Observed: in.Observed, Expected: in.Expected}); bug != (client.Bug{}) {
		req.Bug = &bug
	}
	saved, err := c.api.SaveDraft(c.ctx, draft.ID, req)
	if err != nil {
		return out, err
	}
	c.task.join(saved)
	out = draftResult{Card: saved.ID, Name: brief.Clip(saved.Name, 200), Review: brief.ReviewOf(draft)}
	if card, err := c.api.InspectCard(c.ctx, saved.ID); err == nil && !card.HasPositiveCheck {
		out.Next = "This card cannot prove a fix: no expect step says what should be on the page. Add one with edit_journey (set journeys), or capture again."
	}
	return out, nil
})

// draftOf stops a capture of this session, or finds one that was stopped before.
func (c *call) draftOf(id string) (client.Draft, error) {
	if c.ownStage(id) != nil {
		draft, err := onStage(c, id, func(st *stage) (client.Draft, error) {
			c.progress.say("Redacting the capture and replaying it")
			draft, err := c.api.StopCapture(c.ctx, id)
			if err == nil {
				c.forget(st)
			}
			return draft, err
		})
		if err == nil || fault.Of(err).Code != fault.StageNotFound {
			return draft, err
		}
	}
	if err := checkID("stage", id); err != nil {
		return client.Draft{}, err
	}
	draft, err := c.api.GetDraft(c.ctx, id)
	switch {
	case client.Code(err) == fault.DraftNotFound:
		err = fault.New(fault.StageNotFound, "this connection has no open stage %q, and there is no such draft", id)
	case err == nil:
		err = c.task.allowURL(draft.URL)
	}
	return draft, err
}

type stageArgument struct {
	Stage string `json:"stage"`
}

type closeStageResult struct {
	Closed    string `json:"closed"`
	Discarded bool   `json:"capture_discarded,omitempty"`
}

var closeStage = define(tool{
	name: "close_stage", effect: destroys, operations: []string{"closeStage", "discardDraft"},
	description: "Close a stage. Discards an unsaved capture or a draft.",
}, func(c *call, in stageArgument) (closeStageResult, error) {
	if c.ownStage(in.Stage) == nil {
		if _, err := c.draftOf(in.Stage); err != nil {
			return closeStageResult{}, err
		}
		return closeStageResult{in.Stage, true}, c.api.DiscardDraft(c.ctx, in.Stage)
	}
	return onStage(c, in.Stage, func(st *stage) (closeStageResult, error) {
		err := c.api.CloseStage(c.ctx, st.id)
		if err == nil {
			c.forget(st)
		}
		return closeStageResult{st.id, st.capture}, err
	})
})
