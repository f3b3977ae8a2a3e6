package reach

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/seal"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Server waits for a turn with the app's own server, which will listen at address. It is
// nil unless options ask for one. Call it before [Reach.Bounded]: the wait is not the
// run's time. open is set for a stage that stays open until its user closes it.
func (r *Reach) Server(ctx context.Context, options evidence.Options, address string, open bool) (*seal.Server, error) {
	if !options.Serve {
		return nil, nil
	}
	server, err := seal.Reserve(ctx, r.tunnel.DialContext, serverlink.Reservation{URL: address, Open: open})
	if failure, named := errors.AsType[*serverlink.Failure](err); named {
		return nil, fault.Invalidf(failure.Code, "%v", failure)
	}
	return server, r.Blame(err)
}

// checkServe refuses a server that the caller could not start.
func checkServe(options evidence.Options, tunnelID string) error {
	switch {
	case !options.Serve:
	case tunnelID == "":
		return fault.Invalidf(model.CodeBadOptions, "the app's server is started on the caller's machine, through a tunnel; use the command line or the Go client, which open one")
	case !IsURL(options.App) && (options.App != "" || !options.Live):
		return fault.Invalidf(model.CodeBadOptions, "a replay starts the app's server at its app's URL; add one, such as --app http://localhost:3000")
	}
	return nil
}

// DialApp is [Reach.Dial] with origin's host leading to the app. A live page then stays on the card's origin.
func (r *Reach) DialApp(origin string) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if u, err := url.Parse(origin); err == nil && address == hostPort(u) {
			address = hostPort(r.appURL)
		}
		return r.Dial(ctx, network, address)
	}
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}
