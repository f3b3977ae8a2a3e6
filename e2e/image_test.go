package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

var (
	printedToken   = regexp.MustCompile(`REPROBOX_TOKEN=([\w-]{16,})`)
	sandboxWarning = regexp.MustCompile(`(?i)(warn|wrn).*sandbox`)
)

func TestImageIsAtMost750MB(t *testing.T) {
	r := finish(t, exec.Command("docker", "history", "--human=false", "--format", "{{.Size}}", image(t)))
	total := 0
	for layer := range strings.FieldsSeq(r.stdout) {
		size, err := strconv.Atoi(layer)
		must(t, err)
		total += size
	}
	if total == 0 || total > 750e6 {
		t.Errorf("the layers hold %d bytes; %v", total, r)
	}
}

// One container has no network and Chromium's sandbox; the other has a port and no sandbox.
func TestTwoContainersDrawTheSameFrames(t *testing.T) {
	t.Parallel()
	sealed, plain := startBox(t, withoutNetwork(), hardened(t)), startBox(t)
	card := newUser(t).shopCard()

	if interfaces := sealed.exec(0, "cat", "/proc/net/dev").stdout; strings.Contains(interfaces, "eth") {
		t.Fatalf("the container has a network:\n%s", interfaces)
	}
	sealed.copyIn(card, "/tmp/shop.card")
	first := decode[evidence.Run](t,
		sealed.exec(1, "reprobox", "run", "--server", "http://127.0.0.1:8420", "--json", "/tmp/shop.card").stdout)
	showsShopBug(t, first)

	second := plain.await(plain.submit(plain.upload(card)))
	showsShopBug(t, second)
	sameFrames(t, first, second)
}

func TestPlainDockerRun(t *testing.T) {
	t.Parallel()
	b := startBox(t,
		testcontainers.WithEnv(map[string]string{"REPROBOX_TOKEN": ""}),
		testcontainers.WithWaitStrategyAndDeadline(patience, wait.ForHealthCheck().WithStartupTimeout(patience)))

	if uid := b.exec(0, "id", "-u").stdout; uid != "10001\n" {
		t.Errorf("it runs as user %s", uid)
	}
	if first := b.exec(0, "cat", "/proc/1/comm").stdout; first != "tini\n" {
		t.Errorf("process 1 is %s", first)
	}
	for _, script := range []string{":lang=en", ":lang=ja", ":lang=ko", ":lang=zh-cn", ":charset=1f600:color=true"} {
		if b.exec(0, "fc-list", script).stdout == "" {
			t.Errorf("no font fits %s", script)
		}
	}
	if !sandboxWarning.MatchString(b.log()) {
		t.Error("no warning that the sandbox is off")
	}

	b.token = tokenIn(t, b.log())
	id := b.upload(newUser(t).shopCard())
	b.restart()
	b.call(200, "GET", "/v1/cards/"+id+"/file", nil)
	(&server{t: t, url: b.url}).call(401, "GET", "/v1/cards/"+id+"/file", nil)
}

func TestRequiredSandboxIsNotGivenUp(t *testing.T) {
	t.Parallel()
	r := finish(t, exec.CommandContext(t.Context(),
		"docker", "run", "--rm", "--network", "none", "--env", "REPROBOX_SANDBOX=require", image(t), "demo"))
	if r.code != 4 || !strings.Contains(r.stderr, "sandbox") {
		t.Errorf("without the seccomp profile, want exit 4 and the reason; got %v", r)
	}
}

func TestTheImageServesNothingWithoutItsSandbox(t *testing.T) {
	t.Parallel()
	r := finish(t, exec.CommandContext(t.Context(), "docker", "run", "--rm", "--network", "none", image(t)))
	if r.code != 4 {
		t.Errorf("want exit 4, got %v", r)
	}
	contains(t, r.stderr, "--security-opt seccomp=", "REPROBOX_SANDBOX=off")
}

