package client

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/reprobox/reprobox/api/client/internal/appserver"
	"github.com/reprobox/reprobox/api/client/internal/stdio"
	"github.com/reprobox/reprobox/api/internal/tunnel"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Tunnel lends parts of this machine to the appliance, so that localhost means
// this machine wherever the appliance runs. A nil Tunnel lends nothing.
type Tunnel struct {
	lender *tunnel.Lender
	folder *folder
	server *stdio.Server
	app    *appserver.Server
}

// ID is what a request gives as its Tunnel.
func (t *Tunnel) ID() string {
	if t == nil {
		return ""
	}
	return t.lender.ID()
}

// Close ends the tunnel, and with an error whatever still uses it.
func (t *Tunnel) Close() {
	if t == nil {
		return
	}
	if t.lender != nil {
		_ = t.lender.Close()
	}
	if t.server != nil {
		t.server.Close()
	}
	if t.app != nil {
		t.app.Close()
	}
	if t.folder != nil {
		_ = t.folder.root.Close()
	}
}

// Lend opens a tunnel for what options name: the app's folder or server, and
// the routes' servers. With Live, as for a capture, it lends every port of the
// loopback. It returns nil when there is nothing to lend.
func (c *Client) Lend(ctx context.Context, options Options) (*Tunnel, error) {
	return c.lend(ctx, options, nil)
}

// lend also lends the command of a stdio server.
func (c *Client) lend(ctx context.Context, options Options, server *MCPServer) (*Tunnel, error) {
	if options.Serve && !c.HasAppServer() {
		return nil, inputErrorf("this run starts the app's server, and no command for it was given; add --serve COMMAND")
	}
	if c.lendsNothing {
		return nil, nil
	}
	t, offer := &Tunnel{}, tunnel.Offer{AllLoopback: options.Live, Handlers: map[string]http.Handler{}}
	for _, route := range options.Routes {
		if route.To != Block {
			offer.Hosts = append(offer.Hosts, route.To)
		}
	}
	if strings.Contains(options.App, "://") {
		offer.Hosts = append(offer.Hosts, options.App)
	}
	for _, server := range offer.Hosts {
		if err := card.CheckURL(server); err != nil {
			return nil, &InputError{err}
		}
	}
	var err error
	if options.App != "" && !strings.Contains(options.App, "://") {
		if t.folder, err = openFolder(options.App); err != nil {
			return nil, err
		}
		offer.Handlers[model.FolderName] = t.folder
	}
	if server != nil && len(server.Command) > 0 {
		if t.server, err = stdio.New(server.Command, server.Dir); err != nil {
			t.Close()
			return nil, inputErrorf("the MCP server cannot be started: %w; check its command", err)
		}
		offer.Handlers[model.StdioName] = t.server
	}
	if !offer.AllLoopback && len(offer.Hosts)+len(offer.Handlers) == 0 {
		return nil, nil
	}
	if c.HasAppServer() {
		t.app = appserver.New(c.appServer)
		offer.Handlers[serverlink.Name] = t.app
	}
	if t.lender, err = tunnel.Lend(ctx, c.base+"/v1/tunnel", offer, c.socketOptions()); err == nil {
		return t, nil
	}
	t.Close()
	return nil, c.socketError(ctx, err)
}

// lendFor fills in a request's tunnel unless the caller has.
func (c *Client) lendFor(ctx context.Context, id *string, options Options) (release func(), err error) {
	return c.lendWith(ctx, id, options, &Backend{})
}

// lendWith is lendFor for a request that may meet a real backend, which learns that a command is lent and never which.
func (c *Client) lendWith(ctx context.Context, id *string, options Options, backend *Backend) (release func(), err error) {
	var t *Tunnel
	if *id == "" {
		t, err = c.lend(ctx, options, backend.MCP)
		*id = t.ID()
	}
	if t != nil && t.server != nil {
		lent := *backend.MCP
		lent.Stdio, backend.MCP = true, &lent
	}
	return t.Close, err
}

func (c *Client) socketOptions() tunnel.DialOptions {
	header := http.Header{}
	c.authorize(header)
	return tunnel.DialOptions{HTTPClient: c.http, Header: header}
}

func (c *Client) socketError(ctx context.Context, err error) error {
	if refused, ok := errors.AsType[*tunnel.HandshakeError](err); ok {
		return c.problem(refused.Status, bytes.NewReader(refused.Body))
	}
	return c.unreachable(ctx, err)
}
