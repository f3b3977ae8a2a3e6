// Package stage drives one browser context through a capture or a replay.
package stage

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Config sets up an [Engine].
type Config struct {
	// Chromium is the headless shell's path; empty looks for it on PATH.
	Chromium string
	// Sandbox is auto (the default), require or off.
	Sandbox string
	// Spare is how many idle browsers are kept warm.
	Spare int
	// JobsPerBrowser is how many stages a browser serves before it is replaced.
	JobsPerBrowser int
	// MemoryLimitMB bounds one stage's browser; 0 is no bound.
	MemoryLimitMB int
	// Patience is how long a page may not respond; 0 is 30 seconds.
	Patience time.Duration
	// Restarted, when not nil, is told why a browser was replaced.
	Restarted func(reason string)
	Log       zerolog.Logger
}

// Dialer opens connections to real servers.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// CaptureOptions describe a stage that talks to a real backend in real time.
type CaptureOptions struct {
	URL string
	// MCP is set when URL is the host of an MCP app. A Recording then has its calls checked.
	MCP       *card.MCPApp
	Recording *mcpapp.Recording
	// Environment must be complete but for UserAgent.
	Environment card.Environment
	// Initial is restored before URL opens.
	Initial *card.State
	// Journey is what [Stage.Play] runs. Fill steps carry their real Value.
	Journey []card.Step
	// Files holds what upload steps send, in Blobs.
	Files map[string]card.Blob
	// Seed is drawn anew when empty.
	Seed string
	// Blobs takes bodies, frames and snapshots, none of them redacted.
	Blobs card.BlobStore
	// Dial reaches every server. Its error is shown to the user.
	Dial Dialer
	// Proxy chooses the proxy for a request; nil asks the environment.
	Proxy func(*http.Request) (*url.URL, error)
	// AllowPage, when not nil, is asked before a tab opens a URL.
	AllowPage func(url string) error
	// Run gives Trace, Measure and Coverage for the stage's evidence.
	Run evidence.Options
	// App, when not nil, supplies the code of AppOrigin, as in a replay.
	App       http.RoundTripper
	AppOrigin string
	// AppExchanges, a card's, tell the paths that hold data from those that hold code.
	AppExchanges []card.Exchange
}

// TraceShows reports whether the pictures of a trace could show in a replay's own
// frames: the compositor may keep a layer as it was rastered for an earlier picture.
func TraceShows(c *card.Card, run evidence.Options) bool {
	return run.Trace && c.MCP == nil && !drawsAll(run)
}

// drawsAll holds for a replay that reaches real servers, and so cannot be played twice.
func drawsAll(run evidence.Options) bool { return len(run.Routes) > 0 }

// ReplayOptions describe a sealed stage on a card.
type ReplayOptions struct {
	Card *card.Card
	// Bodies holds the card's blobs.
	Bodies card.Blobs
	// Blobs takes frames, snapshots and downloads.
	Blobs card.BlobStore
	Run   evidence.Options
	// App supplies the code under test when Run.App is set.
	App http.RoundTripper
	// Watchable keeps a picture of where the stage rests, for [Stage.Watch] and [Stage.Shown].
	Watchable bool
	// Dial reaches the servers of Run.Routes and nothing else.
	Dial Dialer
}
