// Package weburl reads addresses as a browser does.
package weburl

import (
	"net/netip"
	"net/url"
	"regexp"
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
	return OriginOf(u)
}

// OriginOf is [Origin] for a URL that has been parsed.
func OriginOf(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme])
}

// Host is an address's host without its port, or empty.
func Host(address string) string { return site(address).Hostname() }

// Path is an address's path, or all of an address that cannot be parsed.
func Path(address string) string {
	u, err := Parse(address)
	if err != nil {
		return address
	}
	return u.Path
}

var percentSign = regexp.MustCompile(`%([0-9a-fA-F]{2})?`)

// Parse is [url.Parse] for an address that may have a stray percent sign, as /50%off has.
func Parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err == nil {
		return u, nil
	}
	return url.Parse(percentSign.ReplaceAllStringFunc(address, func(escape string) string {
		if escape == "%" {
			return "%25"
		}
		return escape
	}))
}

// CutLogin takes user:password@ out of an address. The login is nil when there is none.
func CutLogin(address string) (bare string, login *url.Userinfo) {
	scheme, rest, isURL := strings.Cut(address, "://")
	at := strings.LastIndexByte(rest[:strings.IndexAny(rest+"/", `/\?#`)], '@')
	if !isURL || at < 0 || strings.ContainsAny(scheme, "/?#") {
		return address, nil
	}
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	user, password, _ := strings.Cut(rest[:at], ":")
	return scheme + "://" + rest[at+1:], url.UserPassword(unescape(user), unescape(password))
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
	address, _ = CutLogin(address)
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
