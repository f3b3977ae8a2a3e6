package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/netlinkguard"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// patience ends a command or a wait that hangs. No test depends on its length.
const patience = 3 * time.Minute

// scratch outlives single tests.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "reprobox-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	configureTestcontainers()
	m.Run()
}

// binary is the program under test: REPROBOX_BIN, or this tree, installed once.
var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("REPROBOX_BIN"); path != "" {
		return path, nil
	}
	install := exec.Command("go", "install", "../cmd/reprobox")
	install.Env = append(os.Environ(), "GOBIN="+scratch, "CGO_ENABLED=0")
	if output, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go install: %w\n%s", err, output)
	}
	return filepath.Join(scratch, "reprobox"), nil
})

// user is someone at a terminal, with a working folder and a data folder of their own.
type user struct {
	t    *testing.T
	dir  string
	home string
	env  []string
}

func newUser(t *testing.T) *user {
	u := &user{t: t, dir: t.TempDir(), home: t.TempDir()}
	u.env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "REPROBOX_") && !strings.HasPrefix(setting, "REPROBOX_CHROMIUM=") && !strings.HasPrefix(setting, "REPROBOX_SANDBOX=")
	})
	return u.with("REPROBOX_HOME=" + u.home)
}

// with is the same user with more NAME=value settings in the environment.
func (u *user) with(settings ...string) *user {
	changed := *u
	changed.env = slices.Concat(u.env, settings)
	return &changed
}

// using is the same user, as a client of s.
func (u *user) using(s *server) *user {
	return u.with("REPROBOX_URL="+s.url, "REPROBOX_TOKEN="+s.token)
}

// command prepares `reprobox args...`, for tests that need its pipes or its process.
func (u *user) command(args ...string) *exec.Cmd {
	u.t.Helper()
	path, err := binary()
	must(u.t, err)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.dir, u.env, 10*time.Second
	return cmd
}

// result is how a command ended.
type result struct {
	code           int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("exit %d\nstdout:\n%s\nstderr:\n%s", r.code, r.stdout, r.stderr)
}

// try runs a command to its end, whatever its exit code.
func (u *user) try(args ...string) result {
	u.t.Helper()
	return finish(u.t, u.command(args...))
}

// run runs a command and demands an exit code.
func (u *user) run(code int, args ...string) result {
	u.t.Helper()
	r := u.try(args...)
	if r.code != code {
		u.t.Fatalf("reprobox %s: want exit %d, got %v", strings.Join(args, " "), code, r)
	}
	return r
}

// write puts a file into the working folder and returns its absolute path.
func (u *user) write(name string, data []byte) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	must(u.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(u.t, os.WriteFile(path, data, 0o644))
	return path
}

// capture makes NAME.card from a scenario and returns its absolute path.
func (u *user) capture(name string, scenario []byte) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name+".card")
	u.run(0, "capture", u.write(name+".json", scenario), "-o", path)
	return path
}

// replay is `reprobox run --json args...`.
func (u *user) replay(code int, args ...string) []evidence.Run {
	u.t.Helper()
	var runs []evidence.Run
	for line := range strings.Lines(u.run(code, append([]string{"run", "--json"}, args...)...).stdout) {
		runs = append(runs, decode[evidence.Run](u.t, line))
	}
	if len(runs) == 0 {
		u.t.Fatal("reprobox run printed no run")
	}
	return runs
}

func finish(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// A script may bring a browser of its own, while other tests start containers.
	if slices.Contains(cmd.Args, "node") {
		must(t, netlinkguard.Start(cmd))
	} else {
		must(t, cmd.Start())
	}
	var exit *exec.ExitError
	if err := cmd.Wait(); err != nil && !errors.As(err, &exit) {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func decode[T any, Text string | []byte](t *testing.T, text Text) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("decode %T: %v\n%s", value, err, text)
	}
	return value
}

// sameFrames demands that all runs drew the same frames, and at least one.
func sameFrames(t *testing.T, runs ...evidence.Run) {
	t.Helper()
	hashes := func(run evidence.Run) (list []string) {
		for _, frame := range run.Frames {
			list = append(list, frame.Name+" "+frame.SHA256)
		}
		return list
	}
	want := hashes(runs[0])
	if len(want) == 0 {
		t.Fatalf("the run drew no frame: %s %s", runs[0].Status, runs[0].Reason)
	}
	for i, run := range runs {
		if got := hashes(run); !slices.Equal(got, want) {
			t.Errorf("run %d drew\n%q\nbut run 1 drew\n%q", i+1, got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contains demands every part somewhere in text.
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
