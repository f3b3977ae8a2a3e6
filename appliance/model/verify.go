package model

import "github.com/reprobox/reprobox/cardstore/evidence"

// VerifyRequest asks whether Options.App fixes the bug in Card. Routes, overlays
// and remaps apply before and after alike. Options.Live adds a third run, of the
// app against the real backend.
type VerifyRequest struct {
	Card    string           `json:"card"`
	Options evidence.Options `json:"options"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
	// Base is the code that "before" runs on, in place of the captured code: a URL, or
	// a folder on the caller's side. BaseTunnel is the id of the tunnel that lends it.
	Base       string `json:"base,omitempty"`
	BaseTunnel string `json:"base_tunnel,omitempty"`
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
	// Changed lists the source files that differ between the two runs.
	Changed []string `json:"changed,omitempty"`
	// Live has no part in the verdict.
	Live *evidence.Run `json:"live,omitempty"`
}

// Ended reports whether all of its runs have ended.
func (v Verification) Ended() bool {
	return v.Before.Status.Ended() && v.After.Status.Ended() && (v.Live == nil || v.Live.Status.Ended())
}
