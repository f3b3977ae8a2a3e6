package web

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/cardstore/card"
)

// An img, an iframe or a link to a file can send no header, so its address holds the session's picture pass.
const picturePassKey = "picture pass"

// pictureAttribute fits an attribute that leads to a route of [showsPicture], up to its closing quote.
// It never fits a card's text, in which the templates escape every quote.
var pictureAttribute = regexp.MustCompile(`\s(?:src|href|data-body-of)="/(?:v1/blobs/|v1/journeys\?|cards/[^/"]+/(?:cover|blob/|thumb/|dom/)|stages/[^/"]+/picture)[^"#]*`)

// withPicturePass adds the pass to the pictures of a signed-in browser's page.
func withPicturePass(c echo.Context, html []byte) []byte {
	pass, signedIn := c.Get(picturePassKey).(string)
	if !signedIn {
		return html
	}
	return pictureAttribute.ReplaceAllFunc(html, func(attribute []byte) []byte {
		joint := "?"
		if bytes.ContainsRune(attribute, '?') {
			joint = "&amp;"
		}
		return slices.Concat(attribute, []byte(joint+keyParameter+"="+pass))
	})
}

// showsPicture reports whether a request is for one picture, snapshot, body or diagram, by its whole id.
func showsPicture(c echo.Context) bool {
	switch route := c.Path(); {
	case changes(c.Request()):
		return false
	case route == "/cards/:id/cover":
		return card.IsHash(c.Param("id"))
	case route == "/v1/journeys":
		cards := c.QueryParams()["card"]
		return len(cards) > 0 && !slices.ContainsFunc(cards, func(id string) bool { return !card.IsHash(id) })
	default:
		return strings.HasSuffix(route, "/:hash") || strings.HasPrefix(route, "/v1/blobs/") || route == "/stages/:id/picture"
	}
}
