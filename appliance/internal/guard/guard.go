// Package guard decides where a page that talks to real servers may go.
//
// Pages may be on the loopback or on a host that was named or listed. What they
// load may also come from public addresses. The decision about an address is
// made when it is dialled, and exactly that address is dialled, so a redirect
// or a changing DNS answer gains nothing.
package guard

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"
)

// Dialer opens a connection.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// Config sets up a [Policy].
type Config struct {
	// Allowed is the operator's list. An entry is a host, *.domain, an address or
	// a range such as 10.0.0.0/8; all but a range may have a port. It opens pages
	// there, and reaches them at any address. The entry * opens pages on all
	// public hosts.
	Allowed []string
	// Asked is a caller's list, written like Allowed. It opens public and private
	// addresses, but no link-local one.
	Asked []string
	// Named holds the URLs or hosts that a person gave for this one job. Each
	// allows its host, on any port.
	Named []string
	// Own holds the host:port addresses of the appliance's API, store and queue,
	// which nothing else in Config opens. No host, or 0.0.0.0, is any address of
	// this machine.
	Own []string

	// Loopback reaches the caller's loopback. When it is nil there is none: the
	// appliance's own is never dialled.
	Loopback Dialer
	// Proxy, when not nil, is for [Policy.Proxy].
	Proxy *httpproxy.Config

	// Resolve and Dial replace the system's when they are not nil.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    Dialer
}

// Policy is the rules for one capture or run. It is safe for concurrent use.
type Policy struct {
	config    Config
	rules     []rule
	anyPublic bool
	own       []endpoint
	proxyFor  func(*url.URL) (*url.URL, error)
	proxies   []endpoint
	// sides tells of each name whether it first led to the loopback.
	sides sync.Map
}

// RefusedError is a page or a connection that the policy does not allow.
type RefusedError struct {
	Host, Cause, Fix string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("refused %q: %s; %s", e.Host, e.Cause, e.Fix)
}

// New returns the policy, or an error that names the entry it cannot use.
func New(config Config) (*Policy, error) {
	if config.Resolve == nil {
		config.Resolve = net.DefaultResolver.LookupNetIP
	}
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	p := &Policy{config: config}
	for i, entry := range slices.Concat(config.Allowed, config.Asked) {
		if entry = strings.TrimSpace(entry); entry == "*" {
			p.anyPublic = true
			continue
		}
		r, err := parseRule(entry)
		if err != nil {
			return nil, fmt.Errorf("allowed hosts: %w", err)
		}
		r.named = i >= len(config.Allowed)
		p.rules = append(p.rules, r)
	}
	for _, entry := range config.Named {
		named, err := parseEndpoint(entry)
		if err != nil {
			return nil, err
		}
		p.rules = append(p.rules, rule{host: named.host, named: true})
	}
	for _, entry := range config.Own {
		if strings.HasPrefix(entry, ":") && !strings.HasPrefix(entry, "::") {
			entry = "0.0.0.0" + entry
		}
		own, err := parseEndpoint(withoutUser(entry))
		if err != nil {
			return nil, fmt.Errorf("the appliance's own addresses: %w", err)
		}
		p.own = append(p.own, own)
	}
	return p, p.useProxy(config.Proxy)
}

// AllowPage returns a [*RefusedError] unless a tab may open the URL. Ask it
// again for each hop of a redirect.
func (p *Policy) AllowPage(address string) error {
	scheme, _, hasScheme := strings.Cut(strings.ToLower(address), "://")
	if !hasScheme || scheme != "http" && scheme != "https" {
		scheme, _, _ = strings.Cut(scheme, ":")
		return &RefusedError{Host: scheme + ":", Cause: "only http and https pages are opened", Fix: "use an http or https address"}
	}
	page, err := parseEndpoint(address)
	if err != nil {
		return err
	}
	ip, _ := netip.ParseAddr(page.host)
	switch {
	case page.isLoopback():
		return p.needLoopback(page)
	case p.listed(page, ip), p.anyPublic && (!ip.IsValid() || classify(ip) == public):
		return nil
	case !ip.IsValid() && p.resolvesIntoListedRange(page):
		return nil
	}
	return &RefusedError{Host: page.host, Cause: "pages on this host are not allowed", Fix: allowFix}
}

const allowFix = "if you trust it, add it to the allowed hosts"

func (p *Policy) resolvesIntoListedRange(page endpoint) bool {
	if !slices.ContainsFunc(p.rules, func(r rule) bool { return r.prefix.IsValid() }) {
		return false
	}
	ips, err := p.resolve(context.Background(), page.host)
	return err == nil && !slices.ContainsFunc(ips, func(ip netip.Addr) bool { return !p.listed(page, ip) })
}

func (p *Policy) listed(e endpoint, ip netip.Addr) bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.allows(e, ip) })
}

func ownAddress(e endpoint) error {
	return &RefusedError{Host: e.String(), Cause: "this is the appliance itself", Fix: "serve the app at another address"}
}

func (p *Policy) needLoopback(e endpoint) error {
	// The caller may be on the appliance's own machine.
	if slices.ContainsFunc(p.own, func(own endpoint) bool { return own.isLoopback() && own.port == e.port }) {
		return ownAddress(e)
	}
	if p.config.Loopback != nil {
		return nil
	}
	return &RefusedError{Host: e.host, Cause: "the loopback is the caller's, and the caller lent none",
		Fix: "use the command line or the MCP adapter, which open a tunnel"}
}
