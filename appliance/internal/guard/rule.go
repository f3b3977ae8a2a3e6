package guard

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// endpoint is a host in its one canonical spelling, and a port; port 0 is any.
type endpoint struct {
	host string
	port uint16
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(int(e.port))) }

// isLoopback reports whether the host means the loopback without a lookup.
func (e endpoint) isLoopback() bool {
	ip, err := netip.ParseAddr(e.host)
	return e.host == "localhost" || strings.HasSuffix(e.host, ".localhost") || err == nil && classify(ip) == loopback
}

var (
	defaultPorts = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443", "socks5": "1080", "socks5h": "1080", "nats": "4222", "tls": "4222"}
	hostForm     = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	// oddNumber is a host such as 2130706433 or 0x7f.1, which some resolvers take for an address.
	oddNumber = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
	hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

// split cuts a URL, or a bare authority, around its authority. Like a browser,
// it takes a backslash for a slash.
func split(address string) (scheme, authority, rest string) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		scheme, rest = "", address
	}
	end := strings.IndexAny(rest+"/", `/\?#`)
	return scheme, rest[:end], rest[end:]
}

func withoutUser(address string) string {
	_, authority, _ := split(address)
	return strings.Replace(address, authority, authority[strings.LastIndex(authority, "@")+1:], 1)
}

// parseEndpoint reads a URL, host:port or a host.
func parseEndpoint(text string) (endpoint, error) {
	scheme, authority, _ := split(text)
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		return endpoint{}, &RefusedError{Host: authority[at+1:], Cause: "the URL holds a user name or password",
			Fix: "remove user:password@ and sign in with fill steps"}
	}
	if ip, err := netip.ParseAddr(authority); err == nil && ip.Is6() {
		authority = "[" + ip.WithZone("").String() + "]"
	}
	malformed := &RefusedError{Host: authority, Cause: "this is not a host", Fix: "write it as shop.example.com, 10.0.0.5 or localhost:5173"}
	parsed, err := url.Parse("//" + authority)
	if err != nil {
		return endpoint{}, malformed
	}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), defaultPorts[strings.ToLower(scheme)], "0"), 10, 16)
	if err != nil {
		return endpoint{}, malformed
	}
	if ip, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return endpoint{ip.Unmap().WithZone("").String(), uint16(port)}, nil
	}
	host, err := hostNames.ToASCII(strings.TrimSuffix(parsed.Hostname(), "."))
	if err != nil || !hostForm.MatchString(host) || oddNumber.MatchString(host) {
		return endpoint{}, malformed
	}
	return endpoint{host, uint16(port)}, nil
}

// rule is one allowed host, domain or range.
type rule struct {
	host string
	// below makes host a domain whose subdomains are allowed.
	below  bool
	prefix netip.Prefix
	port   uint16
	// named is a host that came with a job, not from the operator.
	named bool
}

func parseRule(entry string) (rule, error) {
	if _, _, rest := split(entry); rest != "" && !strings.Contains(entry, "://") {
		prefix, err := netip.ParsePrefix(entry)
		if err != nil {
			return rule{}, fmt.Errorf("%q is not a range; write one as 10.0.0.0/8, or a host without a path", withoutUser(entry))
		}
		return rule{prefix: prefix.Masked()}, nil
	}
	domain, below := strings.CutPrefix(entry, "*.")
	e, err := parseEndpoint(domain)
	r := rule{host: e.host, below: below, port: e.port}
	if ip, err := netip.ParseAddr(e.host); err == nil {
		r.prefix = netip.PrefixFrom(ip, ip.BitLen())
	}
	return r, err
}

// allows reports whether the rule covers e at the address ip, which is invalid when unknown.
func (r rule) allows(e endpoint, ip netip.Addr) bool {
	switch {
	case r.port != 0 && r.port != e.port:
		return false
	case r.named && ip.IsValid() && classify(ip) != public && classify(ip) != private:
		// People name hosts on their own networks. Link-local addresses hold a
		// cloud's credentials, so only the operator can open those.
		return false
	case r.prefix.IsValid():
		return r.prefix.Contains(ip)
	case r.below:
		return strings.HasSuffix(e.host, "."+r.host)
	}
	return e.host == r.host
}
