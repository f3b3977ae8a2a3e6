package model

import "github.com/reprobox/reprobox/cardstore/evidence"

// ShrinkRequest asks for the smallest card that fails as Card does.
type ShrinkRequest struct {
	Card string `json:"card"`
	// Options apply to every replay: an app, routes and overlays.
	Options evidence.Options `json:"options,omitzero"`
	// AppIsFixed says that Options.App holds the fix. The failure is then that of
	// the captured code, and every cut must also pass on the app.
	AppIsFixed bool `json:"app_is_fixed,omitempty"`
	// Smallest also cuts what the failure does not need and its fix may. The result
	// shows the bug, and may not pass once that is fixed.
	Smallest bool `json:"smallest,omitempty"`
	// KeepAnswers keeps every exchange that the remaining steps ask for.
	KeepAnswers bool `json:"keep_answers,omitempty"`
	// Budget is the most cuts to try; 0 is 1000.
	Budget int `json:"budget,omitempty"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
}

// Shrunk is the result of a shrink.
type Shrunk struct {
	// Card is a revision, or the card itself when nothing could go.
	Card CardSummary `json:"card"`
	// Run is the id of a run of Card.
	Run string `json:"run"`
	// Failure is what both cards fail with.
	Failure string `json:"failure"`
	// Minimal is false when the budget ran out first, or when steps were kept for a fix's sake.
	Minimal          bool   `json:"minimal"`
	KeptSteps        []Part `json:"kept_steps"`
	RemovedSteps     []Part `json:"removed_steps"`
	RemovedExchanges []Part `json:"removed_exchanges"`
}

// Part is a step or an exchange of the original card.
type Part struct {
	// Number counts steps from 1 and exchanges from 0.
	Number int    `json:"number"`
	Text   string `json:"text"`
}
