// Package evidence is the record of a run, as it is stored and as the REST API
// returns it. It is not for use outside reprobox: outside programs use the names
// that api/client gives these types.
//
// Times ending in MS are page time since the card's start. Steps are numbered
// from 1; step 0 is the opening of the card's URL. Pictures, snapshots and
// downloads are blobs, named by their SHA-256.
package evidence

import (
	"slices"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Status is where a run stands.
type Status string

// The states of a run.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Passed  Status = "passed"
	Failed  Status = "failed"
	Stopped Status = "stopped"
	Errored Status = "error"
)

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s != Queued && s != Running }

// Run is one replay of a card.
type Run struct {
	ID      string `json:"id"`
	Card    string `json:"card"`
	Lineage string `json:"lineage,omitempty"`
	Name    string `json:"name,omitempty"`
	Status  Status `json:"status"`
	// Private is set until a run ends that waits in a command's own queue, and not in a server's.
	Private bool `json:"private,omitempty"`
	// Reason says in one line why the run did not pass.
	Reason string `json:"reason,omitempty"`
	// ErrorCode is the stable code of a run with status error.
	ErrorCode string    `json:"error_code,omitempty"`
	Options   Options   `json:"options,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	WallMS    int64     `json:"wall_ms,omitempty"`
	PageMS    float64   `json:"page_ms,omitempty"`
	Renderer  Renderer  `json:"renderer,omitzero"`

	Steps    []Step              `json:"steps"`
	Checks   []Check             `json:"checks"`
	Frames   []Frame             `json:"frames"`
	Misses   []Miss              `json:"misses"`
	Console  []card.ConsoleEntry `json:"console"`
	Requests []Request           `json:"requests"`

	// Calls and Blocked are those of an MCP app.
	Calls   []Call    `json:"calls,omitempty"`
	Blocked []Blocked `json:"blocked,omitempty"`
	// Server is set when the app's own server was started for the run.
	Server *Server `json:"server,omitempty"`
	Pages  Pages   `json:"pages,omitzero"`
	// Code lists the documents, scripts and styles that were delivered.
	Code      []Code     `json:"code,omitempty"`
	Overlays  []Delivery `json:"overlays,omitempty"`
	Dialogs   []Dialog   `json:"dialogs,omitempty"`
	Downloads []Download `json:"downloads,omitempty"`
	// Rules names those of Options.Match that made a difference.
	Rules []string `json:"rules,omitempty"`
	// ChangedHeaders and KeptCode are those of a run on an app.
	ChangedHeaders []HeaderChange `json:"changed_headers,omitempty"`
	KeptCode       []KeptCode     `json:"kept_code,omitempty"`
	// Harm is what an app did that the captured code did not. It fails the run.
	Harm []Harm `json:"harm,omitempty"`
	// Leads are the answers that hold what failed checks found.
	Leads []Lead `json:"leads,omitempty"`
	// Outline is the accessibility outline of the final page, a line an element.
	Outline      string        `json:"outline,omitempty"`
	Measurements []Measurement `json:"measurements,omitempty"`
	// Baseline is absent when no baseline was checked.
	Baseline *BaselineCheck `json:"baseline,omitempty"`
	// Executed lists the source files that ran, with Options.Coverage.
	Executed []string `json:"executed,omitempty"`
	// Unmapped lists the bundles that ran and have no source map, with Options.Coverage.
	Unmapped []string `json:"unmapped,omitempty"`
	// Sources lists the files behind Code, with Options.Sources or Options.Coverage.
	Sources []Source `json:"sources,omitempty"`
	// Blame is regression or finding, where a client has compared a failure with the base.
	Blame       string `json:"blame,omitempty"`
	BlameReason string `json:"blame_reason,omitempty"`
	// Experiment is the id of the harden or shrink that made this run, which then stands in no list.
	Experiment string `json:"experiment,omitempty"`
	// Warnings name whatever may have kept this run from being exact.
	Warnings []string `json:"warnings,omitempty"`
	// Decisions is what the scheduler decided, a line each, with Options.Decisions. Exact replays have the same.
	Decisions []string `json:"decisions,omitempty"`
}

// Outcome tells how Steps[i] went, in the form in which a card keeps it.
func (r Run) Outcome(i int) card.Outcome {
	step := r.Steps[i]
	outcome := card.Outcome{Status: step.Status, Error: step.Error, StartMS: step.StartMS, EndMS: step.EndMS, URL: step.URL}
	if step.Status == card.StepFailed {
		if at := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Step == i+1 && c.Status != Pass }); at >= 0 {
			outcome.Found = new(r.Checks[at].Actual)
		}
	}
	return outcome
}

// Renderer is what pixels depend on besides the card.
type Renderer struct {
	// Fingerprint is a hash of the other fields.
	Fingerprint string `json:"fingerprint"`
	Chromium    string `json:"chromium"`
	Fonts       string `json:"fonts"`
	Arch        string `json:"arch"`
}

// Step is how one step of the journey went.
type Step struct {
	Action card.Action     `json:"action"`
	Name   string          `json:"name,omitempty"`
	Status card.StepStatus `json:"status"`
	// Error is set only when the step stopped the run.
	Error string `json:"error,omitempty"`
	// ErrorCode names the way in which an MCP server failed the step.
	ErrorCode string  `json:"error_code,omitempty"`
	StartMS   float64 `json:"start_ms,omitempty"`
	EndMS     float64 `json:"end_ms,omitempty"`
	// URL is the page's address after the step.
	URL string `json:"url,omitempty"`
	// Picture and Snapshot are a PNG and the DOM after the step, with Options.Trace or in an MCP app.
	Picture  string `json:"picture,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
}

