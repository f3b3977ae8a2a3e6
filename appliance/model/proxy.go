package model

import (
	"encoding/json"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// ProxyRequest asks for a sealed proxy that answers from Card in real time.
type ProxyRequest struct {
	Card string `json:"card"`
	// Options may hold state, an app, routes, overlays and remaps.
	Options evidence.Options `json:"options,omitzero"`
	// Tunnel is the id of the tunnel to the caller's loopback and app folder.
	Tunnel string `json:"tunnel,omitempty"`
}

// Proxy is a sealed proxy, and what a browser needs in order to use it. It lasts
// as long as its socket, which must be opened within a minute.
type Proxy struct {
	ID   string `json:"id"`
	Card string `json:"card"`
	// URL is the page to open.
	URL string `json:"url"`
	// TrustedKey is the base64 SHA-256 of the public key with which the proxy speaks for every host.
	TrustedKey  string           `json:"trusted_key"`
	Environment card.Environment `json:"environment"`
	// Time is what the page's clock read in the capture.
	Time time.Time `json:"time"`
	// StorageState holds the cookies and storage to start with, as Playwright reads them.
	StorageState json.RawMessage `json:"storage_state"`
	// Warnings name what StorageState cannot hold.
	Warnings []string `json:"warnings,omitempty"`
}

// ProxyTraffic is what a proxy has been asked so far.
type ProxyTraffic struct {
	Requests int `json:"requests"`
	// Missed counts every miss; Misses holds each different one once.
	Missed   int                 `json:"missed"`
	Misses   []evidence.Miss     `json:"misses"`
	Overlays []evidence.Delivery `json:"overlays,omitempty"`
	// UnusedRoutes are the patterns that no request fitted.
	UnusedRoutes []string `json:"unused_routes,omitempty"`
	// Error is the first failure of the app, a route or an overlay.
	Error string `json:"error,omitempty"`
}
