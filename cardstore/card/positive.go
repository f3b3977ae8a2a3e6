package card

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// HasPositiveCheck reports whether the journey has a check that an empty page
// would fail. An empty page is an app that loaded its code and drew nothing,
// so it still has a body and an empty mount point. A doubtful check does not
// count, because a "fixed" verdict rests on this.
func (c *Card) HasPositiveCheck() bool {
	return slices.ContainsFunc(c.Journey, c.isPositiveCheck)
}

// isPositiveCheck reports whether an empty page would fail the step's check.
func (c *Card) isPositiveCheck(s Step) bool {
	switch {
	case s.Action != Expect, s.NoPageErrors, s.State == "absent", s.Count != nil && *s.Count == 0, s.Bound == AtMost:
		return false
	case s.Request != "":
		return s.Count != nil && !c.sentByEmptyPage(s.Request)
	case s.URL != "":
		// Only the app can have led to an address that no step opens.
		return !s.FitsURL(c.URL) && !slices.ContainsFunc(c.Journey, func(other Step) bool { return other.Action == Goto && s.FitsURL(other.value()) })
	case s.Text != nil:
		return strings.TrimSpace(*s.Text) != ""
	case s.Contains != nil:
		return strings.TrimSpace(*s.Contains) != ""
	default:
		return s.Named() && !s.onEmptyPage()
	}
}

var (
	// skeletonPart is a selector for what a page has before its app draws.
	skeletonPart = regexp.MustCompile(`^(?i:\*|html|head|body|div|main|script|link|meta|title|style|noscript|app-root)?` +
		`(?:#(?:root|app|main|__next|__nuxt|___gatsby|svelte)|:root)?$`)
	combinators = regexp.MustCompile(`[\s>+~]+`)
	// looseParts narrow a selector without asking for any content.
	looseParts = regexp.MustCompile(`:not\([^)]*\)|:empty|:(?:first|last|only)-(?:child|of-type)`)
)

// onEmptyPage reports whether an empty page may have the element.
func (e Element) onEmptyPage() bool {
	if t := e.Target; t != nil {
		return t.Name == "" && slices.Contains([]string{"document", "generic", "main"}, t.Role)
	}
	for alternative := range strings.SplitSeq(looseParts.ReplaceAllString(e.Selector, ""), ",") {
		parts := combinators.Split(strings.TrimSpace(alternative), -1)
		if !slices.ContainsFunc(parts, func(part string) bool { return !skeletonPart.MatchString(part) }) {
			return true
		}
	}
	return false
}

// sentByEmptyPage reports whether a request pattern may fit the page itself,
// its scripts or its styles, or what the host of an MCP app sends.
func (c *Card) sentByEmptyPage(pattern string) bool {
	method, address, hasMethod := strings.Cut(strings.TrimSpace(pattern), " ")
	if !hasMethod {
		method, address = "*", method
	}
	glob, err := regexp.Compile(`^(?:[a-z]+://[^/]*)?` + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(address)), `\*`, ".*") + `/?(?:[?#].*)?$`)
	if err != nil {
		return true
	}
	fits := func(r Request) bool {
		return (method == "*" || strings.EqualFold(method, r.Method)) && glob.MatchString(r.URL)
	}
	return fits(Request{Method: http.MethodGet, URL: c.URL}) || slices.ContainsFunc(c.Exchanges, func(e Exchange) bool {
		code := e.Kind == KindScript || e.Kind == KindStylesheet || e.Kind == KindDocument && e.Start.Step <= 0
		return (code || c.sentByHost(e)) && fits(e.Request)
	})
}

// sentByHost reports whether a step of an MCP app makes the request whatever its widget does.
func (c *Card) sentByHost(e Exchange) bool {
	n := e.Start.Step
	if n < 1 || n > len(c.Journey) || !c.Journey[n-1].Action.CallsServer() {
		return false
	}
	u, err := url.Parse(e.Request.URL)
	if err != nil || !strings.HasPrefix(e.Request.URL, c.URL) {
		return e.Kind == KindDocument
	}
	if tool, isCall := strings.CutPrefix(u.Path, "/tools/"); isCall {
		return tool == c.Journey[n-1].Tool
	}
	return u.Path != "/resources" || u.Query().Get("uri") == c.Journey[n-1].URI
}
