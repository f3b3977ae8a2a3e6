package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// MaxActSteps is how many steps one ActRequest may hold.
const MaxActSteps = 12

// StageRequest opens a stage for a Capture, or on a Card.
type StageRequest struct {
	Capture *CaptureRequest `json:"capture,omitempty"`
	Card    string          `json:"card,omitempty"`
	// Step is the last step of the journey to play; 0 only opens the page.
	// Without it the whole journey plays.
	Step *int `json:"step,omitempty"`
	// Options and Tunnel apply to a Card, as in a run.
	Options evidence.Options `json:"options,omitzero"`
	Tunnel  string           `json:"tunnel,omitempty"`
	// Agent puts the stage under the agent settings.
	Agent bool `json:"agent,omitempty"`
}

// StageKind tells whether a stage talks to a real backend.
type StageKind string

// The kinds of stage.
const (
	CaptureStage StageKind = "capture"
	ReplayStage  StageKind = "replay"
)

// StageState is where a stage's journey stands. A stage can be observed and
// acted on in every state.
type StageState string

// The states of a stage.
const (
	StageReady StageState = "ready"
	// StagePaused waits at a manual step until it is resumed.
	StagePaused StageState = "paused"
	// StageStopped met a step that could not run.
	StageStopped StageState = "stopped"
)

// Stage is a live browser.
type Stage struct {
	ID    string     `json:"id"`
	Kind  StageKind  `json:"kind"`
	Card  string     `json:"card,omitempty"`
	Name  string     `json:"name,omitempty"`
	State StageState `json:"state"`
	// Agent is set when an agent opened the stage.
	Agent bool `json:"agent,omitempty"`
	// Reason is a manual step's instruction, or why a step stopped.
	Reason string `json:"reason,omitempty"`
	// Done of the journey's Total steps have been played.
	Done     int       `json:"done"`
	Total    int       `json:"total"`
	OpenedAt time.Time `json:"opened_at"`
	// ExpiresAt moves on whenever the stage is used.
	ExpiresAt time.Time `json:"expires_at"`
}

// StageList holds the open stages, oldest first.
type StageList struct {
	Stages []Stage `json:"stages"`
}

// PlayRequest moves a stage along its journey.
type PlayRequest struct {
	// Step is the last step to play. Without it the rest of the journey plays.
	Step *int `json:"step,omitempty"`
}

// ActStep is a step that may name its elements by the ids of an Observation.
type ActStep struct {
	card.Step
	ID string `json:"id,omitempty"`
	// ToID is where a drag ends.
	ToID string `json:"to_id,omitempty"`
}

// ActRequest holds 1 to 12 steps. All are validated before any runs, and the
// first that stops or fails ends the rest.
type ActRequest struct {
	Steps []ActStep `json:"steps"`
	// Files holds what upload steps send, by the step's value.
	Files map[string][]byte `json:"files,omitempty"`
	// Env holds the variables that fill steps name.
	Env map[string]string `json:"env,omitempty"`
	// Observe asks for an observation after the last step.
	Observe *OutlineOptions `json:"observe,omitempty"`
}

// Acted tells what the steps of an ActRequest did.
type Acted struct {
	// Steps has an entry for each step of the request.
	Steps  []evidence.Step  `json:"steps"`
	Checks []evidence.Check `json:"checks,omitempty"`
	// Console and Misses hold what is new.
	Console     []card.ConsoleEntry `json:"console,omitempty"`
	Misses      []evidence.Miss     `json:"misses,omitempty"`
	Observation *Observation        `json:"observation,omitempty"`
}

// MeasurementList holds facts about a stage's page.
type MeasurementList struct {
	Measurements []evidence.Measurement `json:"measurements"`
}
