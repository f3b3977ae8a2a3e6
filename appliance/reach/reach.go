package reach

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Reach is every way out of the appliance that one run or stage has.
type Reach struct {
	// App is nil when the card's own code runs.
	App http.RoundTripper
	// PageOrigins is empty unless the caller narrowed where pages may open.
	PageOrigins []string

	life   *life.Life
	policy *guard.Policy
	// tunnel is nil when the caller lent none.
	tunnel  Tunnel
	appURL  *url.URL
	release func()
}

// Dial connects to what is within reach.
func (r *Reach) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return r.policy.DialContext(ctx, network, address)
}

// Proxy is the forward proxy for a request, if it has one.
func (r *Reach) Proxy(req *http.Request) (*url.URL, error) { return r.policy.Proxy(req) }

// OnClose adds to what [Reach.Close] releases.
func (r *Reach) OnClose(release func()) {
	earlier := r.release
	r.release = func() {
		release()
		earlier()
	}
}

func (r *Reach) Close() { r.release() }

// Bounded gives work its deadline, and ends it when the tunnel drops.
func (r *Reach) Bounded(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	ctx, stop := r.life.WithDeadline(ctx, extra)
	if r.tunnel == nil {
		return ctx, stop
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-r.tunnel.Done():
			cancel(errTunnelGone)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil); stop() }
}

// MayOpen returns an error unless a page may be opened at address.
func (r *Reach) MayOpen(address string) error {
	origin := weburl.Origin(address)
	if len(r.PageOrigins) > 0 && !slices.Contains(lists.Map(r.PageOrigins, weburl.Origin), origin) {
		return &guard.RefusedError{Host: origin, Cause: "pages are kept to other origins", Fix: "stay on " + strings.Join(r.PageOrigins, ", ")}
	}
	return r.policy.AllowPage(address)
}

// Probe refuses an app or a route's server that takes no connections.
func (r *Reach) Probe(ctx context.Context, options evidence.Options) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if IsURL(options.App) && !options.Serve {
		if err := r.knock(ctx, options.App); err != nil {
			return r.Blame(fault.Invalidf(model.CodeAppDown, "the app %s cannot be reached: %v", options.App, err))
		}
	}
	for _, server := range routeServers(options) {
		if err := r.knock(ctx, server); err != nil {
			return r.Blame(fault.Invalidf(model.CodeAppDown, "the route to %s cannot be reached: %v", server, err))
		}
	}
	return nil
}

func (r *Reach) knock(ctx context.Context, address string) error {
	u, err := weburl.Parse(address)
	if err != nil {
		return err
	}
	if proxy, err := r.policy.Proxy(&http.Request{URL: u}); err != nil || proxy != nil {
		return err
	}
	conn, err := r.Dial(ctx, "tcp", hostPort(u))
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// Lost returns an error once the tunnel has dropped.
func (r *Reach) Lost() error {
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

// Blame puts a failure down to the tunnel when that has dropped.
func (r *Reach) Blame(err error) error {
	if lost := r.Lost(); err != nil && lost != nil {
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
