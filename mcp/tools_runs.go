package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// appArgument is the code under test.
type appArgument struct {
	App string `json:"app,omitempty" jsonschema:"Code under test: a dev server's URL or a build's folder"`
}

type runCardInput struct {
	cardArgument
	appArgument
}

var runCard = define(tool{
	name: "run_card", effect: adds, pageText: true,
	operations: []string{"uploadCard", "startRun", "getRun", "cancelRun", "startVerification", "getVerification"},
	description: "Replay a card. Returns status, checks, errors with source lines, likely API answers, and misses " +
		"(requests that the card cannot answer). With app, its code runs on the card's data, and verdict is " +
		"fixed, still_failing, diverged, not_reproduced or no_criterion.",
}, func(c *call, in runCardInput) (brief.Run, error) {
	return c.replay(in.Card, in.App, "", client.Options{})
})

// prepare returns a card's id, and the options for an app, which may be "".
func (c *call) prepare(ref, app string, options client.Options) (string, client.Options, error) {
	options, err := c.withApp(options, app)
	if err != nil {
		return "", options, err
	}
	card, err := c.takeCard(ref)
	return card.ID, options, err
}

func (c *call) runOnce(ref, app string, options client.Options) (client.Run, error) {
	id, options, err := c.prepare(ref, app, options)
	if err != nil {
		return client.Run{}, err
	}
	c.progress.say("Replaying the card")
	run, err := c.api.Run(c.ctx, client.RunRequest{Card: id, Options: options})
	return run, cmp.Or(err, brokenRun(run))
}

// replay runs a card, or verifies an app with it.
func (c *call) replay(ref, app, base string, options client.Options) (out brief.Run, err error) {
	if app == "" {
		run, err := c.runOnce(ref, app, options)
		return c.summarize(out, run), err
	}
	id, options, err := c.prepare(ref, app, options)
	if err != nil {
		return out, err
	}
	before, err := c.withApp(client.Options{}, base)
	if err != nil {
		return out, err
	}
	c.progress.say("Replaying the card on its captured code and on the app")
	v, err := c.api.Verify(c.ctx, client.VerifyRequest{Card: id, Options: options, Base: before.App})
	if err != nil {
		return out, err
	}
	if err := brokenRun(v.After); err != nil {
		return out, err
	}
	out = brief.Run{Verdict: v.Verdict, VerdictReason: v.Reason, Before: &brief.RunRef{ID: v.Before.ID, Status: v.Before.Status}}
	return c.summarize(out, v.After), brokenRun(v.Before)
}

// brokenRun is an error when the appliance broke, which says nothing of the app.
func brokenRun(run client.Run) error {
	if run.Status != client.Errored {
		return nil
	}
	return &client.Problem{Status: http.StatusInternalServerError, Code: run.ErrorCode, Detail: "the run " + run.ID + " broke: " + run.Reason}
}

func (c *call) summarize(head brief.Run, run client.Run) brief.Run {
	answers := brief.AnswersBeforeError(run)
	if len(answers) > 0 && run.Card != "" {
		exchanges, _ := c.api.ListExchanges(c.ctx, run.Card) // The run is worth telling without the bodies.
		for i, answer := range answers {
			if answer.Exchange != nil && *answer.Exchange < len(exchanges) {
				answers[i].Body = c.bodyStart(run.Card, exchanges[*answer.Exchange])
			}
		}
	}
	return brief.RunOf(head, run, answers)
}

// bodyStart is the start of an answer as text, JSON without its white space.
func (c *call) bodyStart(card string, exchange client.Exchange) string {
	const enough = 64 << 10
	if exchange.Response == nil || exchange.Response.Body == nil {
		return ""
	}
	content, err := c.api.CardBlob(c.ctx, card, exchange.Response.Body.SHA256)
	if err != nil {
		return ""
	}
	defer content.Close()
	body, _ := io.ReadAll(io.LimitReader(content, enough))
	var compact bytes.Buffer
	if json.Compact(&compact, body) == nil {
		return compact.String()
	}
	if text := brief.Clip(string(body), 1000); utf8.ValidString(text) {
		return text
	}
	return ""
}

type inspectRunInput struct {
	Run  string `json:"run" jsonschema:"A run's id, or a stage for its evidence so far"`
	Part string `json:"part,omitempty" enum:"steps,checks,console,requests,calls,misses,frames,outline,code,dialogs,downloads,warnings"`
	paging
}

var inspectRun = define(tool{
	name: "inspect_run", effect: reads, pageText: true, operations: []string{"getRun", "getStageEvidence"},
	description: "A run's summary, or one part of it in full, paged.",
}, func(c *call, in inspectRunInput) (any, error) {
	const text = 2000
	run, err := c.evidence(in.Run)
	if err != nil {
		return nil, err
	}
	switch in.Part {
	case "":
		return c.summarize(brief.Run{}, run), nil
	case "steps":
		return brief.PageOf(brief.Steps(run.Steps, text), in.Offset), nil
	case "checks":
		return brief.PageOf(brief.Checks(run.Checks, text), in.Offset), nil
	case "console":
		return brief.PageOf(brief.Messages(run.Console, text), in.Offset), nil
	case "requests":
		return brief.PageOf(brief.Each(run.Requests, brief.AnswerOf), in.Offset), nil
	case "calls":
		return brief.PageOf(brief.Calls(run.Calls, text), in.Offset), nil
	case "misses":
		return brief.PageOf(brief.Misses(run.Misses, text), in.Offset), nil
	case "frames":
		return brief.PageOf(run.Frames, in.Offset), nil
	case "outline":
		return brief.PageOf(strings.FieldsFunc(run.Outline, func(r rune) bool { return r == '\n' }), in.Offset), nil
	case "code":
		return brief.PageOf(run.Code, in.Offset), nil
	case "dialogs":
		return brief.PageOf(run.Dialogs, in.Offset), nil
	case "downloads":
		return brief.PageOf(run.Downloads, in.Offset), nil
	case "warnings":
		return brief.PageOf(run.Warnings, in.Offset), nil
	}
	return nil, fault.New(fault.BadArguments, "a run has no part %q", in.Part)
})

// evidence returns a run, or what one of the session's stages has seen so far.
func (c *call) evidence(id string) (client.Run, error) {
	if c.ownStage(id) == nil {
		return c.runByID(id)
	}
	return onStage(c, id, func(st *stage) (client.Run, error) { return c.api.StageEvidence(c.ctx, st.id) })
}