// The options are those of the examples in docs/ci.md.
func TestACardFromElsewhereRunsInTheImageWithItsOwnProfile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.greetingCard()
	docker := func(args ...string) result {
		return finish(t, exec.CommandContext(t.Context(), "docker", append([]string{"run", "--rm", "--network", "none"}, args...)...))
	}
	profile := u.write("seccomp.json", []byte(docker(image(t), "/bin/cat", "/usr/share/reprobox/seccomp.json").stdout))
	must(t, os.Chmod(u.dir, 0o755))
	must(t, os.Chmod(filepath.Join(u.dir, "greeting.card"), 0o644))
	run := []string{"--user", "1001:1001", "-e", "REPROBOX_HOME=/tmp/data", "-v", u.dir + ":/repo", "-w", "/repo", image(t), "run", "greeting.card", "--json"}
	contains(t, docker(run...).stdout, "no_sandbox")
	confined := docker(append([]string{"--security-opt", "seccomp=" + profile, "--security-opt", "no-new-privileges", "--cap-drop", "ALL"}, run...)...)
	if run := decode[evidence.Run](t, confined.stdout); run.Status != evidence.Failed {
		t.Errorf("got %v", confined)
	}
}

func TestComposeUpNeedsNoSettings(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	compose := composeProject(t, "REPROBOX_PORT="+port)
	compose("up", "--detach", "--no-build")
	s := &server{t: t, url: "http://127.0.0.1:" + port}
	awaitOK(t, s.url+"/readyz", nil)

	if published := compose("port", "reprobox", "8420"); published != "127.0.0.1:"+port+"\n" {
		t.Errorf("the port is published on %s", published)
	}
	log := compose("logs", "--no-color")
	if sandboxWarning.MatchString(log) {
		t.Error("a warning about the sandbox")
	}
	s.token = tokenIn(t, log)
	id := s.upload(newUser(t).shopCard())

	// A new container on the same volume keeps the token and the card.
	compose("up", "--detach", "--no-build", "--force-recreate")
	awaitOK(t, s.url+"/readyz", nil)
	showsShopBug(t, s.await(s.submit(id)))

	// The kernel's word for it: an open page's processes live in a nested process namespace.
	s.call(201, "POST", "/v1/stages", fmt.Appendf(nil, `{"card":%q,"step":0}`, id))
	statuses := compose("exec", "-T", "reprobox", "sh", "-c", "cat /proc/[0-9]*/status 2>/dev/null; true")
	if !regexp.MustCompile(`NSpid:\t\d+\t\d+`).MatchString(statuses) {
		t.Error("no process is in Chromium's sandbox")
	}
}

func tokenIn(t *testing.T, log string) string {
	t.Helper()
	match := printedToken.FindStringSubmatch(log)
	if match == nil {
		t.Fatal("the first start printed no token")
	}
	return match[1]
}

// composeProject returns a function that runs compose on a project of its own,
// which is taken down when the test ends.
func composeProject(t *testing.T, settings ...string) func(args ...string) string {
	t.Helper()
	env := newUser(t).with(append(settings,
		"REPROBOX_IMAGE="+image(t), "COMPOSE_PROJECT_NAME=reprobox-test-"+strings.ToLower(rand.Text()))...).env
	program := []string{"docker", "compose"}
	if exec.Command("docker", "compose", "version").Run() != nil {
		program = []string{"docker-compose"}
		if _, err := exec.LookPath(program[0]); err != nil {
			t.Skip("this test needs `docker compose` or docker-compose")
		}
	}
	compose := func(args ...string) string {
		t.Helper()
		cmd := exec.Command(program[0], append(program[1:], args...)...)
		cmd.Dir, cmd.Env = "..", env
		r := finish(t, cmd)
		if r.code != 0 {
			t.Fatalf("%v: %v", cmd, r)
		}
		return r.stdout
	}
	t.Cleanup(func() {
		defer compose("down", "--volumes", "--timeout", "0")
		if t.Failed() {
			t.Logf("log of the containers:\n%s", compose("logs", "--no-color"))
		}
	})
	return compose
}
