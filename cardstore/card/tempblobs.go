package card

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// TempBlobs is a [BlobStore] in a temporary file. Except on Windows the file has
// no name, so a capture's secrets do not outlive a process that is killed.
type TempBlobs struct {
	file tempFile
	end  atomic.Int64
	// places maps a hash to its content's place in the file.
	places sync.Map
}

type place struct{ offset, size int64 }

// NewTempBlobs makes the file in the system's temporary folder.
func NewTempBlobs() (*TempBlobs, error) {
	file, err := newTempFile()
	if err != nil {
		return nil, err
	}
	return &TempBlobs{file: file}, nil
}

// Put implements [BlobStore].
func (t *TempBlobs) Put(r io.Reader) (Blob, error) {
	const inMemory = 1 << 20
	hash := sha256.New()
	r = io.TeeReader(r, hash)
	head, err := io.ReadAll(io.LimitReader(r, inMemory))
	if err != nil {
		return Blob{}, err
	}
	size, content := int64(len(head)), io.Reader(bytes.NewReader(head))
	if size == inMemory {
		// Content gets its place once its size is known, so that a slow stream holds up no other.
		spool, err := newTempFile()
		if err != nil {
			return Blob{}, err
		}
		defer spool.Close()
		rest, err := io.Copy(spool, r)
		if err != nil {
			return Blob{}, err
		}
		size, content = size+rest, io.MultiReader(content, io.NewSectionReader(spool, 0, rest))
	}
	b := Blob{SHA256: hex.EncodeToString(hash.Sum(nil)), Size: size}
	if _, known := t.places.Load(b.SHA256); known {
		return b, nil
	}
	offset := t.end.Add(size) - size
	if _, err := io.Copy(io.NewOffsetWriter(t.file, offset), content); err != nil {
		return Blob{}, err
	}
	t.places.Store(b.SHA256, place{offset, size})
	return b, nil
}

// Open implements [Blobs].
func (t *TempBlobs) Open(b Blob) (io.ReadCloser, error) {
	found, _ := t.places.Load(b.SHA256)
	at, ok := found.(place)
	if !ok {
		return nil, fmt.Errorf("no content with hash %s", quote(b.SHA256))
	}
	return section{io.NewSectionReader(t.file, at.offset, at.size)}, nil
}

// Close discards all content.
func (t *TempBlobs) Close() error { return t.file.Close() }

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

type tempFile struct {
	*os.File
	// named is set where a file that is open cannot be removed.
	named bool
}

func newTempFile() (tempFile, error) {
	file, err := os.CreateTemp("", "reprobox-bodies-")
	if err != nil {
		return tempFile{}, fmt.Errorf("make a temporary file for bodies: %w", err)
	}
	return tempFile{file, os.Remove(file.Name()) != nil}, nil
}

func (f tempFile) Close() error {
	if f.named {
		defer os.Remove(f.Name())
	}
	return f.File.Close()
}
