package mcp

import (
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
)

const listLength = 20

type listCardsInput struct {
	Query  string `json:"query,omitempty" jsonschema:"Words in the name or URL"`
	Cursor string `json:"cursor,omitempty" jsonschema:"A result's next_cursor"`
}

type listCardsResult struct {
	Total  int              `json:"total"`
	Cards  []brief.CardLine `json:"cards"`
	Next   string           `json:"next_cursor,omitempty"`
	Drafts []draftLine      `json:"drafts,omitempty"`
	Stages []stageResult    `json:"stages,omitempty"`
}

type draftLine struct {
	Stage   string `json:"stage"`
	Name    string `json:"name"`
	URL     string `json:"url"`
	Steps   int    `json:"steps"`
	Stopped string `json:"stopped"`
}

var listCards = define(tool{
	name: "list_cards", effect: reads, pageText: true, operations: []string{"listCards", "listDrafts", "listStages"},
	description: "List cards, newest first, with unsaved captures (drafts) and your open stages.",
}, func(c *call, in listCardsInput) (listCardsResult, error) {
	list, err := c.cardPage(in.Query, in.Cursor)
	out := listCardsResult{Total: list.Total, Cards: brief.Each(list.Cards, brief.CardLineOf), Next: list.Next}
	if err != nil || in.Cursor != "" {
		return out, err
	}
	drafts, err := c.api.ListDrafts(c.ctx)
	if err != nil {
		return out, err
	}
	for _, d := range drafts {
		if len(out.Drafts) < listLength && c.task.allowURL(d.URL) == nil && hasWords(d.Name+" "+d.URL, in.Query) {
			out.Drafts = append(out.Drafts, draftLine{d.ID, brief.Clip(d.Name, 100), brief.Clip(d.URL, 150), d.Steps, brief.Time(d.CreatedAt)})
		}
	}
	open, err := c.openStages()
	out.Stages = brief.Each(open, stageResultOf)
	return out, err
})

// cardPage lists the library, or the task's cards.
func (c *call) cardPage(query, cursor string) (client.CardList, error) {
	if c.task == nil {
		return c.api.ListCards(c.ctx, client.CardQuery{Search: query, Page: client.Page{Limit: listLength, Cursor: cursor}})
	}
	cards := brief.Keep(c.task.list(), func(card client.CardSummary) bool { return hasWords(card.Name+" "+card.URL, query) })
	slices.Reverse(cards)
	return client.CardList{Cards: cards, Total: len(cards)}, nil
}

func hasWords(text, words string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}

// paging is the argument of a tool whose result has a next_offset.
type paging struct {
	Offset int `json:"offset,omitempty" min:"0" jsonschema:"A result's next_offset"`
}

type inspectCardInput struct {
	cardArgument
	paging
}

var inspectCard = define(tool{
	name: "inspect_card", effect: reads, pageText: true, operations: []string{"inspectCard"},
	description: "Read a card without running it: the bug, its numbered steps and checks, and how well it replays.",
}, func(c *call, in inspectCardInput) (brief.Card, error) {
	if c.isCardID(in.Card) || c.task != nil {
		card, err := c.knownCard(in.Card)
		return brief.CardOf(card, in.Offset), err
	}
	preview, err := c.preview(in.Card)
	if err != nil {
		return brief.Card{}, err
	}
	defer preview.Close()
	return brief.CardOf(preview.Inspection, in.Offset), nil
})
