package cardstore

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// spooled is a stream that was written to a temporary file to learn its hash.
type spooled struct {
	card.Blob
	file *os.File
}

func (c *cache) path(id string) string { return filepath.Join(c.dir, id) }

func (c *cache) spool(content io.Reader) (*spooled, error) {
	// The folder may have been cleared while the store is open.
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, diskError(err)
	}
	file, err := os.CreateTemp(c.dir, "part-")
	if err != nil {
		return nil, diskError(err)
	}
	s, hash := &spooled{file: file}, sha256.New()
	if s.Size, err = io.Copy(io.MultiWriter(diskWriter{file}, hash), content); err != nil {
		s.discard()
		return nil, err
	}
	s.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return s, nil
}

// diskWriter tells the disk's failures from those of the stream being copied.
type diskWriter struct{ file *os.File }

func (w diskWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, diskError(err)
}

func (s *spooled) discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// keep makes a spooled card file the cache's copy. If it cannot, the card is
// merely downloaded when it is next opened.
func (c *cache) keep(s *spooled) {
	if runtime.GOOS == "windows" {
		_ = s.file.Close() // it does not rename an open file
	}
	_ = os.Rename(s.file.Name(), c.path(s.SHA256))
	c.trim(s.SHA256)
}

// openFile returns the cache's copy of a card, and downloads it when it is
// missing or no longer fits its id.
func (c *cache) openFile(id string, download func() (io.ReadCloser, error)) (*os.File, int64, error) {
	if file, err := os.Open(c.path(id)); err == nil {
		hash := sha256.New()
		if size, err := io.Copy(hash, file); err == nil && hex.EncodeToString(hash.Sum(nil)) == id {
			_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
			return file, size, nil
		}
		_ = file.Close()
	}
	content, err := download()
	if err != nil {
		return nil, 0, err
	}
	defer content.Close()
	s, err := c.spool(content)
	if err != nil {
		return nil, 0, err
	}
	c.keep(s)
	if runtime.GOOS == "windows" {
		s.file, err = os.Open(c.path(id))
	}
	return s.file, s.Size, diskError(err)
}

// cachedFiles bounds the folder's entries, so that trimming it stays quick.
const cachedFiles = 256

// trim removes the least recently used files beyond the bounds, but for one,
// and what killed processes left. A file that is open stays readable.
func (c *cache) trim(spared string) {
	entries, _ := os.ReadDir(c.dir)
	var copies []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil:
		case card.IsHash(entry.Name()):
			copies = append(copies, info)
		case time.Since(info.ModTime()) > DefaultGrace:
			_ = os.Remove(c.path(entry.Name()))
		}
	}
	slices.SortFunc(copies, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, info := range copies {
		if size += info.Size(); (size > c.size || i >= cachedFiles) && info.Name() != spared {
			_ = os.Remove(c.path(info.Name()))
		}
	}
}