// CheckStatus is pass or fail.
type CheckStatus string

// The results of a check.
const (
	Pass CheckStatus = "pass"
	Fail CheckStatus = "fail"
)

// Check is the result of an expect step, or of comparing a step's calls to an MCP server with the card's.
type Check struct {
	Name     string      `json:"name"`
	Status   CheckStatus `json:"status"`
	Expected string      `json:"expected"`
	Actual   string      `json:"actual"`
	Step     int         `json:"step"`
}

// Frame is a PNG of the page.
type Frame struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Path is where a client saved the file.
	Path   string `json:"path,omitempty"`
	Step   int    `json:"step"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Renderer is the fingerprint of what drew it.
	Renderer string `json:"renderer"`
}

// Miss is a request that nothing could answer.
type Miss struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Reason string `json:"reason"`
	// Nearest is the URL of the most similar recorded exchange, and
	// NearestExchange its index in the card.
	Nearest         string    `json:"nearest,omitempty"`
	NearestExchange *int      `json:"nearest_exchange,omitempty"`
	Kind            card.Kind `json:"kind"`
	// Mend is set when a project rule would have made it match.
	Mend *Mend `json:"mend,omitempty"`
	// Data is set when the page wanted data, not the app's code.
	Data bool `json:"data"`
	// Write is set when it would have changed something on a server, and Report when it only told of the visit, as analytics do.
	Write  bool `json:"write,omitempty"`
	Report bool `json:"report,omitempty"`
	Step   int  `json:"step"`
}

// Answerer is where an answer came from.
type Answerer string

// The places that answer a request.
const (
	FromCard    Answerer = "card"
	FromApp     Answerer = "app"
	FromRoute   Answerer = "route"
	FromLive    Answerer = "live"
	FromBlocked Answerer = "blocked"
	FromMiss    Answerer = "miss"
	// FromRule is the empty answer for a host that the project ignores.
	FromRule Answerer = "rule"
)

// Request is one request of the run, in the order the page sent them.
type Request struct {
	Method string    `json:"method"`
	URL    string    `json:"url"`
	Kind   card.Kind `json:"kind"`
	Step   int       `json:"step"`
	From   Answerer  `json:"from"`
	// Exchange is the index in the card of the exchange that answered.
	Exchange *int    `json:"exchange,omitempty"`
	Status   int     `json:"status,omitempty"`
	Failed   bool    `json:"failed,omitempty"`
	StartMS  float64 `json:"start_ms"`
	// RecordedURL is that exchange's, where it differs in a run that used rules.
	RecordedURL string `json:"recorded_url,omitempty"`
	// Repeated marks a write that was sent more often than in the capture, and may have had its effect twice.
	Repeated bool `json:"repeated,omitempty"`
	// EndMS is when the page had all of the answer; nil if it never did.
	EndMS *float64 `json:"end_ms,omitempty"`
	// LastMessageMS is when a WebSocket or an event stream last gave a replayed page a message.
	LastMessageMS float64 `json:"last_message_ms,omitempty"`
	// CausedBy is the method and URL of the page's request for which the app's server made this call.
	CausedBy string `json:"caused_by,omitempty"`
	// SHA256 is the hash of a document, script, style sheet, image or font that a replay delivered whole.
	SHA256 string `json:"sha256,omitempty"`
}

// Code is one delivered document, script or style sheet.
type Code struct {
	URL    string    `json:"url"`
	Kind   card.Kind `json:"kind"`
	From   Answerer  `json:"from"`
	SHA256 string    `json:"sha256"`
}

// Delivery tells how often an overlay's answer reached the page.
type Delivery struct {
	Name      string `json:"name,omitempty"`
	Pattern   string `json:"pattern,omitempty"`
	Delivered bool   `json:"delivered"`
	Count     int    `json:"count"`
	// Answers are the first that differ from each other.
	Answers []Overlaid `json:"answers,omitempty"`
}

// Dialog is an alert, confirm or prompt that the page opened.
type Dialog struct {
	Type     string `json:"type"`
	Message  string `json:"message"`
	Accepted bool   `json:"accepted"`
	Step     int    `json:"step"`
}

// Download is a file that the page saved.
type Download struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256,omitempty"`
	Size   int64  `json:"size"`
	Step   int    `json:"step"`
}

// Measurement is a fact about the page, with no verdict.
type Measurement struct {
	Name       string `json:"name"`
	Definition string `json:"definition"`
	Threshold  string `json:"threshold,omitempty"`
	// Count may exceed len(Elements), which is bounded.
	Count    int        `json:"count"`
	Elements []Measured `json:"elements,omitempty"`
}

// Measured is one thing that a measurement counted.
type Measured struct {
	Selector string `json:"selector,omitempty"`
	Detail   string `json:"detail"`
	Box      *Box   `json:"box,omitempty"`
}

// Box is a rectangle in CSS pixels from the viewport's top left corner.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}
