package intercept

import (
	"net/http"
	"strings"
	"sync/atomic"
)

// Call is one request from the browser.
type Call struct {
	Writer  http.ResponseWriter
	Request *http.Request
	// URL is absolute; a WebSocket's begins with ws or wss.
	URL string
	// Order grows in the order in which the browser sent requests to one origin.
	Order uint64

	memory *Allowance
}

// IsSocket reports whether the call opens a WebSocket.
func (c Call) IsSocket() bool { return strings.HasPrefix(c.URL, "ws") }

// IsPreflight reports whether the browser is asking a server for CORS leave.
func (c Call) IsPreflight() bool {
	return c.Request.Method == http.MethodOptions && c.Request.Header.Get("Access-Control-Request-Method") != ""
}

// Drop breaks the request off. It does not return.
func (c Call) Drop() { panic(http.ErrAbortHandler) }

// maxStreams is the most requests that Chromium has open on one connection,
// whatever it is offered.
const maxStreams = 256

// Connection is one from the browser to the proxy, or the inside of a tunnel.
type Connection struct {
	tunnelled, secure bool
	// tunnels counts those that run through this connection.
	tunnels atomic.Int32
}

type connectionKey struct{}

func connectionOf(r *http.Request) *Connection {
	if c, known := r.Context().Value(connectionKey{}).(*Connection); known {
		return c
	}
	return new(Connection)
}

// Connection is the one that the call came on.
func (c Call) Connection() *Connection { return connectionOf(c.Request) }

// Capacity is how many calls can be open on the connection. More wait in the browser.
func (c *Connection) Capacity() int { return maxStreams - int(c.tunnels.Load()) }

// Carries is the start of all URLs that share the call's connection.
func (c Call) Carries() string {
	if c.Connection().tunnelled {
		return "https://" + c.Request.Host + "/"
	}
	return "http://"
}
