package guard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Pages keeps the public pages of one capture from the caller's loopback, as
// Chrome's rule on local network access does. Other local addresses must be
// named whoever asks for them.
//
// It goes by headers that a page can leave out but cannot forge. So once a
// public document is open, a request to the loopback must show that a local page sent it.
type Pages struct {
	policy *Policy
	// named are the addresses of the capture's own pages and app.
	named     []endpoint
	anyPublic atomic.Bool
	// allPublic is set when even the pages with local addresses show a public server's content.
	allPublic bool
	// used holds the endpoints on the loopback that local pages have asked.
	used sync.Map
}

// Pages returns the rule for a capture that was told to open these URLs.
func (p *Policy) Pages(urls ...string) *Pages {
	pages := &Pages{policy: p}
	for _, address := range slices.Concat(urls, p.config.Named) {
		if e, err := parseEndpoint(withoutUser(address)); err == nil {
			pages.named = append(pages.named, e)
		}
	}
	return pages
}

// PagesOf returns the rule for pages whose content comes from one server, whatever their own addresses.
func (p *Policy) PagesOf(ctx context.Context, server string) *Pages {
	pages := p.Pages(server)
	scheme, _, _ := split(server)
	if e, err := parseEndpoint(withoutUser(server)); err == nil && !p.isLocal(ctx, scheme, e) {
		pages.allPublic = true
		pages.anyPublic.Store(true)
	}
	return pages
}

// Proxy is [Policy.Proxy] for the requests of a browser. A transport asks it for each
// request, also on a connection that is open already.
func (g *Pages) Proxy(r *http.Request) (*url.URL, error) {
	wanted, err := parseEndpoint(r.URL.Scheme + "://" + r.URL.Host)
	if err != nil {
		return nil, err
	}
	navigates := r.Header.Get("Upgrade-Insecure-Requests") != "" || strings.HasPrefix(r.Header.Get("Accept"), "text/html")
	switch {
	case !g.policy.isLocal(r.Context(), r.URL.Scheme, wanted):
		if navigates {
			g.anyPublic.Store(true)
		}
	case !g.anyPublic.Load() || !g.allPublic && g.fromLocalPage(r):
		g.used.Store(wanted, true)
	case !g.isNamed(wanted) && !g.returnsTo(wanted, r):
		return nil, &RefusedError{Host: wanted.String(), Cause: "a public page may not reach this machine",
			Fix: "if it should, add " + wanted.String() + " to the allowed hosts"}
	}
	return g.policy.Proxy(r)
}

func (g *Pages) fromLocalPage(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site == "same-origin" || site == "same-site" {
		return true
	}
	sender := r.Header.Get("Origin")
	if sender == "" || sender == "null" {
		sender = r.Header.Get("Referer")
	}
	scheme, _, _ := split(sender)
	from, err := parseEndpoint(sender)
	return err == nil && g.policy.isLocal(r.Context(), scheme, from)
}

// returnsTo lets a tab come back to a server that a local page has used, as after
// a sign-in elsewhere. So may the capture's own request for a source map, which has no Accept.
func (g *Pages) returnsTo(wanted endpoint, r *http.Request) bool {
	_, used := g.used.Load(wanted)
	ours := r.Header.Get("Accept") == "" && r.Header.Get("Origin") == "" && r.Header.Get("Sec-Fetch-Site") == ""
	return used && (ours || r.Header.Get("Sec-Fetch-Dest") == "document")
}

func (g *Pages) isNamed(wanted endpoint) bool {
	same := func(host string) bool {
		return host == wanted.host || wanted.isLoopback() && endpoint{host: host}.isLoopback()
	}
	return slices.ContainsFunc(g.named, func(e endpoint) bool { return same(e.host) && e.port == wanted.port }) ||
		slices.ContainsFunc(g.policy.rules, func(r rule) bool {
			// A caller lists its page's host unasked, so its entries count only with a port.
			return same(r.host) && (r.port == wanted.port || r.port == 0 && !r.named)
		})
}

// isLocal reports whether a request for the endpoint would go to the caller's loopback.
func (p *Policy) isLocal(ctx context.Context, scheme string, e endpoint) bool {
	if e.isLoopback() {
		return true
	}
	if local, known := p.sides.Load(e.host); known {
		return local.(bool)
	}
	route, err := p.route(ctx, e)
	if route.lookupFailure == nil && !errors.As(err, new(*net.DNSError)) {
		return route.loopback != ""
	}
	// The name is unknown here: a proxy resolves it if there is one, and else the caller.
	if p.proxyFor != nil {
		if proxy, _ := p.proxyFor(&url.URL{Scheme: scheme, Host: e.String()}); proxy != nil {
			p.keepsSide(e.host, false)
			return false
		}
	}
	return route.loopback != "" && p.keepsSide(e.host, true)
}

// keepsSide notes whether a name first led to the loopback, and reports whether
// it still does the same. A name that changed sides would bring a public page's origin onto the loopback.
func (p *Policy) keepsSide(host string, local bool) bool {
	first, _ := p.sides.LoadOrStore(host, local)
	return first == local
}
