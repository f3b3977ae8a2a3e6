package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gofrs/flock"
)

// nodeModules installs what package-lock.json in dir pins, once for each
// machine, into the user's cache folder. It returns the node_modules there,
// which tests share and must not change. Make the lock file with
// `npm install --package-lock-only --omit-lockfile-registry-resolved`.
func nodeModules(t *testing.T, dir string) string {
	t.Helper()
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("this test runs packages from npm: install Node.js 20.19 or later")
	}
	manifest, err := os.ReadFile(filepath.Join(dir, "package.json"))
	must(t, err)
	pins, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	must(t, err)
	cache, err := os.UserCacheDir()
	must(t, err)
	folder := filepath.Join(cache, "reprobox-e2e", fmt.Sprintf("%s-%.8x", runtime.GOARCH, sha256.Sum256(pins)))
	must(t, os.MkdirAll(folder, 0o755))

	lock := flock.New(folder + ".lock")
	must(t, lock.Lock())
	defer lock.Close()

	modules, done := filepath.Join(folder, "node_modules"), filepath.Join(folder, "installed")
	if _, err := os.Stat(done); err == nil {
		return modules
	}
	must(t, os.WriteFile(filepath.Join(folder, "package.json"), manifest, 0o644))
	must(t, os.WriteFile(filepath.Join(folder, "package-lock.json"), pins, 0o644))
	install := exec.CommandContext(t.Context(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	install.Dir = folder
	if r := finish(t, install); r.code != 0 {
		t.Fatalf("npm ci for %s: %v", dir, r)
	}
	must(t, os.WriteFile(done, nil, 0o644))
	return modules
}
