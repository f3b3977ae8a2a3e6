package client

import (
	"io/fs"
	"net/http"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/internal/textfile"
)

// headersFile is where a build for Netlify or Cloudflare Pages states its response headers.
const headersFile = "_headers"

var pathPlaceholder = regexp.MustCompile(`:[A-Za-z]\w*`)

// setHeaders applies the rules of the folder's headers file: a path pattern on a
// line of its own, then "Name: value" lines, or "! Name" to send none.
func (f *folder) setHeaders(header http.Header, urlPath string) {
	text, _ := fs.ReadFile(f.root.FS(), headersFile)
	applies := false
	for line := range strings.Lines(string(textfile.Decode(text))) {
		line = strings.TrimSpace(line)
		name, value, isHeader := strings.Cut(line, ":")
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '/' || strings.HasPrefix(line, "https://"):
			pattern := strings.ReplaceAll(pathPlaceholder.ReplaceAllString(regexp.QuoteMeta(line), `[^/]+`), `\*`, `.*`)
			applies, _ = regexp.MatchString("^"+pattern+"$", urlPath)
		case applies && line[0] == '!':
			header.Set(strings.TrimSpace(line[1:]), "")
		case applies && isHeader:
			header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
}
