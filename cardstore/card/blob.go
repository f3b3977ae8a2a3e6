package card

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"sync"
)

// Blob names content by its hash.
type Blob struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Blobs reads content. Implementations are safe for concurrent use.
type Blobs interface {
	Open(b Blob) (io.ReadCloser, error)
}

// BlobStore also takes content.
type BlobStore interface {
	Blobs
	// Put keeps everything that r yields. It keeps nothing when r fails.
	Put(r io.Reader) (Blob, error)
}

// ReadBlob returns all of a blob; a nil blob is empty.
func ReadBlob(blobs Blobs, b *Blob) ([]byte, error) {
	if b == nil {
		return nil, nil
	}
	r, err := blobs.Open(*b)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// PutBytes keeps data in store; empty data gives a nil blob.
func PutBytes(store BlobStore, data []byte) (*Blob, error) {
	if len(data) == 0 {
		return nil, nil
	}
	b, err := store.Put(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return &b, nil
}

// MemoryBlobs is a BlobStore in memory. Its zero value is ready to use.
type MemoryBlobs struct {
	content sync.Map
}

// Put implements [BlobStore].
func (m *MemoryBlobs) Put(r io.Reader) (Blob, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return Blob{}, err
	}
	sum := sha256.Sum256(data)
	b := Blob{SHA256: hex.EncodeToString(sum[:]), Size: int64(len(data))}
	m.content.Store(b.SHA256, data)
	return b, nil
}

// Open implements [Blobs].
func (m *MemoryBlobs) Open(b Blob) (io.ReadCloser, error) {
	data, ok := m.content.Load(b.SHA256)
	if !ok {
		return nil, fmt.Errorf("no content with hash %s", b.SHA256)
	}
	return io.NopCloser(bytes.NewReader(data.([]byte))), nil
}

// Layered is a [BlobStore] that writes to Top and reads from Top, then from
// Base. It lets a revision add bodies to those of the card that it revises.
type Layered struct {
	Top  BlobStore
	Base Blobs
}

// Put implements [BlobStore].
func (l Layered) Put(r io.Reader) (Blob, error) { return l.Top.Put(r) }

// Open implements [Blobs].
func (l Layered) Open(b Blob) (io.ReadCloser, error) {
	if content, err := l.Top.Open(b); err == nil {
		return content, nil
	}
	return l.Base.Open(b)
}
