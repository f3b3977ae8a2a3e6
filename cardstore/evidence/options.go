package evidence

import (
	"encoding/json"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Options is how a run differs from a plain replay.
//
// A pattern is an optional method and a URL or a path, in which * stands for
// any text: "POST /api/orders/*", "https://cdn.example.com/*".
type Options struct {
	// State restores the card's final state in place of the journey.
	State bool `json:"state,omitempty"`
	// Strict fails the run on any miss.
	Strict   bool `json:"strict,omitempty"`
	Trace    bool `json:"trace,omitempty"`
	Measure  bool `json:"measure,omitempty"`
	Coverage bool `json:"coverage,omitempty"`
	// Sources lists the source files behind the code that was delivered. Coverage does so too.
	Sources bool `json:"sources,omitempty"`
	// Decisions keeps the log of a replay's scheduler.
	Decisions bool `json:"decisions,omitempty"`
	// NoTimeline plays the captured code without the card's timeline, as changed code always is.
	NoTimeline bool `json:"no_timeline,omitempty"`
	// Live runs the journey against the real backend, in real time.
	Live bool `json:"live,omitempty"`

	// App names the code under test: a URL, or a folder on the caller's side.
	App string `json:"app,omitempty"`
	// Serve has the caller start the app's own server at App, with the card to answer its calls.
	Serve bool `json:"serve,omitempty"`
	// CodePaths and DataPaths are patterns that move requests to the app or to the card.
	CodePaths []string `json:"code_paths,omitempty"`
	DataPaths []string `json:"data_paths,omitempty"`

	// Match holds the project's rules.
	Match MatchRules `json:"match,omitzero"`

	Routes   []Route      `json:"routes,omitempty"`
	Overlays []Overlay    `json:"overlays,omitempty"`
	Remaps   []card.Remap `json:"remaps,omitempty"`
}

// OnCapturedCode returns the options without the app and what goes with it.
func (o Options) OnCapturedCode() Options {
	o.App, o.Serve, o.CodePaths, o.DataPaths = "", false, nil, nil
	return o
}

// Block is the Route.To that aborts requests.
const Block = "block"

// Route sends the requests that fit a pattern to a server, or blocks them.
type Route struct {
	Pattern string `json:"pattern"`
	To      string `json:"to"`
}

// Overlay changes a recorded answer for one run. It applies to the requests
// that fit Pattern, or to those that Exchange answers.
type Overlay struct {
	Name     string `json:"name,omitempty"`
	Pattern  string `json:"pattern,omitempty"`
	Exchange *int   `json:"exchange,omitempty"`

	// Patch is a JSON patch (RFC 6902) and Merge a merge patch (RFC 7396).
	Patch json.RawMessage `json:"patch,omitempty"`
	Merge json.RawMessage `json:"merge,omitempty"`
	Body  *string         `json:"body,omitempty"`

	Status int `json:"status,omitempty"`
	// Headers are set on the answer; an empty value removes the header.
	Headers map[string]string `json:"headers,omitempty"`
	// DelayMS holds the answer longer and takes it out of the recorded order.
	DelayMS int  `json:"delay_ms,omitempty"`
	Drop    bool `json:"drop,omitempty"`
}
