package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Severity is how much a finding matters, in its author's judgement.
type Severity string

// The severities.
const (
	SeverityInfo  Severity = "info"
	SeverityMinor Severity = "minor"
	SeverityMajor Severity = "major"
)

// EvidenceKind is a part of a run that can be cited.
type EvidenceKind string

// The kinds of evidence.
const (
	CiteStep        EvidenceKind = "step"
	CiteCheck       EvidenceKind = "check"
	CiteFrame       EvidenceKind = "frame"
	CiteMeasurement EvidenceKind = "measurement"
	CiteConsole     EvidenceKind = "console"
	CiteRequest     EvidenceKind = "request"
	CiteMiss        EvidenceKind = "miss"
	CiteOutline     EvidenceKind = "outline"
)

// Citation points at evidence in a run.
type Citation struct {
	Kind EvidenceKind `json:"kind"`
	// Ref is a step's number; the name of a check, a frame or a measurement; or text
	// that a console message, a line of the outline, or a request's or a miss's
	// "METHOD URL" holds.
	Ref string `json:"ref"`
	// Selector narrows a measurement to one of its elements.
	Selector string `json:"selector,omitempty"`
	// Box narrows a frame to an area.
	Box *evidence.Box `json:"box,omitempty"`
}

// FindingRequest is a claim about a run, with at least one piece of its evidence.
type FindingRequest struct {
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
	// Severity defaults to info.
	Severity Severity   `json:"severity,omitempty"`
	Evidence []Citation `json:"evidence"`
}

// Cited is a citation and what the run holds there.
type Cited struct {
	Citation
	// Fact is written by the appliance from the run. It holds text of the page.
	Fact string `json:"fact"`
}

// Finding is a stored claim. Its evidence exists; whether the claim follows from it is for the reader.
type Finding struct {
	ID        string    `json:"id"`
	Run       string    `json:"run"`
	Title     string    `json:"title"`
	Detail    string    `json:"detail,omitempty"`
	Severity  Severity  `json:"severity"`
	Evidence  []Cited   `json:"evidence"`
	CreatedAt time.Time `json:"created_at"`
}

// FindingList holds a run's findings, oldest first.
type FindingList struct {
	Findings []Finding `json:"findings"`
}
