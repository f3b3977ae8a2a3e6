// Package weburl reads addresses as a browser does.
package weburl

import (
	"net/netip"
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": ":80", "ws": ":80", "https": ":443", "wss": ":443"}

// Origin is an address's scheme and host, in lower case and without the scheme's
// default port. It is empty for an address that has no host.
func Origin(address string) string {
	u := site(address)
	if u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme])
}

// Host is an address's host without its port, or empty.
func Host(address string) string { return site(address).Hostname() }

// Path is an address's path, or all of an address that cannot be parsed.
func Path(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Path
}

// IsLoopback reports whether a host names the machine that looks it up.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || IsLocalhost(host)
}

// IsLocalhost reports whether a host is localhost or a name under it.
func IsLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost")
}

// site parses an address up to its path, because browsers take paths that net/url refuses.
func site(address string) *url.URL {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || strings.Contains(scheme, ":") {
		return &url.URL{}
	}
	return u
}
