package match

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/internal/weburl"
)

// Pattern picks requests by an optional method and a URL or a path, in which *
// stands for any text. The query counts only when the pattern has one.
type Pattern struct {
	text      string
	method    string
	scope     patternScope
	withQuery bool
	expr      *regexp.Regexp
}

// patternScope is how much of a URL's start a pattern spells out.
type patternScope int

const (
	fromPath patternScope = iota
	fromHost
	fromScheme
)

var methodName = regexp.MustCompile(`^[A-Za-z]+$`)

// ParsePattern reads a pattern such as "POST /api/orders/*" or "https://cdn.example.com/*".
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{text: text}
	words := strings.Fields(text)
	if len(words) == 2 && methodName.MatchString(words[0]) {
		p.method, words = strings.ToUpper(words[0]), words[1:]
	}
	if len(words) != 1 {
		return Pattern{}, badPattern(text)
	}
	target := words[0]
	scheme, rest, hasScheme := strings.Cut(target, "://")
	host, _, _ := strings.Cut(target, "/")
	switch {
	case target[0] == '/':
	case hasScheme && !strings.ContainsAny(scheme, "/?"):
		if rest == "" || rest[0] == '/' {
			return Pattern{}, badPattern(text)
		}
		p.scope, target = fromScheme, hostPattern(strings.ToLower(scheme), rest)
	case target[0] == '*':
		p.scope = fromHost
	case strings.ContainsAny(host, ".:") || host == "localhost":
		p.scope, target = fromHost, strings.TrimPrefix(hostPattern("", target), "://")
	default:
		return Pattern{}, badPattern(text)
	}
	p.withQuery = strings.Contains(target, "?")
	expr, err := regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(target), `\*`, "(.*)") + "$")
	if err != nil {
		return Pattern{}, badPattern(text)
	}
	p.expr = expr
	return p, nil
}

// hostPattern spells a host as a browser does, and lets a bare host stand for all its paths.
func hostPattern(scheme, rest string) string {
	host, path, hasPath := strings.Cut(rest, "/")
	if !hasPath {
		path = "*"
	}
	return weburl.OriginOf(&url.URL{Scheme: scheme, Host: host}) + "/" + path
}

func badPattern(text string) error {
	return fmt.Errorf(`pattern %q is not an optional method and a URL or a path: write one like "POST /api/orders/*" or "https://cdn.example.com/*"`, text)
}

// Fits reports whether the pattern picks this request.
func (p Pattern) Fits(method, address string) bool {
	return (p.method == "" || strings.EqualFold(p.method, method)) && p.stars(address) != nil
}

// Method is the method that the pattern names, if any.
func (p Pattern) Method() string { return p.method }

// Tail is the part of a URL for which the * at the pattern's end stands.
func (p Pattern) Tail(address string) string {
	stars := p.stars(address)
	if len(stars) < 2 || !strings.HasSuffix(strings.TrimSpace(p.text), "*") || p.withQuery {
		return ""
	}
	return stars[len(stars)-1]
}

// stars returns the text that fits, then what each * stands for.
func (p Pattern) stars(address string) []string {
	if p.expr == nil {
		return nil
	}
	u := ParseURL(address)
	var start, query string
	switch p.scope {
	case fromScheme:
		start = weburl.OriginOf(u)
	case fromHost:
		_, start, _ = strings.Cut(weburl.OriginOf(u), "://")
	case fromPath:
	}
	if p.withQuery {
		query = "?" + u.RawQuery
	}
	if stars := p.expr.FindStringSubmatch(start + u.EscapedPath() + query); stars != nil {
		return stars
	}
	return p.expr.FindStringSubmatch(start + u.Path + query)
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }
