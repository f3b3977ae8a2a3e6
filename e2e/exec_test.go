package e2e

import (
	"bufio"
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/netlinkguard"
)

func TestOwnBrowser(t *testing.T) {
	u := newUser(t)
	app := u.captureNotes()

	t.Run("Playwright", func(t *testing.T) {
		u := u.with("NODE_PATH=" + nodeModules(t, "testdata/playwright"))
		u.t = t
		script, err := filepath.Abs("testdata/playwright/verify.cjs")
		must(t, err)
		shell, err := exec.LookPath(cmp.Or(os.Getenv("REPROBOX_CHROMIUM"), "chromium-headless-shell"))
		must(t, err)

		r := u.run(0, "exec", app.card, "--", "node", script, shell)
		contains(t, r.stdout, "title: Notes")
		contains(t, r.stderr, "1 missed", "/api/unrecorded")

		remote, build := u.using(u.serve()), u.buildNotes("build", "<title>Notes", "<title>Rebuilt")
		r = remote.run(1, "exec", app.card, "--state", "--strict", "--app", build, "--", "node", script, shell, "state")
		contains(t, r.stdout, "title: Rebuilt")

		dying := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		defer dying.Close()
		r = remote.run(4, "exec", app.card, "--app", dying.URL, "--", "sh", "-c", `node "$@" || true`, "sh", script, shell)
		contains(t, r.stderr, "did not answer GET /")
	})

	t.Run("exit codes", func(t *testing.T) {
		u := u.with()
		u.t = t
		r := u.run(7, "exec", app.card, "--", "sh", "-c", `echo "$REPROBOX_PROXY $PWD"; cat "$REPROBOX_STORAGE_STATE"; exit 7`)
		contains(t, r.stdout, "http://127.0.0.1:", u.dir, `"cookies"`)
		contains(t, r.stderr, "nothing used the card")
		u.run(143, "exec", app.card, "--", "sh", "-c", "kill $$")
		u.run(1, "exec", app.card, "--strict", "--", "true")
		contains(t, u.run(3, "exec", app.card, "--route", "/api/none=block", "--", "true").stderr, "matched no request")
		contains(t, u.run(3, "exec", app.card, "--app", "http://127.0.0.1:"+freePort(t), "--", "true").stderr, "cannot be reached")
		contains(t, u.run(3, "exec", app.card, "--", "./missing").stderr, "cannot be run")
		contains(t, u.run(3, "exec", app.card, "true").stderr, "CARD -- COMMAND")
		contains(t, u.with("DISPLAY=", "WAYLAND_DISPLAY=").run(3, "open", app.card, "--headed").stderr, "no display")
		contains(t, u.with("DISPLAY=:0", "PATH=", "REPROBOX_CHROME=").run(3, "open", app.card, "--headed").stderr, "install Google Chrome")
	})

	t.Run("headed", func(t *testing.T) {
		u := u.with("DISPLAY=" + virtualDisplay(t))
		u.t = t
		cmd := u.command("open", app.card, "--headed", "--chrome", "chromium")
		var stderr strings.Builder
		cmd.Stderr = &stderr
		line := firstLine(t, cmd)
		must(t, cmd.Process.Signal(os.Interrupt))
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		contains(t, line, "after step 4 of 4")
		contains(t, stderr.String(), "6 requests through the proxy, 0 missed")
	})

	if n := app.requests.Load(); n != 0 {
		t.Errorf("%d requests reached the real backend", n)
	}
}

func virtualDisplay(t *testing.T) string {
	for _, program := range []string{"Xvfb", "chromium"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("this test opens a window: apt-get install xvfb chromium")
		}
	}
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1024x768x24")
	number := firstLine(t, server)
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	return ":" + number
}

// firstLine starts a command and returns the first line that it prints, or "" if it ends before.
func firstLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, netlinkguard.Start(cmd))
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	return strings.TrimSpace(line)
}
