package model

import (
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// ValidateRequest says how to learn what only a browser can tell of a journey.
// Its zero value replays the card.
type ValidateRequest struct {
	// Run is the id of a run of the card to go by, in place of a new replay.
	Run string `json:"run,omitempty"`
	// Static replays nothing, and goes by the capture.
	Static  bool             `json:"static,omitempty"`
	Options evidence.Options `json:"options,omitzero"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
}

// Validation lists a journey's problems; a sound journey has none.
type Validation struct {
	Card     string           `json:"card"`
	Problems []JourneyProblem `json:"problems"`
}

// JourneyProblem is something that keeps a journey from proving a bug or its fix.
type JourneyProblem struct {
	// Code is stable; docs/journeys.md lists the codes.
	Code string `json:"code"`
	// Step counts from 1; it is 0 for a problem of the whole journey.
	Step    int    `json:"step,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// DiagramFormat is a form of a journey's state machine.
type DiagramFormat string

// The forms of a state machine.
const (
	DiagramText    DiagramFormat = "text"
	DiagramMermaid DiagramFormat = "mermaid"
	DiagramSVG     DiagramFormat = "svg"
	DiagramPNG     DiagramFormat = "png"
	DiagramJSON    DiagramFormat = "json"
)
