package mcp

import (
	"fmt"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type measureInput struct {
	Card string `json:"card,omitempty" jsonschema:"Replay this card, and measure its final page"`
	appArgument
	Run  string `json:"run,omitempty" jsonschema:"In place of card: a stage, or a run that measure made"`
	Name string `json:"name,omitempty" jsonschema:"One measurement, with all of its elements"`
	paging
}

type measureResult struct {
	Run string `json:"run"`
	// Found holds the measurements that counted something, and Zero the names of the others.
	Found brief.Page[client.Measurement] `json:"found"`
	Zero  []string                       `json:"zero,omitempty"`
}

var measure = define(tool{
	name: "measure", effect: adds, pageText: true, operations: []string{"measureStage", "getRunMeasurements"},
	description: "Count facts about a page, such as overflow, low contrast and unnamed controls, each with its definition and elements. It gives no verdict.",
}, func(c *call, in measureInput) (out measureResult, err error) {
	const examples = 3
	if (in.Card == "") == (in.Run == "") || in.App != "" && in.Card == "" {
		return out, fault.New(fault.BadArguments, "give either card, perhaps with app, or run")
	}
	var all, found []client.Measurement
	if out.Run, all, err = c.measurements(in); err != nil {
		return out, err
	}
	for _, m := range all {
		switch {
		case in.Name != "" && m.Name != in.Name:
		case m.Count == 0:
			out.Zero = append(out.Zero, m.Name)
		case in.Name == "":
			m.Elements = m.Elements[:min(examples, len(m.Elements))]
			fallthrough
		default:
			found = append(found, m)
		}
	}
	if len(found)+len(out.Zero) == 0 && in.Name != "" {
		return out, fault.New(fault.NotFound, "there is no measurement %.80q; they are %v", in.Name, brief.Each(all, func(m client.Measurement) string { return m.Name }))
	}
	out.Found = brief.PageOf(found, in.Offset)
	return out, nil
})

func (c *call) measurements(in measureInput) (id string, all []client.Measurement, err error) {
	if c.ownStage(in.Run) != nil {
		all, err = onStage(c, in.Run, func(st *stage) ([]client.Measurement, error) { return c.api.Measure(c.ctx, st.id) })
		return in.Run, all, err
	}
	var run client.Run
	if in.Run != "" {
		run, err = c.runByID(in.Run)
	} else {
		run, err = c.runOnce(in.Card, in.App, client.Options{Measure: true})
	}
	if err == nil {
		all, err = c.api.RunMeasurements(c.ctx, run.ID)
	}
	return run.ID, all, err
}

type runArgument struct {
	Run string `json:"run"`
}

type addFindingInput struct {
	runArgument
	Title    string            `json:"title"`
	Detail   string            `json:"detail,omitempty"`
	Severity client.Severity   `json:"severity,omitempty" enum:"info,minor,major"`
	Evidence []client.Citation `json:"evidence" min:"1"`
}

type findingLine struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Detail   string          `json:"detail,omitempty"`
	Severity client.Severity `json:"severity"`
	Evidence []string        `json:"evidence"`
}

func findingLineOf(f client.Finding) findingLine {
	var facts []string
	for _, cited := range f.Evidence {
		facts = append(facts, fmt.Sprintf("%s: %s", cited.Kind, cited.Fact))
	}
	return findingLine{f.ID, f.Title, brief.Clip(f.Detail, 1000), f.Severity, brief.Few(facts, 10)}
}

var addFinding = define(tool{
	name: "add_finding", effect: adds, pageText: true, operations: []string{"addFinding"},
	description: "Store your claim about a run, for its reports. It is refused unless everything that it cites exists in the run.",
}, func(c *call, in addFindingInput) (findingLine, error) {
	run, err := c.runByID(in.Run)
	if err != nil {
		return findingLine{}, err
	}
	added, err := c.api.AddFinding(c.ctx, run.ID, client.FindingRequest{Title: in.Title, Detail: in.Detail, Severity: in.Severity, Evidence: in.Evidence})
	return findingLineOf(added), err
})

type listFindingsInput struct {
	runArgument
	paging
}

var listFindings = define(tool{
	name: "list_findings", effect: reads, pageText: true, operations: []string{"listFindings"},
	description: "List a run's findings with their evidence.",
}, func(c *call, in listFindingsInput) (page brief.Page[findingLine], err error) {
	run, err := c.runByID(in.Run)
	if err != nil {
		return page, err
	}
	findings, err := c.api.ListFindings(c.ctx, run.ID)
	return brief.PageOf(brief.Each(findings, findingLineOf), in.Offset), err
})

type removeFindingInput struct {
	runArgument
	Finding string `json:"finding"`
}

type removed struct {
	Removed string `json:"removed"`
}

var removeFinding = define(tool{
	name: "remove_finding", effect: destroys, operations: []string{"removeFinding"},
	description: "Delete a finding that turned out wrong.",
}, func(c *call, in removeFindingInput) (removed, error) {
	run, err := c.runByID(in.Run)
	if err == nil {
		err = checkID("finding", in.Finding)
	}
	if err != nil {
		return removed{}, err
	}
	return removed{in.Finding}, c.api.RemoveFinding(c.ctx, run.ID, in.Finding)
})
