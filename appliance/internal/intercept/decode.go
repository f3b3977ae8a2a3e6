package intercept

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

type decoder func(io.Reader) (io.ReadCloser, error)

var decoders = map[string]decoder{
	"gzip":   gunzip,
	"x-gzip": gunzip,
	"br":     func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(brotli.NewReader(r)), nil },
	"zstd": func(r io.Reader) (io.ReadCloser, error) {
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	},
	// Servers send deflate both with and without zlib's header.
	"deflate": func(r io.Reader) (io.ReadCloser, error) {
		buffered := bufio.NewReader(r)
		head, err := buffered.Peek(2)
		if err != nil {
			return nil, err
		}
		if head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			return zlib.NewReader(buffered)
		}
		return flate.NewReader(buffered), nil
	},
}

func gunzip(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

// decodeBody makes response.Body give decoded bytes, and its headers say so.
// An encoding that no browser knows is left as it is, as a browser leaves it.
func decodeBody(response *http.Response) {
	var encodings []string
	for _, value := range response.Header.Values("Content-Encoding") {
		encodings = append(encodings, strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	response.Header.Del("Content-Encoding")
	for _, encoding := range slices.Backward(encodings) {
		if open := decoders[encoding]; open != nil {
			response.Body = &lazyDecoder{source: response.Body, open: open}
			response.Header.Del("Content-Length")
		}
	}
}

// lazyDecoder opens on the first read, so that headers are passed on before any of the body has come.
type lazyDecoder struct {
	source  io.ReadCloser
	open    decoder
	decoded io.ReadCloser
}

func (d *lazyDecoder) Read(p []byte) (int, error) {
	if d.decoded == nil {
		source := bufio.NewReader(d.source)
		if _, err := source.Peek(1); err != nil {
			return 0, err
		}
		decoded, err := d.open(source)
		if err != nil {
			return 0, err
		}
		d.decoded = decoded
	}
	return d.decoded.Read(p)
}

func (d *lazyDecoder) Close() error {
	if d.decoded != nil {
		_ = d.decoded.Close()
	}
	return d.source.Close()
}
