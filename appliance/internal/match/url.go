package match

import (
	"net/url"
	"strings"
)

// ParseURL reads whatever a browser may send, such as a path with a stray
// percent sign. Its result has a path and no fragment.
func ParseURL(address string) *url.URL {
	address, _, _ = strings.Cut(address, "#")
	u, err := url.Parse(address)
	if err != nil {
		u = &url.URL{}
		address, u.RawQuery, _ = strings.Cut(address, "?")
		u.Scheme, address, _ = strings.Cut(address, "://")
		u.Host, u.Path, _ = strings.Cut(address, "/")
		u.Path = "/" + u.Path
	}
	if u.Path == "" {
		u.Path = "/"
	}
	return u
}

// pair is one name and value of a query or a form.
type pair struct{ name, value string }

// parsePairs keeps what url.ParseQuery refuses: semicolons and stray percent signs.
func parsePairs(query string) []pair {
	var pairs []pair
	for item := range strings.SplitSeq(query, "&") {
		if item != "" {
			name, value, _ := strings.Cut(item, "=")
			pairs = append(pairs, pair{unescapeQuery(name), unescapeQuery(value)})
		}
	}
	return pairs
}

func unescapeQuery(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func pathSegments(u *url.URL) []string {
	segments := strings.Split(strings.TrimPrefix(u.EscapedPath(), "/"), "/")
	for i, segment := range segments {
		if plain, err := url.PathUnescape(segment); err == nil {
			segments[i] = plain
		}
	}
	return segments
}
