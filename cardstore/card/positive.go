package card

import (
	"regexp"
	"slices"
	"strings"
)

// HasPositiveCheck reports whether the journey has a check that an empty page
// would fail. An empty page is an app that loaded its code and drew nothing,
// so it still has a body and an empty mount point. A doubtful check does not
// count, because a "fixed" verdict rests on this.
func (c *Card) HasPositiveCheck() bool {
	return slices.ContainsFunc(c.Journey, c.IsPositiveCheck)
}

// IsPositiveCheck reports whether an empty page would fail the step's check.
func (c *Card) IsPositiveCheck(s Step) bool {
	switch {
	case s.Action != Expect, s.NoPageErrors, s.State == "absent", s.Count != nil && *s.Count == 0:
		return false
	case s.Request != "":
		return s.Count != nil && !c.sentByEmptyPage(s.Request)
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
// its scripts or its styles.
func (c *Card) sentByEmptyPage(pattern string) bool {
	address := strings.TrimSpace(pattern)
	if method, rest, ok := strings.Cut(address, " "); ok {
		if !strings.EqualFold(method, "GET") && method != "*" {
			return false
		}
		address = strings.TrimSpace(rest)
	}
	glob, err := regexp.Compile(`^(?:[a-z]+://[^/]*)?` + strings.ReplaceAll(regexp.QuoteMeta(address), `\*`, ".*") + `/?(?:[?#].*)?$`)
	if err != nil {
		return true
	}
	return glob.MatchString(c.URL) || slices.ContainsFunc(c.Exchanges, func(e Exchange) bool {
		code := e.Kind == KindScript || e.Kind == KindStylesheet || e.Kind == KindDocument && e.Start.Step <= 0
		return code && glob.MatchString(e.Request.URL)
	})
}
