// Package reach is every way out of the appliance: the hosts that are allowed, and the
// tunnels that callers lend.
package reach

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"golang.org/x/net/http/httpproxy"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/fleet"
	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Config is the part of the appliance's settings that a [Network] goes by.
type Config struct {
	// AllowHosts may be opened by any capture.
	AllowHosts []string
	// Own are the addresses of the appliance's parts, which no page may reach.
	Own []string
}

// Network hands each run and stage its [Reach].
type Network struct {
	config Config
	life   *life.Life
	fleet  *fleet.Fleet
	log    zerolog.Logger

	// tunnels end on this node, and farTunnels are those of other nodes that have been used here.
	tunnels, farTunnels ids.Table[Tunnel]
}

func New(config Config, life *life.Life, fleet *fleet.Fleet, log zerolog.Logger) *Network {
	return &Network{config: config, life: life, fleet: fleet, log: log}
}

// Tunnel reaches a caller's loopback and app folder.
type Tunnel interface {
	ID() string
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	// Done is closed when the tunnel is gone.
	Done() <-chan struct{}
	Close() error
}

var errTunnelGone = fault.New(fault.Conflict, model.CodeTunnelGone, "the tunnel to the caller's machine is gone; run the command again, and let it run to its end")

// Attach lets requests name a tunnel for as long as it lasts.
func (n *Network) Attach(t Tunnel) {
	n.tunnels.Add(t.ID(), t)
	withdraw := n.offerToFleet(t)
	go func() {
		select {
		case <-t.Done():
		case <-n.life.Context().Done():
			_ = t.Close()
		}
		withdraw()
		n.tunnels.Remove(t.ID())
	}()
}

// For allows the app and the routes that options name, and hosts, besides the appliance's own list.
func (n *Network) For(tunnelID string, options evidence.Options, hosts []string) (*Reach, error) {
	r := &Reach{life: n.life, release: func() {}}
	config := guard.Config{Allowed: n.config.AllowHosts, Asked: hosts, Own: n.ownAddresses(), Named: routeServers(options)}
	err := checkServe(options, tunnelID)
	if err != nil {
		return nil, err
	}
	if tunnelID != "" {
		if r.tunnel, err = n.findTunnel(tunnelID); err != nil {
			return nil, err
		}
		config.Loopback = r.tunnel.DialContext
	}
	if options.App != "" {
		if r.appURL, err = appURL(options.App, r.tunnel != nil); err != nil {
			return nil, err
		}
		config.Named = append(config.Named, r.appURL.String())
	}
	config.Proxy = httpproxy.FromEnvironment()
	if r.policy, err = guard.New(config); err != nil {
		return nil, fault.Invalidf(model.CodeBadOptions, "%v", err)
	}
	if r.appURL != nil {
		transport := &http.Transport{
			DialContext: r.Dial, Proxy: r.policy.Proxy, DisableCompression: true, MaxIdleConnsPerHost: 8,
			// A dev server's certificate is self-signed, and nobody stands between the caller and its own loopback.
			TLSClientConfig: &tls.Config{InsecureSkipVerify: weburl.IsLoopback(r.appURL.Hostname())},
		}
		r.App, r.release = appTransport{r.appURL, transport}, transport.CloseIdleConnections
	}
	return r, nil
}

func (n *Network) ownAddresses() []string {
	own := slices.Clone(n.config.Own)
	for _, node := range n.fleet.Others() {
		own = append(own, node.Addresses...)
	}
	return slices.DeleteFunc(lists.Map(own, strings.TrimSpace), func(address string) bool { return address == "" })
}

func routeServers(options evidence.Options) []string {
	var servers []string
	for _, route := range options.Routes {
		if route.To != evidence.Block {
			servers = append(servers, route.To)
		}
	}
	return servers
}

// appURL never takes a folder for one of the appliance's own: it is the caller's.
func appURL(app string, hasTunnel bool) (*url.URL, error) {
	switch {
	case IsURL(app):
		if err := card.CheckURL(app); err != nil {
			return nil, fault.Invalidf(model.CodeBadOptions, "app: %v", err)
		}
		return url.Parse(app)
	case !hasTunnel:
		return nil, fault.Invalidf(model.CodeBadOptions, "the app %q is not a URL, and a folder must come through a tunnel; use the command line or the Go client, which open one", app)
	}
	return &url.URL{Scheme: "http", Host: model.FolderHost}, nil
}

// Tunnels counts those that end on this node.
func (n *Network) Tunnels() int { return len(n.tunnels.All()) }

// IsURL tells an app's address from its folder.
func IsURL(app string) bool { return strings.Contains(app, "://") }
