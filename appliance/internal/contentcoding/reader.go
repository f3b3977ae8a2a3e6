// Package contentcoding undoes the compression of HTTP bodies: an answer's as a
// browser does, and that which a page puts on what it sends.
package contentcoding

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

type decoder func(*bufio.Reader) (io.ReadCloser, error)

var decoders = map[string]decoder{
	"gzip":   gunzip,
	"x-gzip": gunzip,
	"br":     func(r *bufio.Reader) (io.ReadCloser, error) { return io.NopCloser(brotli.NewReader(r)), nil },
	"zstd": func(r *bufio.Reader) (io.ReadCloser, error) {
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	},
	// Servers send deflate both with and without zlib's header.
	"deflate": func(r *bufio.Reader) (io.ReadCloser, error) {
		if head, _ := r.Peek(2); hasZlibHeader(head) {
			return zlib.NewReader(r)
		}
		return flate.NewReader(r), nil
	},
}

func hasZlibHeader(data []byte) bool {
	return len(data) >= 2 && data[0]&0x0f == 8 && (int(data[0])<<8|int(data[1]))%31 == 0
}

// gunzip reads the first member and ignores what follows it, as Chromium does.
func gunzip(r *bufio.Reader) (io.ReadCloser, error) {
	zip, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	zip.Multistream(false)
	return zip, nil
}

// codings lists the known codings in a Content-Encoding, the outermost first.
func codings(contentEncoding string) []string {
	names := strings.FieldsFunc(strings.ToLower(contentEncoding), func(r rune) bool { return r == ',' || r == ' ' })
	slices.Reverse(names)
	return slices.DeleteFunc(names, func(name string) bool { return decoders[name] == nil })
}

// NewReader decodes a body by its Content-Encoding. A coding that no browser
// knows is left as it is. Nothing is read before the first Read, and Close
// does not close body.
func NewReader(body io.Reader, contentEncoding string) io.ReadCloser {
	decoded := io.NopCloser(body)
	for _, name := range codings(contentEncoding) {
		decoded = &layer{source: endNoter{ReadCloser: decoded}, open: decoders[name], isGzip: strings.HasSuffix(name, "gzip")}
	}
	return decoded
}

// layer takes off one coding.
type layer struct {
	source  endNoter
	open    decoder
	isGzip  bool
	decoded io.ReadCloser
}

func (l *layer) Read(p []byte) (int, error) {
	if l.decoded == nil {
		source := bufio.NewReader(&l.source)
		if _, err := source.Peek(1); err != nil {
			return 0, err
		}
		decoded, err := l.open(source)
		if err != nil {
			return 0, err
		}
		l.decoded = decoded
	}
	n, err := l.decoded.Read(p)
	// Chromium neither checks gzip's footer nor misses it.
	if errors.Is(err, gzip.ErrChecksum) || l.isGzip && l.source.ended && errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (l *layer) Close() error {
	if l.decoded != nil {
		_ = l.decoded.Close() // Read has reported what it would.
	}
	return l.source.Close()
}

// endNoter tells a body that ended from a connection that broke.
type endNoter struct {
	io.ReadCloser
	ended bool
}

func (r *endNoter) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.ended = errors.Is(err, io.EOF)
	return n, err
}

// Compresses reports whether [NewReader] changes a body of this Content-Encoding.
func Compresses(contentEncoding string) bool { return len(codings(contentEncoding)) > 0 }
