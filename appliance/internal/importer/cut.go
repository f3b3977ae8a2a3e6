package importer

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

const howToKeepWhole = "in Firefox, set devtools.netmonitor.responseBodyLimit to 0 in about:config and record again"

// firefoxLimit is how much of a body Firefox keeps, unless it is told otherwise.
const firefoxLimit = 1 << 20

// wholeSize is the size of an answer's decoded body, as far as the HAR tells it.
func wholeSize(h *harEntry, header http.Header) (size int) {
	if header.Get("Content-Encoding") == "" {
		size, _ = strconv.Atoi(header.Get("Content-Length"))
	}
	if declared := h.Response.Content.Size; declared != nil {
		size = max(size, int(*declared))
	}
	return size
}

// isCut reports whether data is only the start of a body of this size. A body is also
// shorter once someone has removed secrets from it, but then it is well formed, or ends where no limit would.
func isCut(data []byte, size int, contentType string) bool {
	const kibibyte, bom = 1024, 3
	contentType = strings.ToLower(contentType)
	isShort := len(data) > 0 && len(data)+bom < size && !strings.Contains(contentType, "utf-16")
	if mediaType, _, _ := strings.Cut(contentType, ";"); strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json") {
		return (isShort || len(data) == firefoxLimit) && !json.Valid(data)
	}
	// A limit may fall inside a character.
	atLimit := len(data) >= kibibyte-utf8.UTFMax && (len(data)+utf8.UTFMax)%kibibyte <= 2*utf8.UTFMax
	return isShort && (atLimit || len(data) >= firefoxLimit)
}
