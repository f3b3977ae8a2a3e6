package confine

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// project returns a root with a file, a folder and links, and the folder beside it.
func project(t *testing.T) (root Root, outside string) {
	t.Helper()
	top := t.TempDir()
	dir, outside := filepath.Join(top, "project"), filepath.Join(top, "project-other")
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "cards"), 0o755), os.Mkdir(outside, 0o755),
		os.WriteFile(filepath.Join(dir, "cards", "a.card"), []byte("card"), 0o644), os.WriteFile(filepath.Join(outside, "notes"), []byte("other"), 0o644),
		os.Symlink("cards", filepath.Join(dir, "in")), os.Symlink(outside, filepath.Join(dir, "out")),
		os.Symlink(filepath.Join(outside, "new"), filepath.Join(dir, "dangling")), os.Symlink(dir, filepath.Join(top, "link")))
	if err != nil {
		t.Fatal(err)
	}
	if root, err = To(filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	return root, outside
}

func code(err error) string {
	if err == nil {
		return ""
	}
	return fault.Of(err).Code
}

func TestReadingStaysInTheRoot(t *testing.T) {
	root, outside := project(t)
	for name, want := range map[string]string{
		"cards/a.card": "", "./cards/../cards/a.card": "", "in/a.card": "", filepath.Join(root.Dir(), "cards", "a.card"): "",
		"cards/b.card": fault.FileNotFound, "cards": fault.BadInput,
		"../project-other/notes": fault.OutsideRoot, "out/notes": fault.OutsideRoot, filepath.Join(outside, "notes"): fault.OutsideRoot,
		// What is missing outside is refused like what is there.
		"out/absent": fault.OutsideRoot, "../absent/deeper": fault.OutsideRoot,
	} {
		content, err := root.Read(name, 4)
		if code(err) != want || err == nil && string(content) != "card" {
			t.Errorf("%s gave %q, %v; want %q", name, content, err, want)
		}
	}
	if _, err := root.Read("cards/a.card", 3); code(err) != fault.BadInput {
		t.Errorf("a file over the limit gave %v", err)
	}
}

func TestCreateMakesOnlyNewFilesInTheRoot(t *testing.T) {
	root, outside := project(t)
	for name, want := range map[string]string{
		"new/deep/b.card": "", "in/c.card": "", "cards/a.card": fault.FileExists, "dangling": fault.FileExists,
		"out/new": fault.OutsideRoot, "../new": fault.OutsideRoot, "cards/a.card/x": fault.BadInput,
	} {
		path, size, err := root.Create(name, strings.NewReader("fresh"))
		if code(err) != want {
			t.Errorf("%s gave %v; want %q", name, err, want)
		}
		if content, _ := os.ReadFile(path); err == nil && (size != 5 || string(content) != "fresh") {
			t.Errorf("%s holds %q, in %d bytes", name, content, size)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) != 1 {
		t.Errorf("outside the root there are %v", entries)
	}
	if content, _ := root.Read("cards/a.card", 9); string(content) != "card" {
		t.Errorf("the old file holds %q", content)
	}
}

func TestAWriteThatBreaksOffLeavesNoFile(t *testing.T) {
	root, _ := project(t)
	_, _, err := root.Create("half.card", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if _, after := root.Path("half.card"); !errors.Is(err, io.ErrUnexpectedEOF) || code(after) != fault.FileNotFound {
		t.Errorf("Create gave %v, and then Path gave %v", err, after)
	}
}

func TestTheZeroRootHoldsNoFiles(t *testing.T) {
	_, readErr := Root{}.Path("confine.go")
	_, _, writeErr := Root{}.Create("new", strings.NewReader(""))
	if code(readErr) != fault.NoFiles || code(writeErr) != fault.NoFiles {
		t.Errorf("got %v and %v", readErr, writeErr)
	}
}

func TestARootIsAFolder(t *testing.T) {
	for _, name := range []string{"confine.go", "absent"} {
		if _, err := To(name); err == nil || !strings.Contains(err.Error(), "--root") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
