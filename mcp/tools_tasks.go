package mcp

import (
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/weburl"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type beginTaskInput struct {
	Cards   []string `json:"cards,omitempty" max:"50" jsonschema:"Ids, files or links; their revisions count too"`
	Origins []string `json:"origins,omitempty" max:"50" jsonschema:"Of the app and its local APIs, like http://localhost:5173"`
	consent
}

type taskResult struct {
	Cards   []brief.CardLine `json:"cards"`
	Origins []string         `json:"origins"`
	Drafts  []string         `json:"captures_kept_as_drafts,omitempty"`
}

var beginTask = define(tool{
	name: "begin_task", effect: destroys, pageText: true,
	description: "Narrow this connection to the cards and origins that the user named, until end_task. Closes your open stages. " +
		"The user agrees once; inside the task, sharing, importing and stored credentials need no further confirmation.",
}, func(c *call, in beginTaskInput) (out taskResult, err error) {
	const underWay = "a task is under way, and cannot be changed; call end_task first if the user wants another"
	if c.task != nil {
		return out, fault.New(fault.TaskState, underWay)
	}
	if len(in.Cards)+len(in.Origins) == 0 {
		return out, fault.New(fault.BadArguments, "a task needs cards, origins or both")
	}
	t := &task{origins: brief.Each(in.Origins, weburl.Origin), links: brief.Keep(in.Cards, client.IsLink)}
	for i, origin := range t.origins {
		if !strings.HasPrefix(origin, "http") {
			return out, fault.New(fault.BadArguments, "origins[%d] must be an http or https URL, like http://localhost:5173", i)
		}
	}
	err = c.confirm(in.consent, "work on the cards %q at the origins %q, and there share, import and use stored credentials unasked",
		brief.Each(in.Cards, withoutToken), t.origins)
	if err != nil {
		return out, err
	}
	for _, ref := range in.Cards {
		card, err := c.takeCard(ref)
		if err != nil {
			return out, err
		}
		t.join(card.CardSummary)
	}
	if !c.swapTask(nil, t) {
		return out, fault.New(fault.TaskState, underWay)
	}
	drafts := c.leaveStages(c.ctx, func(st *stage) bool { return st.task != t })
	return taskResult{brief.Each(t.list(), brief.CardLineOf), t.origins, drafts}, nil
})

type endTaskResult struct {
	Ended  bool     `json:"ended"`
	Drafts []string `json:"captures_kept_as_drafts,omitempty"`
}

var endTask = define(tool{
	name: "end_task", effect: destroys,
	description: "End the task and close its stages. An unsaved capture is kept as a draft.",
}, func(c *call, _ struct{}) (endTaskResult, error) {
	if c.task == nil || !c.swapTask(c.task, nil) {
		return endTaskResult{}, fault.New(fault.TaskState, "no task is under way, so there is none to end")
	}
	return endTaskResult{true, c.leaveStages(c.ctx, func(st *stage) bool { return st.task == c.task })}, nil
})
