package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"sync"
)

// digest hashes a body while the proxy sends it.
type digest struct {
	mu   sync.Mutex
	hash hash.Hash
	size int64
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) Write(data []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.size += int64(len(data))
	return d.hash.Write(data)
}

// ofWhole is the hash of a body of that size, or empty if the page left before it had all.
func (d *digest) ofWhole(size int64) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.size != size {
		return ""
	}
	return hex.EncodeToString(d.hash.Sum(nil))
}
