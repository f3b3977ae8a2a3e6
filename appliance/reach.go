package appliance

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Tunnel reaches a caller's loopback and app folder.
type Tunnel interface {
	ID() string
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	// Done is closed when the tunnel is gone.
	Done() <-chan struct{}
	Close() error
}

var errTunnelGone = &Error{Conflict, model.CodeTunnelGone,
	"the tunnel to the caller's machine is gone; run the command again, and let it run to its end"}

// AttachTunnel lets requests name a tunnel for as long as it lasts.
func (a *Appliance) AttachTunnel(t Tunnel) {
	a.tunnels.add(t.ID(), t)
	withdraw := a.offerToFleet(t)
	go func() {
		select {
		case <-t.Done():
		case <-a.life.Done():
			_ = t.Close()
		}
		withdraw()
		a.tunnels.remove(t.ID())
	}()
}

// reach is every way out of the appliance that one run or stage has.
type reach struct {
	policy *guard.Policy
	// tunnel is nil when the caller lent none, and app when the card's own code runs.
	tunnel  Tunnel
	app     http.RoundTripper
	appURL  *url.URL
	release func()
	// pageOrigins is empty unless the caller narrowed where pages may open.
	pageOrigins []string
}

// reachFor allows the app and the routes that options name, and hosts, besides the appliance's own list.
func (a *Appliance) reachFor(tunnelID string, options evidence.Options, hosts []string) (*reach, error) {
	r := &reach{release: func() {}}
	config := guard.Config{Allowed: a.config.AllowHosts, Asked: hosts, Own: a.ownAddresses(), Named: routeServers(options)}
	var err error
	if tunnelID != "" {
		if r.tunnel, err = a.findTunnel(tunnelID); err != nil {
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
		return nil, invalid(model.CodeBadOptions, "%v", err)
	}
	if r.appURL != nil {
		transport := &http.Transport{
			DialContext: r.dial, Proxy: r.policy.Proxy, DisableCompression: true, MaxIdleConnsPerHost: 8,
			// A dev server's certificate is self-signed, and nobody stands between the caller and its own loopback.
			TLSClientConfig: &tls.Config{InsecureSkipVerify: isLoopback(r.appURL.Hostname())},
		}
		r.app, r.release = appTransport{r.appURL, transport}, transport.CloseIdleConnections
	}
	return r, nil
}

func (a *Appliance) ownAddresses() []string {
	own := append(strings.Split(a.config.NATSURL, ","), a.config.Address, a.config.S3.Endpoint)
	for _, node := range a.otherNodes() {
		own = append(own, node.Addresses...)
	}
	return slices.DeleteFunc(mapped(own, strings.TrimSpace), func(address string) bool { return address == "" })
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
	case isURL(app):
		if err := card.CheckURL(app); err != nil {
			return nil, invalid(model.CodeBadOptions, "app: %v", err)
		}
		return url.Parse(app)
	case !hasTunnel:
		return nil, invalid(model.CodeBadOptions, "the app %q is not a URL, and a folder must come through a tunnel; use the command line or the Go client, which open one", app)
	}
	return &url.URL{Scheme: "http", Host: model.FolderHost}, nil
}

func (r *reach) dial(ctx context.Context, network, address string) (net.Conn, error) {
	return r.policy.DialContext(ctx, network, address)
}

func refuseDial(context.Context, string, string) (net.Conn, error) {
	return nil, errors.New("options are being checked, and nothing may be dialled")
}

func (r *reach) close() { r.release() }

func (r *reach) mayOpen(address string) error {
	origin := plainOrigin(address)
	if len(r.pageOrigins) > 0 && !slices.Contains(mapped(r.pageOrigins, plainOrigin), origin) {
		return &guard.RefusedError{Host: origin, Cause: "pages are kept to other origins", Fix: "stay on " + strings.Join(r.pageOrigins, ", ")}
	}
	return r.policy.AllowPage(address)
}

// probe refuses an app or a route's server that takes no connections.
func (r *reach) probe(ctx context.Context, options evidence.Options) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if isURL(options.App) {
		if err := r.knock(ctx, options.App); err != nil {
			return r.blame(invalid(model.CodeAppDown, "the app %s cannot be reached: %v", options.App, err))
		}
	}
	for _, server := range routeServers(options) {
		if err := r.knock(ctx, server); err != nil {
			return r.blame(invalid(model.CodeAppDown, "the route to %s cannot be reached: %v", server, err))
		}
	}
	return nil
}

func (r *reach) knock(ctx context.Context, address string) error {
	u, err := url.Parse(address)
	if err != nil {
		return err
	}
	if proxy, err := r.policy.Proxy(&http.Request{URL: u}); err != nil || proxy != nil {
		return err
	}
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	conn, err := r.dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), port))
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// lost returns an error once the tunnel has dropped.
func (r *reach) lost() error {
	if r.tunnel == nil {
		return nil
	}
	select {
	case <-r.tunnel.Done():
		return errTunnelGone
	default:
		return nil
	}
}

// blame puts a failure down to the tunnel when that has dropped.
func (r *reach) blame(err error) error {
	if lost := r.lost(); err != nil && lost != nil {
		return lost
	}
	return err
}

// appTransport sends requests for the card's own URLs to the app.
type appTransport struct {
	app       *url.URL
	transport http.RoundTripper
}

func (t appTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Scheme, req.URL.Host, req.Host = t.app.Scheme, t.app.Host, t.app.Host
	return t.transport.RoundTrip(req)
}
