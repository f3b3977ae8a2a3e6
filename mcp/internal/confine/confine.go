// Package confine keeps the paths that an agent names inside one folder.
package confine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// Root is a folder, with its own symbolic links resolved. The zero Root holds no files.
type Root struct{ dir string }

// To returns the root at dir.
func To(dir string) (Root, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Root{}, fmt.Errorf("the root cannot be used: %w; name a folder with --root", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Root{}, fmt.Errorf("the root %s is not a folder; name one with --root", dir)
	}
	return Root{dir}, nil
}

// Dir is "" for the zero Root.
func (r Root) Dir() string { return r.dir }

// locate returns where name leads, counted from the root. It need not exist.
func (r Root) locate(name string) (string, error) {
	if r.dir == "" {
		return "", fault.New(fault.NoFiles, "%.200q would be a path, and over HTTP no file of the server can be named", name)
	}
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	// The part that exists decides, so that the answer never tells what exists outside.
	for missing := ""; ; path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing) {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil && path != filepath.Dir(path) {
			continue
		}
		inside, relErr := filepath.Rel(r.dir, filepath.Join(resolved, missing))
		if err != nil || relErr != nil || !filepath.IsLocal(inside) {
			return "", fault.New(fault.OutsideRoot, "%.200q leads outside the root %s", name, r.dir)
		}
		return inside, nil
	}
}

// Path returns the resolved, absolute path of a file or folder that exists.
func (r Root) Path(name string) (string, error) {
	inside, err := r.locate(name)
	if err != nil {
		return "", err
	}
	path := filepath.Join(r.dir, inside)
	if _, err := os.Stat(path); err != nil {
		return "", fault.New(fault.FileNotFound, "there is no %.200q in %s", name, r.dir)
	}
	return path, nil
}

// Open opens a regular file.
func (r Root) Open(name string) (*os.File, error) {
	path, err := r.Path(name)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fault.New(fault.BadInput, "%.200q is not a plain file", name)
	}
	inside, _ := filepath.Rel(r.dir, path)
	file, err := os.OpenInRoot(r.dir, inside)
	if err != nil {
		return nil, fault.New(fault.BadInput, "%.200q cannot be read: %v", name, err)
	}
	return file, nil
}

// Read returns the content of a regular file of at most limit bytes.
func (r Root) Read(name string, limit int64) ([]byte, error) {
	file, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fault.New(fault.BadInput, "%.200q is larger than %d bytes", name, limit)
	}
	return content, err
}

// Create writes a new file, and its folders. It leaves no file when it fails.
func (r Root) Create(name string, content io.Reader) (path string, size int64, err error) {
	inside, err := r.locate(name)
	if err != nil {
		return "", 0, err
	}
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return "", 0, err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(inside), 0o755); err != nil {
		return "", 0, fault.New(fault.BadInput, "the folder of %.200q cannot be made: %v", name, err)
	}
	file, err := root.OpenFile(inside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	switch {
	case errors.Is(err, fs.ErrExist):
		return "", 0, fault.New(fault.FileExists, "%.200q exists", name)
	case err != nil:
		return "", 0, fault.New(fault.BadInput, "%.200q cannot be written: %v", name, err)
	}
	size, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", 0, errors.Join(err, root.Remove(inside))
	}
	return filepath.Join(r.dir, inside), size, nil
}
