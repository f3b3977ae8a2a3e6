package guard

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

const (
	lookupTimeout = 10 * time.Second
	dialTimeout   = 30 * time.Second
	// headStart is how long an address is tried alone before the next joins it.
	headStart = 250 * time.Millisecond
)

// DialContext connects to host:port if the policy allows where that leads.
// Otherwise it returns a [*RefusedError] and has sent nothing there.
func (p *Policy) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	wanted, err := parseEndpoint(address)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(network, "tcp") || wanted.port == 0 {
		return nil, &RefusedError{Host: address, Cause: "only TCP connections to a port are made", Fix: "use an http or https address"}
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if slices.Contains(p.proxies, wanted) {
		return p.config.Dial(ctx, "tcp", wanted.String())
	}
	route, err := p.route(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if route.loopback == "" {
		return p.dialFirst(ctx, route.direct, wanted.port)
	}
	conn, err := p.config.Loopback(ctx, "tcp", route.loopback)
	if err != nil && route.lookupFailure != nil {
		return nil, route.lookupFailure
	}
	return conn, err
}

// route is how to reach an endpoint: at one of some addresses, or through the caller.
type route struct {
	direct   []netip.Addr
	loopback string
	// lookupFailure is set when the caller is asked only because the name is unknown here.
	lookupFailure error
}

func (p *Policy) route(ctx context.Context, wanted endpoint) (route, error) {
	if wanted.isLoopback() {
		return route{loopback: wanted.String()}, p.needLoopback(wanted)
	}
	byName := p.listed(wanted, netip.Addr{})
	ips, err := p.resolve(ctx, wanted.host)
	if err != nil {
		if local, known := p.sides.Load(wanted.host); byName && p.config.Loopback != nil && (!known || local.(bool)) {
			// The name may stand for the loopback in the caller's hosts file.
			return route{loopback: wanted.String(), lookupFailure: err}, nil
		}
		return route{}, err
	}
	var found route
	var refusal error
	for _, ip := range ips {
		switch kind := classify(ip); {
		case kind == loopback:
			// A stranger's name that points at the loopback is how a web page attacks local servers.
			if !byName {
				refusal = &RefusedError{Host: wanted.host, Cause: "this name leads to the loopback", Fix: allowFix}
			} else if !p.keepsSide(wanted.host, true) {
				refusal = changedSides(wanted)
			} else if refusal = p.needLoopback(wanted); refusal == nil {
				return route{loopback: wanted.String()}, nil
			}
		case p.isOwn(ctx, ip, wanted.port):
			return route{}, ownAddress(wanted)
		case kind == public || p.listed(wanted, ip):
			found.direct = append(found.direct, ip)
		default:
			refusal = &RefusedError{Host: wanted.host, Cause: fmt.Sprintf("%s is a %s address", ip, kind), Fix: allowFix}
		}
	}
	if len(found.direct) == 0 {
		return route{}, refusal
	}
	if !p.keepsSide(wanted.host, false) {
		return route{}, changedSides(wanted)
	}
	return found, nil
}

func changedSides(e endpoint) error {
	return &RefusedError{Host: e.host, Cause: "this name has led both to the loopback and elsewhere", Fix: "give it one address"}
}

// resolve returns at least one address, or a *net.DNSError.
func (p *Policy) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, err := p.config.Resolve(ctx, "ip", host)
	if len(found) == 0 {
		return nil, &net.DNSError{Name: host, Err: "no such host; check the address", IsNotFound: true, UnwrapErr: err}
	}
	ips := make([]netip.Addr, len(found))
	for i, ip := range found {
		ips[i] = ip.Unmap().WithZone("")
	}
	return ips, nil
}

func (p *Policy) isOwn(ctx context.Context, ip netip.Addr, port uint16) bool {
	return slices.ContainsFunc(p.own, func(own endpoint) bool {
		if own.port != 0 && own.port != port {
			return false
		}
		if listening, err := netip.ParseAddr(own.host); err == nil && listening.IsUnspecified() {
			return isOfThisMachine(ip)
		}
		ips, _ := p.resolve(ctx, own.host) // a service with no address cannot be reached
		return slices.Contains(ips, ip)
	})
}

func isOfThisMachine(ip netip.Addr) bool {
	interfaces, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(interfaces, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
}

// dialFirst returns the first connection that succeeds. It staggers its
// attempts, so that a dead IPv6 route does not use up the time.
func (p *Policy) dialFirst(ctx context.Context, ips []netip.Addr, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	ended, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	var failures []error
	for started := 0; len(failures) < len(ips); {
		var next <-chan time.Time
		if started < len(ips) {
			go func(ip netip.Addr) {
				conn, err := p.config.Dial(ctx, "tcp", netip.AddrPortFrom(ip, port).String())
				select {
				case ended <- attempt{conn, err}:
				case <-decided:
					if err == nil {
						_ = conn.Close()
					}
				}
			}(ips[started])
			started, next = started+1, time.After(headStart)
		}
		select {
		case a := <-ended:
			if a.err == nil {
				return a.conn, nil
			}
			failures = append(failures, a.err)
		case <-next:
		}
	}
	return nil, failures[0]
}
