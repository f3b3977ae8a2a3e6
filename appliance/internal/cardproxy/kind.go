package cardproxy

import (
	"net/http"
	"path"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

var kindsByDestination = map[string]card.Kind{
	"document": card.KindDocument, "iframe": card.KindDocument, "frame": card.KindDocument,
	"script": card.KindScript, "worker": card.KindScript, "sharedworker": card.KindScript, "serviceworker": card.KindScript,
	"audioworklet": card.KindScript, "paintworklet": card.KindScript, "json": card.KindScript,
	"style": card.KindStylesheet, "image": card.KindImage, "font": card.KindFont,
	"audio": card.KindMedia, "video": card.KindMedia, "track": card.KindMedia,
	"manifest": card.KindOther, "object": card.KindOther, "embed": card.KindOther, "report": card.KindBeacon,
}

var kindsByExtension = map[string]card.Kind{
	".js": card.KindScript, ".mjs": card.KindScript, ".woff": card.KindFont, ".woff2": card.KindFont, ".ttf": card.KindFont, ".otf": card.KindFont,
	".mp4": card.KindMedia, ".webm": card.KindMedia, ".mp3": card.KindMedia, ".webmanifest": card.KindOther,
}

// kinds holds what the card's requests were for, by method and URL without the query.
type kinds map[string]card.Kind

func placeOf(method, url string) string {
	url, _, _ = strings.Cut(url, "?")
	return method + " " + url
}

func kindsOf(c *card.Card) kinds {
	known := kinds{}
	for _, x := range c.Exchanges {
		known[placeOf(x.Request.Method, x.Request.URL)] = x.Kind
	}
	return known
}

// of tells what a request is for, without DevTools. Only secure origins are sent
// Sec-Fetch-Dest. What stays in doubt is data, which never goes to a dev server.
func (k kinds) of(call intercept.Call) card.Kind {
	r := call.Request
	accept, destination, extension := r.Header.Get("Accept"), r.Header.Get("Sec-Fetch-Dest"), path.Ext(r.URL.Path)
	recorded := k[placeOf(r.Method, call.URL)]
	switch {
	case call.IsSocket():
		return card.KindWebSocket
	case call.IsPreflight():
		return card.KindPreflight
	case kindsByDestination[destination] != "":
		return kindsByDestination[destination]
	case accept == "text/event-stream":
		return card.KindEventSource
	case extension == ".map":
		return card.KindSourceMap
	case recorded == card.KindXHR || recorded == card.KindBeacon:
		return recorded
	case destination != "":
		return card.KindFetch
	case r.Header.Get("Upgrade-Insecure-Requests") != "":
		return card.KindDocument
	case strings.HasPrefix(accept, "text/css"):
		return card.KindStylesheet
	case strings.HasPrefix(accept, "image/"):
		return card.KindImage
	case r.Method != http.MethodGet || recorded == card.KindDocument:
		return card.KindFetch
	case recorded != "":
		return recorded
	case kindsByExtension[extension] != "":
		return kindsByExtension[extension]
	case r.Header.Get("Origin") == "http://"+r.Host:
		return card.KindScript // Of the GETs to a page's own origin, a module's names that origin and a fetch does not.
	}
	return card.KindFetch
}

// isBrowsersOwn knows what a desktop browser and its DevTools ask for by themselves.
func isBrowsersOwn(call intercept.Call) bool {
	r := call.Request
	return r.URL.Path == "/favicon.ico" || path.Ext(r.URL.Path) == ".map" || strings.HasPrefix(r.URL.Path, "/.well-known/appspecific/") ||
		r.Header.Get("Sec-Fetch-Site") == "none" && r.Header.Get("Sec-Fetch-Mode") != "navigate"
}
