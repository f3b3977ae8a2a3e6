package importer

import (
	"net/http"
	"path"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// kindsByName knows DevTools' resource types and the values of Sec-Fetch-Dest.
var kindsByName = map[string]card.Kind{
	"document": card.KindDocument, "iframe": card.KindDocument, "frame": card.KindDocument,
	"script": card.KindScript, "worker": card.KindScript, "sharedworker": card.KindScript, "serviceworker": card.KindScript,
	"stylesheet": card.KindStylesheet, "style": card.KindStylesheet, "image": card.KindImage, "font": card.KindFont,
	"media": card.KindMedia, "audio": card.KindMedia, "video": card.KindMedia, "track": card.KindMedia, "texttrack": card.KindMedia,
	"fetch": card.KindFetch, "xhr": card.KindXHR, "eventsource": card.KindEventSource, "preflight": card.KindPreflight,
	"ping": card.KindBeacon, "beacon": card.KindBeacon, "report": card.KindBeacon, "cspviolationreport": card.KindBeacon,
	"manifest": card.KindOther, "sourcemap": card.KindSourceMap,
}

var kindsByExtension = map[string]card.Kind{
	".js": card.KindScript, ".mjs": card.KindScript, ".css": card.KindStylesheet, ".map": card.KindSourceMap,
	".png": card.KindImage, ".jpg": card.KindImage, ".jpeg": card.KindImage, ".gif": card.KindImage, ".svg": card.KindImage,
	".webp": card.KindImage, ".avif": card.KindImage, ".ico": card.KindImage,
	".woff": card.KindFont, ".woff2": card.KindFont, ".ttf": card.KindFont, ".otf": card.KindFont,
	".mp4": card.KindMedia, ".webm": card.KindMedia, ".mp3": card.KindMedia,
}

// kindOf takes the tool's word, then the browser's, and else goes by the content.
func kindOf(e *entry, h *harEntry) card.Kind {
	sent, contentType := e.Request.Header, strings.ToLower(h.Response.Content.MimeType)
	if e.Response != nil {
		contentType = strings.ToLower(e.Response.Header.Get("Content-Type"))
	}
	accept, destination := sent.Get("Accept"), sent.Get("Sec-Fetch-Dest")
	named, isNamed := kindsByName[strings.ToLower(string(h.ResourceType))]
	switch {
	case h.Own != nil && h.Own.Kind != "":
		return h.Own.Kind
	case strings.HasPrefix(e.Request.URL, "ws"), h.Response.Status == http.StatusSwitchingProtocols, len(h.Messages) > 0:
		return card.KindWebSocket
	case e.Request.Method == http.MethodOptions && sent.Get("Access-Control-Request-Method") != "":
		return card.KindPreflight
	case isNamed:
		return named
	case kindsByName[destination] != "":
		return kindsByName[destination]
	case accept == "text/event-stream", strings.Contains(contentType, "event-stream") && e.Request.Method == http.MethodGet:
		return card.KindEventSource
	case sent.Get("X-Requested-With") != "":
		return card.KindXHR
	case destination == "empty":
		return card.KindFetch
	case strings.HasPrefix(accept, "text/html") && strings.Contains(accept, "xml"):
		return card.KindDocument
	case strings.HasPrefix(accept, "text/css"):
		return card.KindStylesheet
	case strings.HasPrefix(accept, "image/"):
		return card.KindImage
	case e.Request.Method != http.MethodGet:
		return card.KindFetch
	}
	return kindOfContent(contentType, e.Request)
}

func kindOfContent(contentType string, request card.Request) card.Kind {
	address, _, _ := strings.Cut(request.URL, "?")
	byExtension := kindsByExtension[strings.ToLower(path.Ext(address))]
	switch {
	case strings.Contains(contentType, "javascript"), strings.Contains(contentType, "ecmascript"):
		return card.KindScript
	case strings.HasPrefix(contentType, "text/css"):
		return card.KindStylesheet
	case strings.HasPrefix(contentType, "image/"):
		return card.KindImage
	case strings.Contains(contentType, "font"):
		return card.KindFont
	case strings.HasPrefix(contentType, "audio/"), strings.HasPrefix(contentType, "video/"):
		return card.KindMedia
	case byExtension != "":
		return byExtension
	case strings.Contains(contentType, "html") && (request.Header.Get("Referer") == "" || request.Header.Get("Accept") == ""):
		return card.KindDocument
	}
	return card.KindFetch
}
