package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// FolderName and FolderHost are the name under which a tunnel serves the
// caller's app folder, and the host at which the appliance reaches it.
const (
	FolderName = "app"
	FolderHost = FolderName + ".tunnel.localhost"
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

// VerifyRequest asks whether Options.App fixes the bug in Card. Routes, overlays
// and remaps apply before and after alike. Options.Live adds a third run, of the
// app against the real backend.
type VerifyRequest struct {
	Card    string           `json:"card"`
	Options evidence.Options `json:"options"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
	// Backend applies to the live run.
	Backend
}

// Verdict is what two runs say about a fix.
type Verdict string

// The verdicts, in the order they are tried.
const (
	NoCriterion   Verdict = "no_criterion"
	Diverged      Verdict = "diverged"
	NotReproduced Verdict = "not_reproduced"
	StillFailing  Verdict = "still_failing"
	Fixed         Verdict = "fixed"
)

// Verification is a card's run on its captured code and on the app.
type Verification struct {
	ID string `json:"id"`
	// Verdict is absent until both runs have ended, and when one of them broke.
	Verdict Verdict      `json:"verdict,omitempty"`
	Reason  string       `json:"reason"`
	Before  evidence.Run `json:"before"`
	After   evidence.Run `json:"after"`
	// Live has no part in the verdict.
	Live *evidence.Run `json:"live,omitempty"`
}

// Ended reports whether all of its runs have ended.
func (v Verification) Ended() bool {
	return v.Before.Status.Ended() && v.After.Status.Ended() && (v.Live == nil || v.Live.Status.Ended())
}
