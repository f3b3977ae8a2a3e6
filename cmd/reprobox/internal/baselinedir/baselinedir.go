// Package baselinedir keeps baselines in a folder that can be committed.
//
// Each lineage has a folder of its own with a PNG for each frame and an index.
// The index holds no time, no run and no hash, so it changes only when the list
// of frames or the conditions do, and two branches that promote different cards
// never conflict.
package baselinedir

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card/jsonc"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	indexName = "baseline.json"
	format    = 1
)

type index struct {
	Format   int                   `json:"format"`
	Name     string                `json:"name"`
	Lineage  string                `json:"lineage"`
	Renderer evidence.Renderer     `json:"renderer"`
	State    bool                  `json:"state,omitempty"`
	Routes   []evidence.Route      `json:"routes,omitempty"`
	Pixels   evidence.PixelOptions `json:"pixels,omitzero"`
	Frames   []frame               `json:"frames"`

	// folder holds the index and its pictures.
	folder string
}

type frame struct {
	Name string `json:"name"`
	Step int    `json:"step"`
	File string `json:"file"`
}

// Dir is an open folder of baselines. Nothing outside it is read or written, whatever its links say.
type Dir struct {
	root    *os.Root
	indexes []index
}

// Open reads the indexes in a folder.
func Open(name string) (*Dir, error) {
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, fmt.Errorf("the folder of baselines cannot be read: %w; make it with `reprobox baseline promote RUN --baselines DIR`", err)
	}
	d := &Dir{root: root}
	files, _ := fs.Glob(root.FS(), "*/"+indexName) // The pattern is well formed.
	for _, file := range files {
		if err := d.read(file); err != nil {
			return nil, errors.Join(fmt.Errorf("%s/%s: %w", name, file, err), root.Close())
		}
	}
	return d, nil
}

func (d *Dir) read(file string) error {
	data, err := d.root.ReadFile(file)
	if err != nil {
		return err
	}
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format != format {
		return fmt.Errorf("it has format %d, and this reprobox reads format %d; upgrade reprobox", version.Format, format)
	}
	x := index{folder: path.Dir(file)}
	if _, err := jsonc.Decode(data, &x); err != nil {
		return fmt.Errorf("%w; restore the file, or delete its folder and promote again", err)
	}
	if twin := d.find(x.Lineage); twin != nil {
		return fmt.Errorf("the folder %s holds a baseline for the same card; delete one of the two", twin.folder)
	}
	for _, f := range x.Frames {
		if strings.ContainsAny(f.File, `/\`) || path.Ext(f.File) != ".png" {
			return fmt.Errorf("the file %q of frame %q is no PNG beside the index; promote again", f.File, f.Name)
		}
	}
	d.indexes = append(d.indexes, x)
	return nil
}

// Close releases the folder.
func (d *Dir) Close() error { return d.root.Close() }

func (d *Dir) find(lineage string) *index {
	if i := slices.IndexFunc(d.indexes, func(x index) bool { return x.Lineage == lineage }); i >= 0 {
		return &d.indexes[i]
	}
	return nil
}

func (x index) baseline() evidence.Baseline {
	b := evidence.Baseline{Lineage: x.Lineage, Name: x.Name, Renderer: x.Renderer, State: x.State, Routes: x.Routes, Pixels: x.Pixels}
	for _, f := range x.Frames {
		b.Frames = append(b.Frames, evidence.Frame{Name: f.Name, Step: f.Step, Path: path.Join(x.folder, f.File), Renderer: x.Renderer.Fingerprint})
	}
	return b
}

// List returns the baselines, without reading their pictures.
func (d *Dir) List() []evidence.Baseline {
	list := make([]evidence.Baseline, len(d.indexes))
	for i, x := range d.indexes {
		list[i] = x.baseline()
	}
	return list
}

// Load returns a lineage's baseline with the PNG of each frame, or nil when it has none.
func (d *Dir) Load(lineage string) (*evidence.Baseline, [][]byte, error) {
	x := d.find(lineage)
	if x == nil {
		return nil, nil, nil
	}
	b := x.baseline()
	var pictures [][]byte
	for i, f := range b.Frames {
		picture, err := d.root.ReadFile(f.Path)
		if err == nil && !bytes.HasPrefix(picture, []byte("\x89PNG")) {
			err = errors.New("it is not a PNG")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("the baseline %s/%s cannot be read: %w; check it out (with `git lfs pull` if it is in LFS), or promote again", d.root.Name(), f.Path, err)
		}
		sum := sha256.Sum256(picture)
		b.Frames[i].SHA256, pictures = hex.EncodeToString(sum[:]), append(pictures, picture)
	}
	return &b, pictures, nil
}

// Pixels returns the threshold and the masks of a lineage's baseline.
func (d *Dir) Pixels(lineage string) evidence.PixelOptions {
	if x := d.find(lineage); x != nil {
		return x.Pixels
	}
	return evidence.PixelOptions{}
}

// Picture is the PNG of a frame, and a safe name for its file, without the extension.
type Picture struct {
	Name string
	PNG  []byte
}

// Save replaces a lineage's baseline, and returns its folder. That is named after label the first time.
func (d *Dir) Save(b evidence.Baseline, label string, pictures []Picture) (string, error) {
	x := index{
		Format: format, Name: b.Name, Lineage: b.Lineage, Renderer: b.Renderer, State: b.State, Routes: b.Routes, Pixels: b.Pixels,
		folder: fmt.Sprintf("%s-%.4x", strings.ToLower(label), sha256.Sum256([]byte(b.Lineage))),
	}
	old := d.find(b.Lineage)
	if old == nil {
		d.indexes = append(d.indexes, x)
		old = &d.indexes[len(d.indexes)-1]
	}
	x.folder = old.folder
	if err := d.root.MkdirAll(x.folder, 0o755); err != nil {
		return "", err
	}
	for i, f := range b.Frames {
		x.Frames = append(x.Frames, frame{Name: f.Name, Step: f.Step, File: pictures[i].Name + ".png"})
		if err := d.write(path.Join(x.folder, x.Frames[i].File), pictures[i].PNG); err != nil {
			return "", err
		}
	}
	data, err := json.MarshalIndent(x, "", "  ")
	if err == nil {
		err = d.write(path.Join(x.folder, indexName), append(data, '\n'))
	}
	if err != nil {
		return "", err
	}
	stale := slices.DeleteFunc(old.Frames, func(f frame) bool {
		return slices.ContainsFunc(x.Frames, func(kept frame) bool { return strings.EqualFold(kept.File, f.File) })
	})
	*old = x
	return x.folder, d.removeFrames(x.folder, stale)
}

// Remove deletes a lineage's baseline, and reports whether there was one.
func (d *Dir) Remove(lineage string) (bool, error) {
	x := d.find(lineage)
	if x == nil {
		return false, nil
	}
	err := errors.Join(d.root.Remove(path.Join(x.folder, indexName)), d.removeFrames(x.folder, x.Frames))
	_ = d.root.Remove(x.folder) // It stays if it holds files of someone else's.
	return true, err
}

func (d *Dir) removeFrames(folder string, frames []frame) error {
	for _, f := range frames {
		if err := d.root.Remove(path.Join(folder, f.File)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// write makes a file appear whole or not at all.
func (d *Dir) write(name string, data []byte) error {
	if err := d.root.WriteFile(name+".tmp", data, 0o644); err != nil {
		return err
	}
	return d.root.Rename(name+".tmp", name)
}
