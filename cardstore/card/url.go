package card

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// CheckURL returns an [*Error] unless a page may be opened at address: it is
// http or https, has a host, and holds no user name or password.
func CheckURL(address string) error { return orNil(checkURL("", address)) }

func checkURL(place, address string) *Error {
	const example = `write a full address such as "http://localhost:5173/"`
	if address == "" {
		return invalid(place, example, "the URL is missing")
	}
	scheme, rest, _ := strings.Cut(address, "://")
	// Only the host is parsed: browsers take paths that net/url refuses.
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	if strings.Contains(authority, "@") {
		return invalid(place, "remove user:password@, which only the scenario of a capture or a live run may have", "the URL holds a user name or password")
	}
	if !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		shown := address[strings.LastIndex(address, "@")+1:]
		return invalid(place, example, "only http and https pages are opened, not %s", quote(shown))
	}
	if strings.ContainsFunc(address, unicode.IsControl) {
		return invalid(place, "write it on one line", "the URL holds a control character")
	}
	parsed, err := url.Parse("http://" + authority)
	if err != nil || parsed.Hostname() == "" {
		return invalid(place, example, "the URL has no valid host: %s", quote(authority))
	}
	if port := parsed.Port(); port != "" {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return invalid(place, "a port is 1 to 65535", "the URL has the port %s", quote(port))
		}
	}
	return nil
}

var login = regexp.MustCompile(`^(\w+://)[^/\\?#]*@`)

// withoutLogin takes user:password@ out of a scenario's address. A capture does so before it opens one.
func withoutLogin(address string) string { return login.ReplaceAllString(address, "$1") }

func isExchangeURL(address string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	switch strings.ToLower(scheme) {
	case "http", "https", "ws", "wss":
		return rest != ""
	}
	return false
}
