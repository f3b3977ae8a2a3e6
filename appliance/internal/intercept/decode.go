package intercept

import (
	"io"
	"net/http"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
)

// decodedBody gives an answer's bytes as the page gets them, and makes its headers say so.
func decodedBody(response *http.Response) io.ReadCloser {
	encoding := strings.Join(response.Header.Values("Content-Encoding"), ",")
	response.Header.Del("Content-Encoding")
	if contentcoding.Compresses(encoding) {
		response.Header.Del("Content-Length")
	}
	return contentcoding.NewReader(response.Body, encoding)
}
