package journey

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// idSegment is a number, a UUID, a hash, or a long word with digits in it.
var idSegment = regexp.MustCompile(`^(\d+|[0-9a-fA-F-]*\d[0-9a-fA-F-]{7,}|[A-Za-z]{1,6}[-_]\d{2,}|\w*\d\w{15,}|\w{15,}\d\w*)$`)

// routeOf names the page at an address. The query and a plain fragment do not
// make another page; a fragment that is a path does.
func routeOf(address, origin string) string {
	u, err := weburl.Parse(address)
	if err != nil || u.Host == "" {
		if address == "" {
			return "(no page)"
		}
		return oneLine(address)
	}
	route := u.Path
	if hash := strings.TrimPrefix(u.Fragment, "!"); strings.HasPrefix(hash, "/") {
		if hash, _, _ = strings.Cut(hash, "?"); hash != "/" {
			route = strings.TrimSuffix(route, "/") + "/#" + hash
		}
	}
	segments := strings.FieldsFunc(route, func(c rune) bool { return c == '/' })
	for i, segment := range segments {
		if idSegment.MatchString(segment) {
			segments[i] = ":id"
		}
	}
	route = "/" + strings.Join(segments, "/")
	if own, err := weburl.Parse(origin); err != nil || own.Host != u.Host {
		route = u.Host + route
	}
	return oneLine(route)
}

// firstPage follows the recorded redirects from the card's URL.
func firstPage(c *card.Card) string {
	address, hash, hasHash := strings.Cut(c.URL, "#")
	rest := c.Exchanges
	for {
		i := slices.IndexFunc(rest, func(x card.Exchange) bool {
			return x.Kind == card.KindDocument && (x.Request.URL == address || x.Request.URL == address+"/")
		})
		if i < 0 || rest[i].Response == nil || rest[i].Response.Status/100 != http.StatusFound/100 {
			break
		}
		base, err := weburl.Parse(address)
		if err != nil {
			break
		}
		next, err := base.Parse(rest[i].Response.Header.Get("Location"))
		if err != nil {
			break
		}
		address, rest = next.String(), rest[i+1:]
	}
	if hasHash && !strings.Contains(address, "#") {
		address += "#" + hash
	}
	return address
}

// oneLine replaces whatever would break a line, steer a terminal or be invalid in XML.
func oneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsPrint(c) {
			return ' '
		}
		return c
	}, text)
}
