package tunnel

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Offer is what a caller lends. Whatever it says, only the caller's loopback
// and its Handlers are ever reached.
type Offer struct {
	// Hosts are URLs, host:port pairs, or hosts for all their ports. localhost,
	// 127.0.0.1 and ::1 stand for each other. Another name is lent as far as the
	// caller resolves it to its loopback.
	Hosts []string
	// AllLoopback lends every port, as a capture needs: its page may call any local API.
	AllLoopback bool
	// Handlers serve plain HTTP on any port of [VirtualHost] of their key.
	Handlers map[string]http.Handler

	// Dial and Resolve replace the system's when they are not nil.
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

const virtualSuffix = ".tunnel.localhost"

// VirtualHost is the host at which the appliance reaches the handler with this
// name, which is made of lower-case letters, digits and -.
func VirtualHost(name string) string { return name + virtualSuffix }

var bothLoopbacks = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}

// endpoint is a host in lower case and a port; port 0 is any.
type endpoint struct {
	host string
	port uint16
}

func parseEndpoint(text string) (endpoint, bool) {
	host, port, err := net.SplitHostPort(text)
	if scheme, rest, isURL := strings.Cut(text, "://"); isURL {
		// The path plays no part, and may be one that net/url refuses.
		parsed, err := url.Parse("//" + rest[:strings.IndexAny(rest+"/", "/?#")])
		if err != nil {
			return endpoint{}, false
		}
		host, port = parsed.Hostname(), cmp.Or(parsed.Port(), "80")
		if scheme = strings.ToLower(scheme); parsed.Port() == "" && (scheme == "https" || scheme == "wss") {
			port = "443"
		}
	} else if err != nil {
		host, port = strings.Trim(text, "[]"), "0"
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return endpoint{strings.TrimSuffix(strings.ToLower(host), "."), uint16(number)}, err == nil && host != ""
}

// loopbacks is where a host leads without a lookup; nil unless that is the loopback.
func loopbacks(host string) []netip.Addr {
	switch ip, err := netip.ParseAddr(host); {
	case host == "localhost", strings.HasSuffix(host, ".localhost"), err == nil && ip.IsUnspecified():
		return bothLoopbacks
	case err == nil && ip.IsLoopback():
		return []netip.Addr{ip.Unmap()}
	}
	return nil
}

func isLocalhost(host string) bool {
	ips := loopbacks(host)
	return len(ips) > 0 && slices.Contains(bothLoopbacks, ips[0])
}

func (o Offer) names(wanted endpoint) bool {
	return slices.ContainsFunc(o.Hosts, func(text string) bool {
		lent, _ := parseEndpoint(text)
		sameHost := lent.host == wanted.host || isLocalhost(lent.host) && isLocalhost(wanted.host)
		return sameHost && (lent.port == 0 || lent.port == wanted.port)
	})
}

// addresses is where a connection to wanted may go; none when it is not lent.
func (o Offer) addresses(ctx context.Context, wanted endpoint) []netip.Addr {
	ips, named := loopbacks(wanted.host), o.names(wanted)
	if ips != nil && (named || o.AllLoopback) {
		return ips
	}
	if _, err := netip.ParseAddr(wanted.host); !named || err == nil {
		return nil
	}
	resolve := o.Resolve
	if resolve == nil {
		resolve = net.DefaultResolver.LookupNetIP
	}
	found, _ := resolve(ctx, "ip", wanted.host) // a name that leads nowhere is not lent
	for _, ip := range found {
		if ip.IsLoopback() {
			ips = append(ips, ip.Unmap())
		}
	}
	return ips
}

func (o Offer) connect(ctx context.Context, wanted endpoint) (net.Conn, error) {
	dial := o.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	failure := ErrRefused
	for _, ip := range o.addresses(ctx, wanted) {
		if local, err := dial(ctx, "tcp", netip.AddrPortFrom(ip, wanted.port).String()); err == nil {
			return local, nil
		}
		failure = ErrNothingListens
	}
	return nil, failure
}

func (o Offer) check() error {
	for _, text := range o.Hosts {
		if _, ok := parseEndpoint(text); !ok {
			return errors.New("lend " + strconv.Quote(text[strings.LastIndex(text, "@")+1:]) + ": this is not a URL, a host or host:port")
		}
	}
	return nil
}
