// Package card is the card format: one captured reproduction of a web bug.
// docs/card-format.md specifies the file.
//
// All times ending in MS are milliseconds since the card's StartTime. Steps are
// numbered from 1; step 0 is the opening of the card's URL.
//
// Later releases keep every name here, and add no method to an interface. They
// may add fields and values of an enumeration, and raise [Format] and the limits.
// So write a struct with its field names, do not compare two with ==, and give a
// switch a default.
package card

import "time"

// Format is the version of new cards. This package reads and writes every
// version from [FirstFormat] up to it.
const Format = 2

// FirstFormat is the version of the first release's cards.
const FirstFormat = 1

// Card is everything needed to replay one reproduction. Large content is
// referred to by [Blob] and read through [Blobs].
type Card struct {
	// Format also chooses the rules of the replay, so a revision keeps its parent's.
	Format int `json:"format"`
	// Lineage is shared by all revisions of a card.
	Lineage string `json:"lineage"`
	// Parent is the id of the card that this one revises.
	Parent string `json:"parent,omitempty"`
	// Change says what this revision changed.
	Change string `json:"change,omitempty"`
	Name   string `json:"name"`
	Bug    Bug    `json:"bug,omitzero"`
	Source Source `json:"source"`
	Allow  Allow  `json:"allow,omitzero"`

	// URL is opened before the first step.
	URL string `json:"url"`
	// MCP is set when that page is the host of an MCP app.
	MCP *MCPApp `json:"mcp,omitempty"`
	// Server is set when the app's own server was inside the seal, so that its calls are among the exchanges.
	Server *Server `json:"server,omitempty"`
	// Origin is where the journey's pages ran, after redirects.
	Origin      string      `json:"origin"`
	Environment Environment `json:"environment"`
	StartTime   time.Time   `json:"start_time"`
	// Seed feeds the random draws that Realms does not hold, which in format 1 is all of them.
	Seed   string  `json:"seed"`
	Realms []Realm `json:"realms,omitempty"`
	// Timeline has the captured code get its timers, answers and steps no sooner than the capture did.
	// It is set for a card that replays exactly only so.
	Timeline bool `json:"timeline,omitempty"`

	Journey []Step `json:"journey"`
	// Outcomes tells how the steps of Journey went in the capture, in the same
	// order. It is shorter when later steps never ran.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Files holds what upload steps send, by the step's value.
	Files map[string]Blob `json:"files,omitempty"`

	Exchanges []Exchange `json:"exchanges"`
	Remaps    []Remap    `json:"remaps,omitempty"`

	// Initial is the browser's state before URL was opened; nil is a clean browser.
	Initial *State `json:"initial_state,omitempty"`
	// Final is the browser's state after the last step.
	Final   *State         `json:"final_state,omitempty"`
	Console []ConsoleEntry `json:"console,omitempty"`
	// Picture is a PNG of the page at the end of the capture.
	Picture *Blob `json:"picture,omitempty"`

	Redactions  []Redaction  `json:"redactions,omitempty"`
	Limitations []Limitation `json:"limitations,omitempty"`
	// Proof is nil in format 1, and in a revision that replays otherwise than its parent.
	Proof *Proof `json:"proof,omitempty"`
}

// Bug describes, in a person's or an agent's words, what the card reproduces.
type Bug struct {
	Description string `json:"description,omitempty"`
	Observed    string `json:"observed,omitempty"`
	Expected    string `json:"expected,omitempty"`
}

// Allow names what changed code may do although the capture did not.
type Allow struct {
	// Errors are texts, each of which lets pass the uncaught errors that hold it.
	Errors []string `json:"errors,omitempty"`
	// Writes are patterns of requests that may go unanswered.
	Writes []string `json:"writes,omitempty"`
}

// Source tells how a card was made.
type Source string

// The ways to make a card.
const (
	// SourceCapture is a scenario or an agent acting on a stage.
	SourceCapture Source = "capture"
	// SourceRecord is a person using the app.
	SourceRecord Source = "record"
	// SourceImport is a HAR file; nothing is known of the values its page minted.
	SourceImport Source = "import"
)

// Environment is what the browser pretends to be.
type Environment struct {
	Viewport    Viewport `json:"viewport"`
	TimeZone    string   `json:"time_zone"`
	Locale      string   `json:"locale"`
	ColorScheme string   `json:"color_scheme"`
	UserAgent   string   `json:"user_agent,omitempty"`
	Device      Device   `json:"device,omitzero"`
}

// Device is the screen that the page is shown on. The zero value is a desktop's.
type Device struct {
	// Scale is the device pixel ratio; 0 is 1. Frames are in CSS pixels whatever it is.
	Scale float64 `json:"scale,omitempty"`
	// Touch makes a click a tap, and a drag a swipe.
	Touch bool `json:"touch,omitempty"`
	// Mobile lays the page out by its viewport tag, as a phone does.
	Mobile bool `json:"mobile,omitempty"`
}

// Viewport is the page's size in CSS pixels.
type Viewport struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Outcome is how one step went in the capture.
type Outcome struct {
	Status  StepStatus `json:"status"`
	Error   string     `json:"error,omitempty"`
	StartMS float64    `json:"start_ms"`
	EndMS   float64    `json:"end_ms"`
	// URL is the page's address after the step.
	URL string `json:"url,omitempty"`
	// Found is what the check of a failed step read. It is nil when that is not known.
	Found *string `json:"found,omitempty"`
}

// StepStatus is how a step ended.
type StepStatus string

// The ends of a step.
const (
	StepOK StepStatus = "ok"
	// StepFailed is an expect whose condition did not hold. The journey goes on.
	StepFailed StepStatus = "failed"
	// StepStopped is a step that could not run. The journey ends there.
	StepStopped StepStatus = "stopped"
	StepSkipped StepStatus = "skipped"
)

// ConsoleEntry is a console message or an uncaught error.
type ConsoleEntry struct {
	// Level is debug, log, info, warning or error.
	Level string `json:"level"`
	Text  string `json:"text"`
	// Source is the top of Stack, as file:line.
	Source   string       `json:"source,omitempty"`
	Uncaught bool         `json:"uncaught,omitempty"`
	Step     int          `json:"step"`
	AtMS     float64      `json:"at_ms"`
	Stack    []StackFrame `json:"stack,omitempty"`
	// Excerpt holds the numbered source lines around Source.
	Excerpt string `json:"excerpt,omitempty"`
	// Locals are the variables at Source when an uncaught error was thrown, and Callers the app's next frames.
	// Only a sealed run has them, never a card.
	Locals  map[string]string `json:"locals,omitempty"`
	Callers []Call            `json:"callers,omitempty"`
}

// StackFrame is one call. Lines and columns count from 1.
type StackFrame struct {
	Function string `json:"function,omitempty"`
	// URL is the script's address, or its source file once mapped.
	URL    string `json:"url"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Redaction records one secret that was replaced, without revealing it.
type Redaction struct {
	// Kind is the rule that found it, such as password, cookie or jwt.
	Kind string `json:"kind"`
	// Name is the header, field or cookie that it was found in.
	Name string `json:"name"`
	// StandIn is the random value that the card holds in its place.
	StandIn string `json:"stand_in"`
	Count   int    `json:"count"`
}

// Limitation is something in the captured page that a replay cannot reproduce.
type Limitation struct {
	// Code is stable, such as missing_body, webrtc or closed_shadow_root.
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Blocks is set when the card cannot replay at all.
	Blocks bool `json:"blocks,omitempty"`
}
