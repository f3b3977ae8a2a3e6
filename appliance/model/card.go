package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// CardSummary is a card as a list shows it.
type CardSummary struct {
	ID      string `json:"id"`
	Lineage string `json:"lineage"`
	Parent  string `json:"parent,omitempty"`
	// Change says what this revision changed.
	Change    string            `json:"change,omitempty"`
	Name      string            `json:"name"`
	URL       string            `json:"url"`
	Bug       card.Bug          `json:"bug,omitzero"`
	Source    card.Source       `json:"source"`
	Steps     int               `json:"steps"`
	Checks    int               `json:"checks"`
	Exchanges int               `json:"exchanges"`
	Level     card.SupportLevel `json:"level"`
	// Diff lists what an edit removed and added. Only the answer to that edit has it.
	Diff []string `json:"diff,omitempty"`
	// Size is the length of the card's file.
	Size    int64     `json:"size"`
	AddedAt time.Time `json:"added_at,omitzero"`
}

// CardList is one page of cards, newest first.
type CardList struct {
	Cards []CardSummary `json:"cards"`
	// Total counts the cards on all pages.
	Total int `json:"total"`
	// Next is the cursor of the following page; the last page has none.
	Next string `json:"next,omitempty"`
}

// Inspection is what a card holds, without the bodies.
type Inspection struct {
	CardSummary
	Origin      string           `json:"origin"`
	Environment card.Environment `json:"environment"`
	StartTime   time.Time        `json:"start_time"`

	Support  card.Support   `json:"support"`
	Journey  []card.Step    `json:"journey"`
	Outcomes []card.Outcome `json:"outcomes,omitempty"`
	// HasPositiveCheck tells whether the card can prove a fix.
	HasPositiveCheck bool `json:"has_positive_check"`
	// HasState tells whether the card holds a final state to restore.
	HasState bool `json:"has_state"`

	// MCP is set for the card of an MCP app, and Calls holds what its server was asked and answered.
	MCP   *card.MCPApp    `json:"mcp,omitempty"`
	Calls []evidence.Call `json:"calls,omitempty"`

	Remaps     []card.Remap        `json:"remaps,omitempty"`
	Allow      card.Allow          `json:"allow,omitzero"`
	Console    []card.ConsoleEntry `json:"console,omitempty"`
	Redactions []card.Redaction    `json:"redactions,omitempty"`
	// Picture is a PNG among the card's blobs: the page at the end of the capture.
	Picture *card.Blob `json:"picture,omitempty"`
}

// ExchangeList holds a card's exchanges in order, so that an exchange's index
// is its place in the list.
type ExchangeList struct {
	Exchanges []card.Exchange `json:"exchanges"`
}

// RevisionRequest edits a card. What it leaves out stays as it is.
type RevisionRequest struct {
	Name string    `json:"name,omitempty"`
	Bug  *card.Bug `json:"bug,omitempty"`
	// Journey replaces the steps.
	Journey *[]card.Step `json:"journey,omitempty"`
	// Edits change single steps, one after the other, after Journey.
	Edits []StepEdit `json:"edits,omitempty"`
	// Renames maps the names of targets to new ones. It applies before Journey and Edits.
	Renames map[string]string `json:"renames,omitempty"`
	// Files holds what new upload steps send, by the step's value.
	Files map[string][]byte `json:"files,omitempty"`
	// Remaps are added. One replaces an earlier remap with the same pattern. One whose To fits nothing in the card is left out.
	Remaps []card.Remap `json:"remaps,omitempty"`
	// Allow is added to what the card allows.
	Allow card.Allow `json:"allow,omitzero"`
	// DryRun stores nothing. The answer then has no id.
	DryRun bool `json:"dry_run,omitempty"`
	// Change describes the revision; without it the appliance does.
	Change string `json:"change,omitempty"`
	// IfNewest refuses the edit with not_newest when the card has a newer revision.
	IfNewest bool `json:"if_newest,omitempty"`
}

// EditOp is what a StepEdit does.
type EditOp string

// The edits of a journey.
const (
	Insert  EditOp = "insert"
	Replace EditOp = "replace"
	Remove  EditOp = "remove"
)

// StepEdit changes one step of a journey.
type StepEdit struct {
	Op EditOp `json:"op"`
	// At is the step's number, from 1. An insert without it appends.
	At   int        `json:"at,omitempty"`
	Step *card.Step `json:"step,omitempty"`
}
