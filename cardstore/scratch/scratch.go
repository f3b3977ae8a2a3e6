// Package scratch makes temporary files and folders that do not outlast a
// process that is killed. It is not for use outside reprobox.
//
// Each folder has a lock file beside it, which its process holds. Unlike a
// process id, a lock means the same in every container that shares the folder.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	prefix     = "reprobox-tmp-"
	lockSuffix = ".lock"
)

// Dir is a folder that only this user can read.
type Dir struct {
	Path string
	lock *flock.Flock
}

var sweepOnce sync.Once

// NewDir makes a folder in the system's temporary folder. Its name holds kind.
func NewDir(kind string) (*Dir, error) {
	sweepOnce.Do(Sweep)
	lock, err := newLock(kind)
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	d := &Dir{Path: strings.TrimSuffix(lock.Path(), lockSuffix), lock: lock}
	if err := os.Mkdir(d.Path, 0o700); err != nil {
		return nil, errors.Join(fmt.Errorf("make a temporary folder: %w", err), d.release())
	}
	return d, nil
}

func newLock(kind string) (*flock.Flock, error) {
	for {
		file, err := os.CreateTemp("", prefix+kind+"-*"+lockSuffix)
		if err != nil {
			return nil, err
		}
		_ = file.Close()
		lock := existingLock(file.Name())
		err = lock.Lock()
		// A sweep may have taken the file between its making and its locking.
		if _, gone := os.Stat(file.Name()); !errors.Is(gone, os.ErrNotExist) {
			return lock, err
		}
		_ = lock.Close()
	}
}

func existingLock(path string) *flock.Flock { return flock.New(path, flock.SetFlag(os.O_RDWR)) }

// Remove deletes the folder. What cannot be deleted now is left to a later sweep.
func (d *Dir) Remove() {
	if os.RemoveAll(d.Path) == nil {
		_ = d.release()
	}
	_ = d.lock.Close()
}

func (d *Dir) release() error {
	removed := os.Remove(d.lock.Path()) == nil
	err := d.lock.Close()
	if !removed {
		_ = os.Remove(d.lock.Path()) // Windows removes no open file.
	}
	return err
}

// Sweep deletes the folders whose processes are gone. The first [NewDir] of a process does it too.
func Sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock || !strings.HasPrefix(name, prefix) || !entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(os.TempDir(), name)
		left := &Dir{Path: path, lock: existingLock(path + lockSuffix)}
		if free, _ := left.lock.TryLock(); free {
			left.Remove()
		}
	}
}

// File is an empty file to write and read, which Close deletes.
type File struct {
	*os.File
	dir *Dir
}

// NewFile makes a file in a folder of its own.
func NewFile(kind string) (*File, error) {
	dir, err := NewDir(kind)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir.Path, kind))
	if err != nil {
		dir.Remove()
		return nil, err
	}
	return &File{file, dir}, nil
}

// Close closes the file and deletes it.
func (f *File) Close() error {
	defer f.dir.Remove()
	return f.File.Close()
}
