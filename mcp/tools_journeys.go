package mcp

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type drawJourneyInput struct {
	Cards  []string             `json:"cards" min:"1" jsonschema:"Several are merged"`
	Run    string               `json:"run,omitempty" jsonschema:"With one card: mark how this run's steps went"`
	Format client.DiagramFormat `json:"format,omitempty" enum:"png,text,mermaid,svg" jsonschema:"Default png, with the text"`
	paging
}

type diagramResult struct {
	brief.Text
	*brief.Picture
}

var drawJourney = define(tool{
	name: "draw_journey", effect: reads, pageText: true, operations: []string{"drawJourney"},
	description: "Draw journeys as a state machine: pages are states, and steps are transitions.",
}, func(c *call, in drawJourneyInput) (out diagramResult, err error) {
	ids := make([]string, len(in.Cards))
	for i, ref := range in.Cards {
		card, err := c.knownCard(ref)
		if err != nil {
			return out, err
		}
		ids[i] = card.ID
	}
	format := cmp.Or(in.Format, client.DiagramPNG)
	if format == client.DiagramPNG {
		picture, err := c.show(c.api.Diagram(c.ctx, ids, in.Run, format))
		if err != nil {
			return out, err
		}
		out.Picture, format = &picture, client.DiagramText
	}
	text, err := c.api.Diagram(c.ctx, ids, in.Run, format)
	out.Text = brief.TextOf(text, in.Offset)
	return out, err
})

type editJourneyInput struct {
	cardArgument
	Edits       []client.StepEdit `json:"edits,omitempty" jsonschema:"Applied in order. at counts from 1; an insert without it appends"`
	Name        string            `json:"name,omitempty"`
	Description string            `json:"description,omitempty"`
	Observed    string            `json:"observed,omitempty"`
	Expected    string            `json:"expected,omitempty"`
}

type editedJourney struct {
	Card     string                  `json:"card"`
	Change   string                  `json:"change"`
	Journey  brief.Page[string]      `json:"journey"`
	Problems []client.JourneyProblem `json:"problems,omitempty"`
}

var editJourney = define(tool{
	name: "edit_journey", effect: adds, pageText: true, operations: []string{"reviseCard"},
	description: "Insert, replace or remove steps and checks, or reword the bug. Makes a revision with a new id; use that from now on. " +
		"Steps are as in act, without outline ids.",
}, func(c *call, in editJourneyInput) (out editedJourney, err error) {
	var steps []client.Step
	for _, edit := range in.Edits {
		if edit.Step != nil {
			steps = append(steps, *edit.Step)
		}
	}
	if err := checkChecks(steps); err != nil {
		return out, err
	}
	req := client.RevisionRequest{Name: in.Name, Edits: in.Edits}
	if req.Files, err = c.uploads(".", steps); err != nil {
		return out, err
	}
	card, err := c.takeCard(in.Card)
	if err != nil {
		return out, err
	}
	req.Bug = &client.Bug{
		Description: cmp.Or(in.Description, card.Bug.Description), Observed: cmp.Or(in.Observed, card.Bug.Observed), Expected: cmp.Or(in.Expected, card.Bug.Expected),
	}
	revised, err := c.revise(card.ID, req)
	if err != nil {
		return out, err
	}
	// The revision exists, so its id is returned whatever else fails.
	out = editedJourney{Card: revised.ID, Change: brief.Clip(revised.Change, 300)}
	card, _ = c.api.InspectCard(c.ctx, revised.ID)
	validation, _ := c.api.Validate(c.ctx, revised.ID, client.ValidateRequest{Static: true})
	out.Journey, out.Problems = brief.CardOf(card, 0).Journey, brief.PageOf(validation.Problems, 0).Items
	return out, nil
})

type validateJourneyInput struct {
	cardArgument
	appArgument
	Static bool `json:"static,omitempty" jsonschema:"Go by the capture, without a replay"`
	paging
}

type validationResult struct {
	Valid    bool                              `json:"valid"`
	Problems brief.Page[client.JourneyProblem] `json:"problems"`
}

var validateJourney = define(tool{
	name: "validate_journey", effect: adds, pageText: true, operations: []string{"validateJourney"},
	description: "List what keeps a card from proving a bug or its fix: no positive check, an unreachable step, a target that is not unique.",
}, func(c *call, in validateJourneyInput) (validationResult, error) {
	id, options, err := c.prepare(in.Card, in.App, client.Options{})
	if err != nil {
		return validationResult{}, err
	}
	v, err := c.api.Validate(c.ctx, id, client.ValidateRequest{Static: in.Static, Options: options})
	return validationResult{len(v.Problems) == 0, brief.PageOf(v.Problems, in.Offset)}, err
})

type exportTestInput struct {
	cardArgument
	Path string `json:"path" jsonschema:"A folder that does not exist yet"`
}

type exportedTest struct {
	Files    []string `json:"files"`
	Warnings []string `json:"warnings,omitempty"`
}

var exportTest = define(tool{
	name: "export_test", effect: adds, pageText: true, operations: []string{"exportPlaywright"},
	description: "Write a card as a runnable Playwright test, with its HAR and storage state. Never overwrites.",
}, func(c *call, in exportTestInput) (out exportedTest, err error) {
	if _, err := c.root.Path(in.Path); err == nil {
		return out, fault.New(fault.FileExists, "%.200q exists", in.Path)
	}
	card, err := c.knownCard(in.Card)
	if err != nil {
		return out, err
	}
	files, warnings, err := c.api.PlaywrightFiles(c.ctx, card.ID)
	if err != nil {
		return out, err
	}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err == nil {
			name = filepath.Join(in.Path, name)
			_, _, err = c.root.Create(name, bytes.NewReader(content))
			out.Files = append(out.Files, name)
		}
		return err
	})
	return exportedTest{brief.Few(out.Files, 12), brief.Few(warnings, 12)}, err
})

type exportReportInput struct {
	cardArgument
	Run  string `json:"run,omitempty" jsonschema:"The run that tells what was observed"`
	Path string `json:"path,omitempty" jsonschema:"A new file to write, in place of returning the text"`
	paging
}

var exportReport = define(tool{
	name: "export_report", effect: adds, pageText: true, operations: []string{"exportReport"},
	description: "A card as a Markdown bug report: steps, expected and observed behaviour, errors and environment.",
}, func(c *call, in exportReportInput) (any, error) {
	card, err := c.knownCard(in.Card)
	if err != nil {
		return nil, err
	}
	reference := in.Card
	if client.IsLink(reference) {
		reference = card.ID
	}
	report, err := c.api.ExportReport(c.ctx, card.ID, in.Run, reference)
	if err != nil || in.Path == "" {
		return brief.TextOf([]byte(report), in.Offset), err
	}
	path, size, err := c.root.Create(in.Path, strings.NewReader(report))
	return writtenFile{path, size}, err
})
