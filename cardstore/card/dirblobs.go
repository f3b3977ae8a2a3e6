package card

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// DirBlobs is a [BlobStore] in a temporary folder that only its owner can read.
type DirBlobs struct {
	dir string
}

// NewDirBlobs makes the folder inside parent, or in the system's temporary
// folder when parent is empty.
func NewDirBlobs(parent string) (*DirBlobs, error) {
	dir, err := os.MkdirTemp(parent, "reprobox-blobs-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for bodies: %w", err)
	}
	return &DirBlobs{dir: dir}, nil
}

// Put implements [BlobStore].
func (d *DirBlobs) Put(r io.Reader) (Blob, error) {
	file, err := os.CreateTemp(d.dir, "part-")
	if err != nil {
		return Blob{}, err
	}
	defer os.Remove(file.Name())
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), r)
	if err := errors.Join(err, file.Close()); err != nil {
		return Blob{}, err
	}
	b := Blob{SHA256: hex.EncodeToString(hash.Sum(nil)), Size: size}
	path := filepath.Join(d.dir, b.SHA256)
	if err := os.Rename(file.Name(), path); err != nil {
		// Windows does not replace a file that is being read; it has this content already.
		if _, missing := os.Stat(path); missing != nil {
			return Blob{}, err
		}
	}
	return b, nil
}

// Open implements [Blobs].
func (d *DirBlobs) Open(b Blob) (io.ReadCloser, error) {
	if !IsHash(b.SHA256) {
		return nil, fmt.Errorf("%s is not a SHA-256", quote(b.SHA256))
	}
	file, err := os.Open(filepath.Join(d.dir, b.SHA256))
	if err != nil {
		return nil, fmt.Errorf("no content with hash %s: %w", b.SHA256, err)
	}
	return file, nil
}

// Close removes the folder and all that is in it.
func (d *DirBlobs) Close() error { return os.RemoveAll(d.dir) }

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
