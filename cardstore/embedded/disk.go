package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/versity/versitygw/backend/meta"
)

// statMeta keeps no metadata. It derives an object's ETag from its file,
// because versitygw takes an ETag's presence for the object's.
type statMeta struct{ meta.NoMeta }

func (statMeta) RetrieveAttribute(_ *os.File, bucket, object, attribute string) ([]byte, error) {
	if attribute != "etag" {
		return nil, meta.ErrNoSuchKey
	}
	info, err := os.Stat(filepath.Join(bucket, object))
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, meta.ErrNoSuchKey
	}
	return fmt.Appendf(nil, `"%x-%x"`, info.ModTime().UnixNano(), info.Size()), nil
}

// makeDir is os.MkdirAll, with each new name on disk before it returns.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(parent)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some shared-folder file systems cannot sync a directory.
	if err := file.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// tryNaming returns the reason why no file can be made beside path, if there is one.
func tryNaming(path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
