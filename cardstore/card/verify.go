package card

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
)

// verifier reads a blob. It fails in place of yielding the last bytes of
// content that does not fit the hash, so that a reader who knows the size and
// never asks for the end still learns of it.
type verifier struct {
	content io.Reader
	want    Blob
	hash    hash.Hash
	read    int64
	err     error
}

func newVerifier(content io.Reader, want Blob) *verifier {
	return &verifier{content: content, want: want, hash: sha256.New()}
}

func (v *verifier) Read(p []byte) (int, error) {
	if v.err != nil {
		return 0, v.err
	}
	n, err := v.content.Read(p)
	v.hash.Write(p[:n])
	v.read += int64(n)
	ended := errors.Is(err, io.EOF)
	switch entry := blobFolder + v.want.SHA256; {
	case err != nil && !ended:
		v.err = err
	case v.read > v.want.Size, ended && v.read < v.want.Size:
		v.err = tampered(entry, fmt.Sprintf("its content is not the %d bytes that the card states", v.want.Size))
	case v.read == v.want.Size && hex.EncodeToString(v.hash.Sum(nil)) != v.want.SHA256:
		v.err = tampered(entry, fmt.Sprintf("wrong hash: its content has SHA-256 %x", v.hash.Sum(nil)))
	default:
		return n, err
	}
	return 0, v.err
}

// IsHash reports whether text is a SHA-256 in lower-case hex, as ids of cards
// and names of blobs are.
func IsHash(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return len(text) == 2*sha256.Size
}
