package intercept

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
)

func contentEncoding(header http.Header) string {
	return strings.Join(header.Values("Content-Encoding"), ",")
}

// asDecoded makes a recorded answer's headers true of its decoded body, and notes what they said.
func asDecoded(r *card.Response) *card.Response {
	encoding := contentEncoding(r.Header)
	r.Header.Del("Content-Encoding")
	if contentcoding.Compresses(encoding) {
		size, _ := strconv.ParseInt(r.Header.Get("Content-Length"), 10, 64) // It is 0 when none was declared.
		r.Encoded = &card.Encoded{Coding: encoding, Size: max(size, 0)}
		r.Header.Del("Content-Length")
	}
	return r
}

// encodeAs has the page read the Content-Encoding and Content-Length that the server sent.
// It returns nil when the body is to go as it is.
func encodeAs(recorded *card.Encoded, call Call) contentcoding.Writer {
	// The body will have another size than was declared, which only HTTP/2 can carry.
	if recorded == nil || call.Request.ProtoMajor != 2 || !contentcoding.CanWrite(recorded.Coding) {
		return nil
	}
	header := call.Writer.Header()
	header["Content-Encoding"], header["Content-Length"] = []string{recorded.Coding}, nil
	if recorded.Size > 0 {
		// net/http holds a body only to a length under the canonical name.
		header["content-length"] = []string{strconv.FormatInt(recorded.Size, 10)}
	}
	return contentcoding.NewWriter(call.Writer, recorded.Coding)
}
