package mcp

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type listExchangesInput struct {
	cardArgument
	Query string `json:"query,omitempty" jsonschema:"Words in the method, URL or status"`
	All   bool   `json:"all,omitempty" jsonschema:"Also documents, scripts, styles and images"`
	paging
}

var listExchanges = define(tool{
	name: "list_exchanges", effect: reads, pageText: true, operations: []string{"listExchanges"},
	description: "List a card's recorded API calls, each with the index that read_exchange, overlays and remaps take.",
}, func(c *call, in listExchangesInput) (page brief.Page[string], err error) {
	_, exchanges, err := c.exchangesOf(in.Card)
	var lines []string
	for i, e := range exchanges {
		if line := exchangeLine(e); (in.All || brief.IsData(e.Kind)) && hasWords(line, in.Query) {
			lines = append(lines, fmt.Sprintf("%d: %s", i, line))
		}
	}
	return brief.PageOf(lines, in.Offset), err
})

func (c *call) exchangesOf(ref string) (id string, exchanges []client.Exchange, err error) {
	card, err := c.knownCard(ref)
	if err == nil {
		exchanges, err = c.api.ListExchanges(c.ctx, card.ID)
	}
	return card.ID, exchanges, err
}

func exchangeLine(e client.Exchange) string {
	answer := "no answer"
	if r := e.Response; r != nil {
		if answer = fmt.Sprint(r.Status); r.Body != nil {
			answer += fmt.Sprintf(", %d bytes", r.Body.Size)
		}
	}
	if len(e.Messages) > 0 {
		answer += fmt.Sprintf(", %d messages", len(e.Messages))
	}
	if e.Ending != "complete" {
		answer += ", " + string(e.Ending)
	}
	if e.Start.Step >= 0 {
		answer += fmt.Sprintf(", step %d", e.Start.Step)
	}
	return fmt.Sprintf("%s %s (%s)", e.Request.Method, brief.Clip(e.Request.URL, 300), answer)
}

type readExchangeInput struct {
	cardArgument
	Exchange int    `json:"exchange" min:"0"`
	Part     string `json:"part,omitempty" enum:"response,request,messages"`
	paging
}

type exchangeResult struct {
	Exchange string              `json:"exchange"`
	Headers  map[string]string   `json:"headers,omitempty"`
	Body     *brief.Text         `json:"body,omitempty"`
	Messages *brief.Page[string] `json:"messages,omitempty"`
}

var readExchange = define(tool{
	name: "read_exchange", effect: reads, pageText: true, operations: []string{"getCardBlob"},
	description: "Read an exchange's headers and body, or a socket's messages. Secrets are stand-ins.",
}, func(c *call, in readExchangeInput) (out exchangeResult, err error) {
	id, exchanges, err := c.exchangesOf(in.Card)
	if err != nil {
		return out, err
	}
	if in.Exchange >= len(exchanges) {
		return out, fault.New(fault.NotFound, "the card has %d exchanges, counted from 0; inspect_run with the part requests gives their numbers", len(exchanges))
	}
	e := exchanges[in.Exchange]
	out.Exchange = exchangeLine(e)
	var header http.Header
	var body *client.Blob
	switch {
	case in.Part == "request":
		header, body = e.Request.Header, e.Request.Body
	case in.Part == "messages" || in.Part == "" && len(e.Messages) > 0:
		out.Messages = new(brief.PageOf(messageLines(e), in.Offset))
	case e.Response != nil:
		header, body = e.Response.Header, e.Response.Body
	}
	if in.Offset == 0 {
		out.Headers = headerLines(header)
	}
	if body != nil {
		content, err := readAll(c.api.CardBlob(c.ctx, id, body.SHA256))
		out.Body = new(brief.TextOf(content, in.Offset))
		return out, err
	}
	return out, nil
})

// credentialHeader is hidden even in a card whose rules kept its value.
var credentialHeader = regexp.MustCompile(`(?i)authorization|cookie|token|secret|api-?key`)

