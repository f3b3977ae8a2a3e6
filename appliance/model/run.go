package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// RunRequest asks for a replay of Card, or for a live run of Scenario.
type RunRequest struct {
	// Card is an id, or the start of one.
	Card     string         `json:"card,omitempty"`
	Scenario *card.Scenario `json:"scenario,omitempty"`
	// Files holds what the scenario's upload steps send, by the step's value.
	Files   map[string][]byte `json:"files,omitempty"`
	Options evidence.Options  `json:"options,omitzero"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
	// Baseline replaces the stored baseline of the card's lineage.
	Baseline *BaselineChoice `json:"baseline,omitempty"`
	// Backend applies to live runs.
	Backend
}

// RunSummary is a run as a list shows it.
type RunSummary struct {
	ID        string          `json:"id"`
	Card      string          `json:"card"`
	Name      string          `json:"name,omitempty"`
	Status    evidence.Status `json:"status"`
	Reason    string          `json:"reason,omitempty"`
	CreatedAt time.Time       `json:"created_at"`
}

// RunList is one page of runs, newest first.
type RunList struct {
	Runs []RunSummary `json:"runs"`
	// Next is the cursor of the following page; the last page has none.
	Next string `json:"next,omitempty"`
}
