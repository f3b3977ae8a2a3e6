package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

// copyTree skips what vanishes meanwhile, and deletes nothing.
func copyTree(t *testing.T, from, to, part string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(from), part, func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		switch {
		case name == "cache" || name == "queue":
			return fs.SkipDir
		case err != nil:
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		default:
			if data, err = os.ReadFile(filepath.Join(from, name)); err == nil {
				return os.WriteFile(filepath.Join(to, name), data, 0o600)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
}

// TestABackupOfABusyServerRestores copies in the order that docs/operations.md gives.
func TestABackupOfABusyServerRestores(t *testing.T) {
	t.Parallel()
	u, restored, path := newUser(t).with("REPROBOX_WORKERS=1"), newUser(t), counterCard(t)
	token := strings.TrimSpace(u.run(0, "token", "create", "ci", "--role", "run").stdout)
	s := u.serve()
	id := s.upload(path)
	var runs []string
	for range 5 {
		runs = append(runs, s.submit(id))
	}
	s.await(runs[0])
	for _, part := range []string{".", "store/runs", "store/run-index", "store/lineages", "store/cards", "store/blobs"} {
		copyTree(t, u.home, restored.home, part)
	}

	// SIGTERM ends the run that is under way, so the next start takes none over.
	s.process.stop(syscall.SIGTERM)
	if log := s.process.output(); !s.process.cmd.ProcessState.Success() || logged(log, "run started", "") != logged(log, "run ended", "") {
		t.Errorf("the server did not drain:\n%s", log)
	}

	contains(t, restored.run(3, "check", "--home", "mistyped").stderr, "no data folder", "--home")
	contains(t, restored.run(0, "check").stdout, "1 card", "0 problems")
	again := restored.serve()
	again.token = token
	again.allPassAlike(runs)
	contains(t, restored.using(again).run(3, "gc").stderr, "takes the role admin")
	contains(t, restored.run(0, "gc", "--keep", "2", "--dry-run").stdout, "Would remove 3 runs")
	if report := decode[client.GCReport](t, restored.run(0, "gc", "--keep", "0", "--json").stdout); report.Runs != 5 {
		t.Errorf("gc beside the server: %+v", report)
	}

	must(t, os.WriteFile(filepath.Join(restored.home, "store/cards", id), []byte("rot"), 0o600))
	contains(t, restored.run(1, "check").stdout, "cards/"+id, "upload the card again")
	restored.run(0, "import", path)
	restored.run(0, "check")
	viewer := strings.TrimSpace(restored.run(0, "token", "create", "viewer", "--role", "read").stdout)
	contains(t, restored.using(again).with("REPROBOX_TOKEN="+viewer).run(0, "inspect", path).stdout, "counter")
	contains(t, restored.run(0, "delete", id).stdout, "1 revision")
	restored.run(0, "check")
	restored.run(0, "token", "revoke", "ci")
	again.call(401, "GET", "/v1/cards", nil)
}
