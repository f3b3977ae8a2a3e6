package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Backend is what it takes to talk to real servers.
type Backend struct {
	// AllowHosts are hosts that pages may open besides the appliance's own list.
	AllowHosts []string `json:"allow_hosts,omitempty"`
	// PageOrigins, when there are any, narrow those hosts: no page opens at another origin.
	PageOrigins []string `json:"page_origins,omitempty"`
	// Env holds the variables that fill steps name. The appliance never reads its own.
	Env map[string]string `json:"env,omitempty"`
	// Fills name the real text of a card's steps that hold a stand-in.
	Fills []Fill `json:"fills,omitempty"`
	// Profile names a browser state that is restored before, and saved after.
	Profile string `json:"profile,omitempty"`
	// MCP names the server of an MCP app.
	MCP *MCPServer `json:"mcp,omitempty"`
	// Serve has the caller start the app's own server, if the pages are on its loopback, and records that server's calls.
	Serve bool `json:"serve,omitempty"`
	// ClientCertificates are shown to the sites that ask for one. No card or run holds them.
	ClientCertificates []ClientCertificate `json:"client_certificates,omitempty"`
	// Redact adds to the appliance's rules.
	Redact RedactRules `json:"redact,omitzero"`
}

// ClientCertificate proves to one site who is calling.
type ClientCertificate struct {
	Origin string `json:"origin"`
	// PEM holds the certificate, its chain and its unencrypted key.
	PEM string `json:"pem"`
}

// Fill names where one fill step takes its text from.
type Fill struct {
	// Step counts from 1.
	Step       int    `json:"step"`
	Credential string `json:"credential,omitempty"`
	Env        string `json:"env,omitempty"`
}

// CaptureRequest asks for a capture of Scenario, or for an Update.
type CaptureRequest struct {
	Scenario *card.Scenario `json:"scenario,omitempty"`
	// Files holds what upload steps send, by the step's value.
	Files map[string][]byte `json:"files,omitempty"`
	// Update is a card to revise with the exchanges that it lacks. Its own
	// journey is run unless there is a Scenario.
	Update string `json:"update,omitempty"`
	// App supplies the code during an Update, as it does in a run.
	App string `json:"app,omitempty"`
	// CodePaths and DataPaths divide requests between App and the backend, as they do in a run.
	CodePaths []string `json:"code_paths,omitempty"`
	DataPaths []string `json:"data_paths,omitempty"`
	// Match holds the project's rules. An Update adds no exchange that they make needless.
	Match evidence.MatchRules `json:"match,omitzero"`
	// Tunnel is the id of the tunnel to the caller's loopback.
	Tunnel string `json:"tunnel,omitempty"`
	Backend
}

// Draft is a redacted card that waits to be saved or discarded.
type Draft struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	URL       string    `json:"url"`
	Steps     int       `json:"steps"`
	Exchanges int       `json:"exchanges"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	Review    Review    `json:"review"`
	// Proof tells how the card replayed. A draft that an older release made has none.
	Proof *card.Proof `json:"proof,omitempty"`
	// Warnings name what was wrong with an imported file, and what a replay cannot reproduce.
	Warnings []string `json:"warnings,omitempty"`
	// Change says what an update adds to its parent.
	Change string `json:"change,omitempty"`
	// Diff lists the steps and exchanges that an update removes and adds.
	Diff []string `json:"diff,omitempty"`
	// RecordedBy names the token of the Chrome extension that sent the recording.
	RecordedBy string `json:"recorded_by,omitempty"`
	// Run tells how a capture went.
	Run *evidence.Run `json:"run,omitempty"`
}

// DraftList holds the drafts, newest first.
type DraftList struct {
	Drafts []Draft `json:"drafts"`
}

// SaveRequest describes the card that a draft becomes.
type SaveRequest struct {
	Name string    `json:"name,omitempty"`
	Bug  *card.Bug `json:"bug,omitempty"`
}

// ImportOptions go with an imported HAR file.
type ImportOptions struct {
	Name string `json:"name,omitempty"`
	// URL is the start page, in place of the first document that has a body.
	URL    string      `json:"url,omitempty"`
	Redact RedactRules `json:"redact,omitzero"`
	// Files holds what the journey's upload steps send, by the step's value.
	Files map[string][]byte `json:"files,omitempty"`
}
