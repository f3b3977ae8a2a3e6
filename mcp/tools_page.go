package mcp

import (
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/weburl"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type observeInput struct {
	stageArgument
	Changes     bool   `json:"changes,omitempty" jsonschema:"Only what changed since the last outline"`
	Selector    string `json:"selector,omitempty" jsonschema:"Only this element"`
	Interactive bool   `json:"interactive,omitempty" jsonschema:"Only elements that allow an action"`
	InViewport  bool   `json:"in_viewport,omitempty"`
}

var observe = define(tool{
	name: "observe", effect: reads, pageText: true, operations: []string{"observeStage"},
	description: "The page's accessibility outline, frames and shadow roots included. A line is: id role 'name' = 'value' (states) [actions].",
}, func(c *call, in observeInput) (brief.Outline, error) {
	return onStage(c, in.Stage, func(st *stage) (brief.Outline, error) {
		options := client.OutlineOptions{Selector: in.Selector, Interactive: in.Interactive, InViewport: in.InViewport}
		seen, err := c.api.Observe(c.ctx, st.id, options)
		if err != nil {
			return brief.Outline{}, err
		}
		return st.remember(seen, options, in.Changes), nil
	})
})

type actInput struct {
	stageArgument
	Steps   []client.ActStep `json:"steps" min:"1" max:"12"`
	Observe string           `json:"observe,omitempty" enum:"all,changes" jsonschema:"Also return the outline"`
	consent
}

type actResult struct {
	// Done of the Total steps succeeded. Failed is the one after them; the rest did not run.
	Done   int         `json:"done"`
	Total  int         `json:"total"`
	Failed *brief.Step `json:"failed,omitempty"`
	news
	*brief.Outline
	Next string `json:"next,omitempty"`
}

var act = define(tool{
	name: "act", effect: actsOutside, pageText: true, operations: []string{"actOnStage"},
	description: "Run steps on a stage. All are validated first; the first failure ends the rest. Returns new errors. " +
		"Name an element by outline id, target or selector. expect is a check of text, contains, value, count or state: " +
		"to capture a bug, end with one that says what should happen. capture keeps a frame.",
}, func(c *call, in actInput) (actResult, error) {
	return onStage(c, in.Stage, func(st *stage) (actResult, error) {
		req, err := c.actRequest(st, in)
		if err != nil {
			return actResult{}, err
		}
		acted, err := c.api.Act(c.ctx, st.id, req)
		if err != nil {
			return actResult{}, err
		}
		out := actResultOf(acted, st.capture)
		if acted.Observation != nil {
			out.Outline = new(st.remember(*acted.Observation, *req.Observe, in.Observe == "changes"))
		}
		st.mu.Lock()
		defer st.mu.Unlock()
		st.worthKeeping = true
		for _, step := range acted.Steps {
			if step.URL != "" {
				st.url = step.URL
			}
		}
		return out, nil
	})
})

func (c *call) actRequest(st *stage, in actInput) (req client.ActRequest, err error) {
	st.mu.Lock()
	page := st.url
	st.mu.Unlock()
	req.Steps = in.Steps
	secretsGoTo := page
	for i, step := range req.Steps {
		if step.Action != "goto" || step.Value == nil {
			continue
		}
		if strings.HasPrefix(*step.Value, "/") && !strings.HasPrefix(*step.Value, "//") {
			req.Steps[i].Value = new(weburl.Origin(page) + *step.Value)
		}
		if slices.ContainsFunc(req.Steps[i:], usesSecret) {
			if slices.ContainsFunc(req.Steps[:i], usesSecret) && weburl.Origin(*req.Steps[i].Value) != weburl.Origin(secretsGoTo) {
				return req, fault.New(fault.BadArguments, "one call fills secrets at one origin; send step %d and those after it in another", i+1)
			}
			secretsGoTo = *req.Steps[i].Value
		}
	}
	steps := brief.Each(req.Steps, func(step client.ActStep) client.Step { return step.Step })
	if err := checkChecks(steps); err != nil {
		return req, err
	}
	if req.Files, err = c.uploads(".", steps); err != nil {
		return req, err
	}
	if in.Observe != "" {
		req.Observe = &client.OutlineOptions{}
	}
	if !st.capture {
		return req, nil // A replay opens only the card's pages, and types stand-ins.
	}
	if err := c.task.allowSteps(steps); err != nil {
		return req, err
	}
	req.Env, err = c.unlock(secretsOf(steps), secretsGoTo, in.consent)
	return req, err
}

func usesSecret(step client.ActStep) bool { return step.Credential != "" || step.Env != "" }

func actResultOf(acted client.Acted, capture bool) actResult {
	out := actResult{Total: len(acted.Steps), news: newsOf(acted.Checks, acted.Console, acted.Misses)}
	for _, step := range brief.Steps(acted.Steps, 800) {
		if step.Status != "ok" {
			out.Failed = &step
			break
		}
		out.Done++
	}
	switch {
	case out.Failed == nil:
	case out.Failed.Status == "stopped":
		out.Next = "That step could not run, and none after it did. Observe, mend it, and send them again."
	case capture:
		out.Next = "The failed check is recorded: the card will fail until it holds. If it shows the bug, call save_capture."
	}
	return out
}

type screenshotInput struct {
	Stage    string `json:"stage,omitempty"`
	FullPage bool   `json:"full_page,omitempty"`
	Run      string `json:"run,omitempty" jsonschema:"In place of stage"`
	Frame    string `json:"frame,omitempty" jsonschema:"A name in the run; default the last"`
}

var screenshot = define(tool{
	name: "screenshot", effect: reads, pageText: true, operations: []string{"getStageFrame", "getBlob"},
	description: "A PNG of a stage's page, or a run's frame.",
}, func(c *call, in screenshotInput) (brief.Picture, error) {
	switch {
	case (in.Stage == "") == (in.Run == ""):
		return brief.Picture{}, fault.New(fault.BadArguments, "give either stage or run")
	case in.Run != "":
		return c.show(c.frame(in.Run, in.Frame))
	}
	return onStage(c, in.Stage, func(st *stage) (brief.Picture, error) {
		return c.show(c.api.StageFrame(c.ctx, st.id, client.FrameOptions{FullPage: in.FullPage}))
	})
})

// frame returns a run's last PNG with this name or hash, or with any when that is "".
func (c *call) frame(runID, name string) ([]byte, error) {
	run, err := c.runByID(runID)
	if err != nil {
		return nil, err
	}
	for _, frame := range slices.Backward(run.Frames) {
		if name == "" || frame.Name == name || frame.SHA256 == name {
			return readAll(c.api.Blob(c.ctx, frame.SHA256))
		}
	}
	names := brief.Each(run.Frames, func(frame client.Frame) string { return frame.Name })
	return nil, fault.New(fault.NotFound, "the run has no frame %.80q; its frames are %q", name, brief.Few(names, 20))
}
