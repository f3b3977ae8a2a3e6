package mcp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type runPair struct {
	Before string `json:"before" jsonschema:"A run's id"`
	After  string `json:"after"`
}

func (c *call) compare(runs runPair, pixels client.PixelOptions) (client.Comparison, error) {
	for _, id := range []string{runs.Before, runs.After} {
		if _, err := c.runByID(id); err != nil {
			return client.Comparison{}, err
		}
	}
	return c.api.Compare(c.ctx, client.CompareRequest{Before: runs.Before, After: runs.After, Pixels: pixels})
}

type compareRunsInput struct {
	runPair
	paging
}

type comparisonResult struct {
	Result       client.Likeness    `json:"result"`
	Reason       string             `json:"reason,omitempty"`
	Notes        []string           `json:"notes,omitempty"`
	BeforeStatus client.Status      `json:"before_status"`
	AfterStatus  client.Status      `json:"after_status"`
	Changes      brief.Page[string] `json:"changes"`
}

var compareRuns = define(tool{
	name: "compare_runs", effect: reads, pageText: true, operations: []string{"compareRuns"},
	description: "Where two runs first differ, and what changed in checks, console, requests, pixels and outline.",
}, func(c *call, in compareRunsInput) (comparisonResult, error) {
	d, err := c.compare(in.runPair, client.PixelOptions{})
	return comparisonResult{
		d.Result, brief.Clip(d.Reason, 400), brief.Few(d.Notes, 6), d.BeforeStatus, d.AfterStatus, brief.PageOf(brief.Changes(d), in.Offset),
	}, err
})

type diffFramesInput struct {
	Before    string        `json:"before,omitempty" jsonschema:"A run's id; default: the baseline that after was checked against"`
	After     string        `json:"after" jsonschema:"A run's id"`
	Frame     string        `json:"frame,omitempty" jsonschema:"Default: the first that differs"`
	Threshold float64       `json:"threshold,omitempty" min:"0" max:"1" jsonschema:"How far a colour channel may differ"`
	Masks     []client.Mask `json:"masks,omitempty" jsonschema:"Areas to ignore"`
}

type diffResult struct {
	Frames []string `json:"frames"`
	// Shown names the frame whose diff goes with the result.
	Shown string `json:"shown,omitempty"`
	*brief.Picture
}

var diffFrames = define(tool{
	name: "diff_frames", effect: reads, pageText: true, operations: []string{"compareRuns", "getBlob"},
	description: "Compare the pixels of two runs, or of a run and its baseline. Returns a PNG that marks what changed.",
}, func(c *call, in diffFramesInput) (out diffResult, err error) {
	frames, err := c.frameDiffs(in)
	if err != nil {
		return out, err
	}
	named := brief.Keep(frames, func(f client.FrameDiff) bool { return f.Name == cmp.Or(in.Frame, f.Name) })
	if len(named) == 0 && in.Frame != "" {
		return out, fault.New(fault.NotFound, "neither run has a frame %.80q", in.Frame)
	}
	out.Frames = brief.Few(brief.Each(named, brief.FrameChange), 30)
	if i := slices.IndexFunc(named, func(f client.FrameDiff) bool { return f.Diff != "" }); i >= 0 {
		picture, err := c.show(readAll(c.api.Blob(c.ctx, named[i].Diff)))
		out.Shown, out.Picture = brief.Clip(named[i].Name, 100), &picture
		return out, err
	}
	return out, nil
})

func (c *call) frameDiffs(in diffFramesInput) ([]client.FrameDiff, error) {
	if in.Before != "" {
		d, err := c.compare(runPair{in.Before, in.After}, client.PixelOptions{Threshold: in.Threshold, Masks: in.Masks})
		if err == nil && d.Result == client.NotComparable && len(d.Frames) == 0 {
			err = fault.New(string(client.NotComparable), "%s", d.Reason)
		}
		return d.Frames, err
	}
	run, err := c.runByID(in.After)
	switch {
	case err != nil:
		return nil, err
	case in.Threshold != 0 || len(in.Masks) > 0:
		return nil, fault.New(fault.BadArguments, "a baseline has its own threshold and masks; give before to choose others")
	case run.Baseline == nil:
		return nil, fault.New(fault.BadInput, "that run was checked against no baseline; give before, another run's id")
	case len(run.Baseline.Frames) == 0:
		return nil, fault.New(string(client.NotComparable), "%s", run.Baseline.Reason)
	}
	return run.Baseline.Frames, nil
}

type listBaselinesInput struct {
	Card string `json:"card,omitempty" jsonschema:"Only this card's"`
	paging
}

type baselineLine struct {
	Name     string   `json:"name"`
	Card     string   `json:"card"`
	Run      string   `json:"run"`
	Promoted string   `json:"promoted"`
	Frames   []string `json:"frames"`
}

var listBaselines = define(tool{
	name: "list_baselines", effect: reads, pageText: true, operations: []string{"listBaselines", "getBaseline"},
	description: "List the frames that a person accepted, which every run is checked against. Only a person can change them.",
}, func(c *call, in listBaselinesInput) (page brief.Page[baselineLine], err error) {
	baselines, err := c.baselines(in.Card)
	allowed := brief.Keep(baselines, func(b client.Baseline) bool { return c.task.allowLineage(b.Lineage) == nil })
	return brief.PageOf(brief.Each(allowed, func(b client.Baseline) baselineLine {
		frames := brief.Each(b.Frames, func(f client.Frame) string { return fmt.Sprintf("%s (step %d)", f.Name, f.Step) })
		return baselineLine{brief.Clip(b.Name, 100), b.Card, b.Run, brief.Time(b.PromotedAt), brief.Few(frames, 10)}
	}), in.Offset), err
})

func (c *call) baselines(ref string) ([]client.Baseline, error) {
	if ref == "" {
		return c.api.ListBaselines(c.ctx)
	}
	card, err := c.knownCard(ref)
	if err != nil {
		return nil, err
	}
	baseline, err := c.api.GetBaseline(c.ctx, card.ID)
	if client.Code(err) == "baseline_not_found" {
		return nil, nil
	}
	return []client.Baseline{baseline}, err
}
