package contentcoding

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// largestUnpacked bounds the memory that a small body can claim.
const largestUnpacked = 64 << 20

// Unpack opens a body that a page or a server compressed itself, whether or not a
// Content-Encoding says so. Any other body is returned as it is, with an empty coding.
func Unpack(body []byte, contentEncoding string) (plain []byte, coding string) {
	switch declared := codings(contentEncoding); {
	case len(declared) == 1:
		coding = declared[0]
	case bytes.HasPrefix(body, []byte{0x1f, 0x8b}):
		coding = "gzip"
	case bytes.HasPrefix(body, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		coding = "zstd"
	case hasZlibHeader(body):
		coding = "deflate"
	default:
		return body, ""
	}
	r := NewReader(bytes.NewReader(body), coding)
	defer r.Close()
	plain, err := io.ReadAll(io.LimitReader(r, largestUnpacked))
	if err != nil || len(plain) == 0 || len(plain) == largestUnpacked {
		return body, ""
	}
	return plain, coding
}

// Pack compresses with a coding that [Unpack] returned.
func Pack(plain []byte, coding string) []byte {
	if coding == "" {
		return plain
	}
	var packed bytes.Buffer
	w := NewWriter(&packed, coding)
	_, _ = w.Write(plain) // A buffer takes every write.
	_ = w.Close()
	return packed.Bytes()
}

// A Writer compresses. After Flush, all that was written can be decoded.
type Writer interface {
	io.WriteCloser
	Flush() error
}

// CanWrite reports whether a Content-Encoding is one coding that [NewWriter] knows.
func CanWrite(contentEncoding string) bool { return decoders[strings.ToLower(contentEncoding)] != nil }

// NewWriter compresses as fast as it can.
func NewWriter(w io.Writer, coding string) Writer {
	// Only a wrong option makes these fail.
	switch strings.ToLower(coding) {
	case "br":
		return brotli.NewWriterLevel(w, brotli.BestSpeed)
	case "zstd":
		z, _ := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return z
	case "deflate":
		z, _ := zlib.NewWriterLevel(w, zlib.BestSpeed)
		return z
	}
	z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	return z
}
