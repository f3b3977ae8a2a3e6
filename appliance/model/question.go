package model

import "github.com/reprobox/reprobox/cardstore/evidence"

// The codes of a question that has no answer.
const (
	CodeBadQuestion   = "bad_question"
	CodeNoMatch       = "no_match"
	CodeBadExpression = "expression_refused"
)

// The replays that a question about an origin takes at most: by default, and when it asks for more.
const (
	OriginReplays    = 10
	MaxOriginReplays = 200
)

// Question is asked of a sealed replay of a card. It has exactly one of Log, Element, Lines and Origin.
//
// FILE is a source's path or the end of one. An element is a CSS selector, after those of its iframes and " >> ", or
// step:N for the one that step N names.
type Question struct {
	Card string `json:"card"`
	// Log is FILE:LINE=EXPRESSION, or FILE:LINE:COLUMN=EXPRESSION in minified code.
	Log string `json:"log,omitempty"`
	// Element asks how an element is drawn, and why.
	Element string `json:"element,omitempty"`
	// Lines asks which lines of a FILE ran.
	Lines string `json:"lines,omitempty"`
	// Origin asks where an element's text, or what a check found, came from.
	Origin string `json:"origin,omitempty"`
	// Step narrows the question to one step, or to the page after it. 0 is the opening of the page.
	Step *int `json:"step,omitempty"`
	// Against makes Lines give only those that ran a different number of times in this other replay.
	Against *OtherReplay `json:"against,omitempty"`
	// Replays is how many Origin may take; 10 when 0.
	Replays int `json:"replays,omitempty"`
	// Options may name an app, overlays and remaps.
	Options evidence.Options `json:"options,omitzero"`
	Tunnel  string           `json:"tunnel,omitempty"`
}

// OtherReplay is the second of two that a question compares.
type OtherReplay struct {
	Card    string           `json:"card"`
	Options evidence.Options `json:"options,omitzero"`
	Tunnel  string           `json:"tunnel,omitempty"`
}

// Reply answers a Question, with the fields of its kind. A place is FILE:LINE, with :COLUMN in minified code.
type Reply struct {
	// Source is the place of a Log, or the file of Lines. Code is the text of that place.
	Source string `json:"source,omitempty"`
	Code   string `json:"code,omitempty"`
	// Hits answers Log.
	Hits []Hit `json:"hits,omitzero"`
	// Lines answers Lines.
	Lines []LineCount `json:"lines,omitzero"`

	// HTML and what follows answer Element.
	HTML string        `json:"html,omitempty"`
	Box  *evidence.Box `json:"box,omitempty"`
	// MadeAt is the app's line that makes it, if just one makes such an element.
	MadeAt string `json:"made_at,omitempty"`
	// CoveredBy names what a pointer meets in its place, and CoverStyles are what puts that there.
	CoveredBy   string           `json:"covered_by,omitempty"`
	CoverMadeAt string           `json:"cover_made_at,omitempty"`
	CoverStyles map[string]Style `json:"cover_styles,omitempty"`
	// ClippedBy names what cuts part of it off.
	ClippedBy  string           `json:"clipped_by,omitempty"`
	ClipStyles map[string]Style `json:"clip_styles,omitempty"`
	// HiddenBy names what keeps it from showing, if that is an element around it.
	HiddenBy   string           `json:"hidden_by,omitempty"`
	HideStyles map[string]Style `json:"hide_styles,omitempty"`
	Listeners  []Listener       `json:"listeners,omitempty"`
	Styles     map[string]Style `json:"styles,omitempty"`

	// Text and what follows answer Origin.
	Text *string `json:"text,omitempty"`
	// Answers are the fields that changed Text when they were changed.
	Answers []FeedingField `json:"answers,omitzero"`
	// Unsettled are the answers with fields for which no replay was left, the likeliest first.
	Unsettled []UnsettledAnswer `json:"unsettled,omitempty"`
	// WrittenAt is the app's line that put Text on the page, or that made its element for a framework to fill.
	WrittenAt   string `json:"written_at,omitempty"`
	WrittenCode string `json:"written_code,omitempty"`

	// Replays is how many the question took.
	Replays int `json:"replays"`
	// Frames are the hashes of those that the questioned replay drew. They are a plain run's.
	Frames []string `json:"frames,omitempty"`
	// Notes tell what limits the reply.
	Notes []string `json:"notes,omitempty"`
}

// Hit is one time that a line was about to run.
type Hit struct {
	Step   int     `json:"step"`
	TimeMS float64 `json:"time_ms"`
	// Value is a preview of the expression's, or of what it threw.
	Value string `json:"value"`
	Threw bool   `json:"threw,omitempty"`
	// Column tells apart the functions of a line that has several, such as a handler and the code that makes it.
	Column int `json:"column,omitempty"`
}

// LineCount is how often a line began to run.
type LineCount struct {
	Line  int `json:"line"`
	Count int `json:"count"`
	// Against is the count of the same line in the other replay. It is absent for a line that only this one has.
	Against *int `json:"against,omitempty"`
	// AgainstLine is its number there, where that differs. Line is 0 when only the other replay has it.
	AgainstLine int    `json:"against_line,omitempty"`
	Code        string `json:"code,omitempty"`
}

// Style is a computed value, and the declaration that won.
type Style struct {
	Value string `json:"value"`
	// Rule is its selector and text. It is absent when no rule of the page's sets the property.
	Rule   string `json:"rule,omitempty"`
	Source string `json:"source,omitempty"`
	// Inherited is set when the rule matches an element around this one.
	Inherited bool `json:"inherited,omitempty"`
}

// Listener is a function that hears an element's events.
type Listener struct {
	Type string `json:"type"`
	// On names the element around it that has the listener, if it is not the element itself.
	On     string `json:"on,omitempty"`
	Source string `json:"source"`
	Code   string `json:"code,omitempty"`
}

// FeedingField is a field of an answer that is proven to feed a text.
type FeedingField struct {
	Method   string `json:"method"`
	URL      string `json:"url"`
	Exchange int    `json:"exchange"`
	// Pointer is a JSON pointer. It is empty for a whole answer, and a list's for its length.
	Pointer string `json:"pointer"`
	Value   string `json:"value"`
	// ReadAt is the app's line that last read it before the text was written.
	ReadAt   string `json:"read_at,omitempty"`
	ReadCode string `json:"read_code,omitempty"`
}

// UnsettledAnswer has fields that are neither proven nor ruled out.
type UnsettledAnswer struct {
	URL      string `json:"url"`
	Exchange int    `json:"exchange"`
	Fields   int    `json:"fields"`
	// Suspect is set when they were among others that together changed the text.
	Suspect bool `json:"suspect,omitempty"`
}