func headerLines(header http.Header) map[string]string {
	lines := map[string]string{}
	for name, values := range header {
		if lines[name] = brief.Clip(strings.Join(values, ", "), 200); credentialHeader.MatchString(name) {
			lines[name] = "(hidden)"
		}
	}
	return lines
}

func messageLines(e client.Exchange) (lines []string) {
	for _, m := range e.Messages {
		sender, text := "server", brief.Clip(m.Text, 1500)
		if m.FromClient {
			sender = "page"
		}
		if m.Binary != nil {
			text = fmt.Sprintf("(%d binary bytes)", m.Binary.Size)
		} else if m.Close != 0 {
			text = fmt.Sprintf("(close %d) %s", m.Close, text)
		}
		lines = append(lines, fmt.Sprintf("%.0f ms, %s: %s", m.At.MS, sender, text))
	}
	return lines
}

type cardHistoryInput struct {
	cardArgument
	paging
	Cursor string `json:"cursor,omitempty" jsonschema:"Pages the runs; offset pages the revisions"`
}

type runLine struct {
	ID      string        `json:"id"`
	Status  client.Status `json:"status"`
	Reason  string        `json:"reason,omitempty"`
	Started string        `json:"started"`
}

type cardHistoryResult struct {
	Revisions brief.Page[brief.CardLine] `json:"revisions"`
	Runs      []runLine                  `json:"runs"`
	Next      string                     `json:"next_cursor,omitempty"`
}

var cardHistory = define(tool{
	name: "card_history", effect: reads, pageText: true, operations: []string{"listRevisions", "listRuns"},
	description: "A card's revisions and this revision's runs, newest first.",
}, func(c *call, in cardHistoryInput) (out cardHistoryResult, err error) {
	card, err := c.knownCard(in.Card)
	if err != nil {
		return out, err
	}
	revisions, err := c.api.ListRevisions(c.ctx, card.ID)
	if err != nil {
		return out, err
	}
	runs, err := c.api.ListRuns(c.ctx, client.RunQuery{Card: card.ID, Page: client.Page{Limit: listLength, Cursor: in.Cursor}})
	return cardHistoryResult{
		Revisions: brief.PageOf(brief.Each(revisions, brief.CardLineOf), in.Offset), Next: runs.Next,
		Runs: brief.Each(runs.Runs, func(r client.RunSummary) runLine {
			return runLine{r.ID, r.Status, brief.Clip(r.Reason, 150), brief.Time(r.CreatedAt)}
		}),
	}, err
})

type readConsoleInput struct {
	Card  string `json:"card,omitempty" jsonschema:"For what its capture logged"`
	Run   string `json:"run,omitempty" jsonschema:"A run or a stage, in place of card"`
	Level string `json:"level,omitempty" enum:"debug,log,info,warning,error" jsonschema:"The lowest to show"`
	Query string `json:"query,omitempty" jsonschema:"Words in the text or source"`
	paging
}

var readConsole = define(tool{
	name: "read_console", effect: reads, pageText: true, operations: []string{"inspectCard", "getRun", "getStageEvidence"},
	description: "Search the console of a capture, a run or a stage. Equal messages are folded.",
}, func(c *call, in readConsoleInput) (page brief.Page[brief.Console], err error) {
	var card client.Inspection
	var run client.Run
	switch {
	case (in.Card == "") == (in.Run == ""):
		err = fault.New(fault.BadArguments, "give either card or run")
	case in.Card != "":
		card, err = c.knownCard(in.Card)
	default:
		run, err = c.evidence(in.Run)
	}
	levels := []string{"debug", "log", "info", "warning", "error"}
	entries := brief.Keep(slices.Concat(card.Console, run.Console), func(e client.ConsoleEntry) bool {
		return slices.Index(levels, e.Level) >= slices.Index(levels, cmp.Or(in.Level, "any")) && hasWords(e.Text+" "+e.Source, in.Query)
	})
	return brief.PageOf(brief.Messages(entries, 2000), in.Offset), err
})
