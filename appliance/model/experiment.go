package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// ExperimentKind is harden or shrink.
type ExperimentKind string

// The kinds of experiment.
const (
	Harden ExperimentKind = "harden"
	Shrink ExperimentKind = "shrink"
)

// ExperimentStatus is where an experiment stands.
type ExperimentStatus string

// The states of an experiment.
const (
	ExperimentRunning ExperimentStatus = "running"
	ExperimentDone    ExperimentStatus = "done"
	ExperimentErrored ExperimentStatus = "error"
)

// Experiment is many replays of one card. Its runs can be fetched by their ids,
// and stand in no list of runs.
type Experiment struct {
	ID     string           `json:"id"`
	Kind   ExperimentKind   `json:"kind"`
	Card   string           `json:"card"`
	Name   string           `json:"name,omitempty"`
	Status ExperimentStatus `json:"status"`
	// Reason says in one line what is being done, what came of it, or why it broke off.
	Reason string `json:"reason"`
	// ErrorCode is set with the status error, such as unstable_card, card_passes or cancelled.
	ErrorCode string `json:"error_code,omitempty"`
	// BadInput tells that the same request would end in the same error.
	BadInput  bool             `json:"bad_input,omitempty"`
	Options   evidence.Options `json:"options,omitzero"`
	CreatedAt time.Time        `json:"created_at"`
	WallMS    int64            `json:"wall_ms"`
	// Done counts the variants or cuts that were tried, of Total. A shrink has no Total.
	Done  int `json:"done"`
	Total int `json:"total,omitempty"`
	// Plain is the id of the run of the unchanged card.
	Plain string `json:"plain,omitempty"`
	// Notes say what was left out or could not be judged.
	Notes []string `json:"notes,omitempty"`

	// Variants holds those of a harden that have been tried.
	Variants []Variant       `json:"variants,omitzero"`
	Findings []HardenFinding `json:"findings,omitzero"`
	// Shrunk is set once a shrink is done.
	Shrunk *Shrunk `json:"shrunk,omitempty"`
}

// Ended reports whether the experiment's status is final.
func (e Experiment) Ended() bool { return e.Status != ExperimentRunning }

// ExperimentList holds experiments, newest first, without their variants.
type ExperimentList struct {
	Experiments []Experiment `json:"experiments"`
}
