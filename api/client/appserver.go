package client

import (
	"cmp"
	"time"

	"github.com/reprobox/reprobox/api/client/internal/appserver"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// What a run tells of the app's own server, and of the pages that it renders.
type (
	ServerEvidence = evidence.Server
	Pages          = evidence.Pages
)

// AppServer is how to start the app's own server on this machine.
type AppServer struct {
	// Command is run by the shell, in Dir, with this process's environment. The appliance never learns it.
	Command, Dir string
	// Timeout is how long the server may take to listen; 0 is a minute.
	Timeout time.Duration
}

// WithAppServer lets the appliance have the app's server started, for the requests
// that set Serve. Each run gets a new process, which ends with it.
func WithAppServer(s AppServer) Option {
	return func(c *Client) {
		c.appServer = appserver.Command{Line: s.Command, Dir: s.Dir, Patience: cmp.Or(s.Timeout, time.Minute)}
	}
}

// HasAppServer reports whether the client was given a server to start.
func (c *Client) HasAppServer() bool { return c.appServer.Line != "" && !c.lendsNothing }

// IsLocal reports whether an app is at a URL of this machine, where its server can be started.
func IsLocal(app string) bool { return appserver.IsLocal(app) }
