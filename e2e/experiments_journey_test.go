package e2e

import (
	"bytes"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/demo"
)

func TestAJourneyIsDrawnValidatedAndExported(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	shop := u.shopCard()
	fixed := filepath.Join(u.dir, "fixed")
	must(t, os.CopyFS(fixed, demo.Fixed()))

	t.Run("diagram", func(t *testing.T) {
		contains(t, u.run(0, "journey", shop).stdout, "/ (start)", `click button "Apply"`, `"$56.00" [failed]`)
		contains(t, u.run(0, "journey", shop, "--format", "mermaid").stdout, "stateDiagram")
		contains(t, u.run(0, "journey", shop, "--format", "svg").stdout, "<svg")
		_, err := png.Decode(bytes.NewReader([]byte(u.run(0, "journey", shop, "--format", "png").stdout)))
		must(t, err)
		contains(t, u.run(3, "journey", shop, "--format", "gif").stderr, "no format")
	})

	t.Run("validate", func(t *testing.T) {
		u.run(0, "validate", shop, "--static")
		u.run(0, "edit", shop, "--remove", "8,9", "--add", `{"action": "click", "selector": "button", "timeout_ms": 100}`, "--add", `{"action": "capture"}`, "-o", "edited.card")
		var codes []string
		for _, p := range decode[client.Validation](t, u.run(1, "validate", "edited.card", "--json").stdout).Problems {
			codes = append(codes, p.Code)
		}
		if want := []string{"no_positive_check", "target_not_unique", "unreachable_step"}; !slices.Equal(codes, want) {
			t.Errorf("problems %v, want %v", codes, want)
		}
	})

	t.Run("report", func(t *testing.T) {
		report := u.run(0, "export", shop, "--format", "markdown").stdout
		contains(t, report, "totals.js:23", "reprobox run shop.card", "1280")
		if strings.Contains(report, demo.Password) {
			t.Error("the report holds the password")
		}
	})

	t.Run("playwright", func(t *testing.T) {
		modules := nodeModules(t, "testdata/exported")
		u.run(0, "export", shop, "--format", "playwright", "-o", "tests")
		dir := filepath.Join(u.dir, "tests")
		must(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
		play := func(app string) result {
			cmd := exec.CommandContext(t.Context(), "node", filepath.Join(modules, "@playwright/test/cli.js"), "test", "--reporter=line")
			cmd.Dir, cmd.Env = dir, slices.Concat(u.env, []string{"REPROBOX_APP=" + app, "REPROBOX_CHROMIUM=" + chromium(t), "FORCE_COLOR=0"})
			return finish(t, cmd)
		}
		broken := play("")
		contains(t, broken.stdout, "1 failed", "$56.00", "Calculating…")
		if mended := play(fixed); broken.code != 1 || mended.code != 0 || !strings.Contains(mended.stdout, "1 passed") {
			t.Errorf("on the bug: %v\non the fix: %v", broken, mended)
		}
	})
}

func chromium(t *testing.T) string {
	t.Helper()
	if path := os.Getenv("REPROBOX_CHROMIUM"); path != "" {
		return path
	}
	path, err := exec.LookPath("chromium-headless-shell")
	must(t, err)
	return path
}
