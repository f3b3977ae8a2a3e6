package mcp

import (
	"fmt"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

const maxOpenAPI = 32 << 20

type hardenCardInput struct {
	cardArgument
	appArgument
	OpenAPI  string                   `json:"openapi,omitempty" jsonschema:"A file that data variants stay within"`
	Only     []client.VariantKind     `json:"only,omitempty" enum:"data,failure,order,supplied"`
	Budget   int                      `json:"budget,omitempty" min:"1" jsonschema:"The most variants to try; default 200, which can take minutes"`
	Variants []client.SuppliedVariant `json:"variants,omitempty" jsonschema:"Your own, tried first"`
}

var hardenCard = define(tool{
	name: "harden_card", effect: adds, pageText: true, operations: []string{"startHarden", "getExperiment", "cancelExperiment"},
	description: "Replay a card with one answer changed at a time (empty lists, nulls, errors, delays, other orders), and return what broke the page, grouped by cause.",
}, func(c *call, in hardenCardInput) (out brief.Experiment, err error) {
	req := client.HardenRequest{Only: in.Only, Budget: in.Budget, Variants: in.Variants}
	if in.OpenAPI != "" {
		document, err := c.root.Read(in.OpenAPI, maxOpenAPI)
		if err != nil {
			return out, err
		}
		req.OpenAPI = string(document)
	}
	if req.Card, req.Options, err = c.prepare(in.Card, in.App, client.Options{}); err != nil {
		return out, err
	}
	x, err := c.api.Harden(c.ctx, req, c.reportExperiment)
	return brief.ExperimentOf(x, 0), err
})

func (c *call) reportExperiment(x client.Experiment) {
	if x.Total > 0 {
		c.progress.say("Tried %d of %d", x.Done, x.Total)
	} else {
		c.progress.say("Tried %d", x.Done)
	}
}

type shrinkCardInput struct {
	cardArgument
	appArgument
	AppIsFixed bool `json:"app_is_fixed,omitempty" jsonschema:"The app holds the fix, and the smaller card must still pass on it"`
	Smallest   bool `json:"smallest,omitempty" jsonschema:"Also cut what only a fix may need"`
	Budget     int  `json:"budget,omitempty" min:"1" jsonschema:"The most cuts to try"`
}

var shrinkCard = define(tool{
	name: "shrink_card", effect: adds, pageText: true, operations: []string{"startShrink", "getExperiment", "cancelExperiment"},
	description: "Cut a failing card down to fewer steps and exchanges that fail in the same way, keeping what a fix may need. Returns the new revision and what went.",
}, func(c *call, in shrinkCardInput) (out brief.Experiment, err error) {
	req := client.ShrinkRequest{AppIsFixed: in.AppIsFixed, Smallest: in.Smallest, Budget: in.Budget}
	if req.Card, req.Options, err = c.prepare(in.Card, in.App, client.Options{}); err != nil {
		return out, err
	}
	x, err := c.api.Shrink(c.ctx, req, c.reportExperiment)
	if err == nil && x.Shrunk != nil {
		c.task.join(x.Shrunk.Card)
	}
	return brief.ExperimentOf(x, 0), err
})

type inspectExperimentInput struct {
	Experiment string `json:"experiment,omitempty"`
	Variants   bool   `json:"variants,omitempty" jsonschema:"Every variant, in place of the findings"`
	Card       string `json:"card,omitempty" jsonschema:"In place of experiment: list this card's"`
	paging
}

var inspectExperiment = define(tool{
	name: "inspect_experiment", effect: reads, pageText: true, operations: []string{"getExperiment", "listExperiments"},
	description: "Read an earlier harden or shrink, also one that was cancelled, or list a card's.",
}, func(c *call, in inspectExperimentInput) (any, error) {
	if (in.Experiment == "") == (in.Card == "") {
		return nil, fault.New(fault.BadArguments, "give either experiment or card")
	}
	if in.Card != "" {
		card, err := c.knownCard(in.Card)
		if err != nil {
			return nil, err
		}
		all, err := c.api.ListExperiments(c.ctx, card.ID)
		return brief.PageOf(brief.Each(all, func(x client.Experiment) string {
			return fmt.Sprintf("%s: %s at %s, %s: %s", x.ID, x.Kind, brief.Time(x.CreatedAt), x.Status, brief.Clip(x.Reason, 200))
		}), in.Offset), err
	}
	x, err := c.experiment(in.Experiment)
	if in.Variants {
		return brief.PageOf(brief.Each(x.Variants, brief.VariantLine), in.Offset), err
	}
	return brief.ExperimentOf(x, in.Offset), err
})

func (c *call) experiment(id string) (client.Experiment, error) {
	if err := checkID("experiment", id); err != nil {
		return client.Experiment{}, err
	}
	x, err := c.api.GetExperiment(c.ctx, id, 0)
	if err == nil && c.task != nil {
		_, err = c.cardByID(x.Card)
	}
	return x, err
}

type saveVariantInput struct {
	Experiment string `json:"experiment"`
	Finding    int    `json:"finding" min:"1" jsonschema:"Its number"`
	Name       string `json:"name,omitempty"`
}

type savedVariant struct {
	Card  string   `json:"card"`
	Name  string   `json:"name"`
	Run   string   `json:"run"`
	Fails bool     `json:"fails"`
	Notes []string `json:"notes,omitempty"`
}

var saveVariant = define(tool{
	name: "save_variant", effect: adds, pageText: true, operations: []string{"saveHardenFinding"},
	description: "Save a finding of harden_card as a card that reproduces it.",
}, func(c *call, in saveVariantInput) (out savedVariant, err error) {
	x, err := c.experiment(in.Experiment)
	if err != nil {
		return out, err
	}
	// Its app is lent again, and someone else may have chosen it.
	if x.Options, err = c.withApp(x.Options, x.Options.App); err != nil {
		return out, err
	}
	saved, err := c.api.SaveHardenFinding(c.ctx, x, in.Finding, client.SaveFindingRequest{Name: in.Name})
	if err != nil {
		return out, err
	}
	c.task.join(saved.Card)
	return savedVariant{saved.Card.ID, brief.Clip(saved.Card.Name, 200), saved.Run, saved.Fails, brief.Few(saved.Notes, 8)}, nil
})
