package model

import "github.com/reprobox/reprobox/cardstore/evidence"

// HardenRequest asks for replays of Card with one answer changed at a time.
type HardenRequest struct {
	Card string `json:"card"`
	// Options apply to every replay: an app, routes, overlays and remaps.
	Options evidence.Options `json:"options,omitzero"`
	// OpenAPI is the text of an OpenAPI 3 document, JSON or YAML, that data variants stay within.
	OpenAPI string `json:"openapi,omitempty"`
	// Variants are tried before the derived ones.
	Variants []SuppliedVariant `json:"variants,omitempty"`
	// Only keeps the variants of these kinds.
	Only []VariantKind `json:"only,omitempty"`
	// Budget is the most variants to try; 0 is 200.
	Budget int `json:"budget,omitempty"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
}

// SuppliedVariant is a variant that the caller wrote.
type SuppliedVariant struct {
	Name     string             `json:"name"`
	Overlays []evidence.Overlay `json:"overlays"`
}

// VariantKind is what a variant changes.
type VariantKind string

// The kinds of variant.
const (
	DataVariant    VariantKind = "data"
	FailureVariant VariantKind = "failure"
	OrderVariant   VariantKind = "order"
	OwnVariant     VariantKind = "supplied"
)

// Variant is one changed replay, and what it did to the page.
type Variant struct {
	Name string      `json:"name"`
	Kind VariantKind `json:"kind"`
	// URL is that of the request whose answer was changed.
	URL string `json:"url"`
	// Inferred marks data that no OpenAPI document vouches for: the real API may never send it.
	Inferred bool `json:"inferred"`
	// Delivered tells that the changed answer, or the other order, reached the page.
	Delivered bool `json:"delivered"`
	// Consumed tells that the page's outline or pixels differ from the plain run's.
	Consumed bool      `json:"consumed"`
	Broke    bool      `json:"broke"`
	Symptoms []Symptom `json:"symptoms,omitempty"`
	// Note says what kept the variant from being judged in full.
	Note string `json:"note,omitempty"`
	// Run is the id of its run, whose options hold the overlays.
	Run string `json:"run"`
}

// SymptomKind is a way for a page to break.
type SymptomKind string

// The symptoms, the gravest first.
const (
	PageHung       SymptomKind = "page_hung"
	UncaughtError  SymptomKind = "uncaught_error"
	ServerError    SymptomKind = "server_error"
	BlankPage      SymptomKind = "blank_page"
	JunkText       SymptomKind = "junk_text"
	FailedCheck    SymptomKind = "failed_check"
	DifferentPage  SymptomKind = "different_page"
	NewMeasurement SymptomKind = "measurement"
)

// Symptom is something wrong with a page that the plain run does not show.
type Symptom struct {
	Kind   SymptomKind `json:"kind"`
	Detail string      `json:"detail"`
	// Source is where an error was thrown, as file:line.
	Source string `json:"source,omitempty"`
	// Step is the step after which it showed; 0 is the opening of the page.
	Step int `json:"step"`
}

// HardenFinding is the variants that broke the page by one cause.
type HardenFinding struct {
	// Number counts from 1.
	Number  int     `json:"number"`
	Symptom Symptom `json:"symptom"`
	// Variants holds their names. The first is the one that a saved card reproduces.
	Variants []string `json:"variants"`
	// Inferred is set when all of the variants are.
	Inferred bool `json:"inferred"`
	// Run is the id of the first variant's run.
	Run string `json:"run"`
}

// SaveFindingRequest asks for a card that reproduces a finding.
type SaveFindingRequest struct {
	// Name is the card's; without it the variant names the card.
	Name string `json:"name,omitempty"`
	// Tunnel is needed when the experiment needed one.
	Tunnel string `json:"tunnel,omitempty"`
}

// SavedFinding is a new card that holds a variant's answers.
type SavedFinding struct {
	Card CardSummary `json:"card"`
	// Run is the id of a run of Card.
	Run string `json:"run"`
	// Fails tells that the card has a check that fails until the bug is fixed.
	Fails bool     `json:"fails"`
	Notes []string `json:"notes,omitempty"`
}
