package contentcoding

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"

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
	var packed bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "":
		return plain
	case "br":
		w = brotli.NewWriter(&packed)
	case "zstd":
		w, _ = zstd.NewWriter(&packed) // Only an option can fail.
	case "deflate":
		w = zlib.NewWriter(&packed)
	default:
		w = gzip.NewWriter(&packed)
	}
	_, _ = w.Write(plain) // A buffer takes every write.
	_ = w.Close()
	return packed.Bytes()
}
