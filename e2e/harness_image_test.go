package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
)

const apiPort = "8420/tcp"

// configureTestcontainers keeps it from pulling its reaper, which needs a
// registry; every test removes its own containers.
func configureTestcontainers() {
	for name, value := range map[string]string{
		"TESTCONTAINERS_RYUK_DISABLED": "true",
		"TESTCONTAINERS_HOST_OVERRIDE": "127.0.0.1",
	} {
		if os.Getenv(name) == "" {
			os.Setenv(name, value)
		}
	}
}

var (
	engineAnswers = sync.OnceValue(func() bool { return exec.Command("docker", "info").Run() == nil })

	// buildImage returns an id, because another checkout may move the tag.
	buildImage = sync.OnceValues(func() (string, error) {
		idFile := filepath.Join(scratch, "image-id")
		output, err := exec.Command("../images/build.sh", "--for-tests", "-t", "reprobox:test", "--iidfile", idFile).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("build the image: %w\n%s", err, output)
		}
		os.Stderr.Write(output)
		id, err := os.ReadFile(idFile)
		return string(id), err
	})
)

// image is the image under test: REPROBOX_IMAGE, or this tree, built once.
func image(t *testing.T) string {
	t.Helper()
	if !engineAnswers() {
		t.Skip("this test runs the image, and no Docker engine answers `docker info`")
	}
	if name := os.Getenv("REPROBOX_IMAGE"); name != "" {
		return name
	}
	id, err := buildImage()
	must(t, err)
	return id
}

// box is a container of the image. Its server has a URL only when its port is published.
type box struct {
	*server
	container *testcontainers.DockerContainer
}

// startBox starts the image with a token and no sandbox, waits until it is ready, and removes it
// when the test ends. Its log is shown if the test fails. Later options win.
func startBox(t *testing.T, options ...testcontainers.ContainerCustomizer) *box {
	t.Helper()
	b := &box{server: &server{t: t, token: rand.Text()}}
	defaults := []testcontainers.ContainerCustomizer{
		testcontainers.WithEnv(map[string]string{"REPROBOX_TOKEN": b.token, "REPROBOX_SANDBOX": "off"}),
		testcontainers.WithWaitStrategyAndDeadline(patience, wait.ForExec([]string{"reprobox", "health"}).WithStartupTimeout(patience)),
		testcontainers.WithExposedPorts(apiPort),
		withHostConfig(func(host *container.HostConfig) {
			host.PortBindings = network.PortMap{network.MustParsePort(apiPort): {{HostIP: netip.MustParseAddr("127.0.0.1")}}}
		}),
	}
	var err error
	b.container, err = testcontainers.Run(t.Context(), image(t), append(defaults, options...)...)
	testcontainers.CleanupContainer(t, b.container, testcontainers.StopTimeout(0))
	t.Cleanup(func() {
		if t.Failed() && b.container != nil {
			t.Logf("log of container %.12s:\n%s", b.container.ID, b.log())
		}
	})
	must(t, err)
	b.findURL()
	return b
}

// withHostConfig adds to what earlier options set.
func withHostConfig(change func(*container.HostConfig)) testcontainers.CustomizeRequestOption {
	return func(request *testcontainers.GenericContainerRequest) error {
		earlier := request.HostConfigModifier
		request.HostConfigModifier = func(host *container.HostConfig) {
			if earlier != nil {
				earlier(host)
			}
			change(host)
		}
		return nil
	}
}

// withoutNetwork leaves the container its loopback alone.
func withoutNetwork() testcontainers.CustomizeRequestOption {
	return func(request *testcontainers.GenericContainerRequest) error {
		request.ExposedPorts = nil
		return withHostConfig(func(host *container.HostConfig) { host.NetworkMode = "none" })(request)
	}
}

// hardened runs the container as compose.yaml does.
func hardened(t *testing.T) testcontainers.CustomizeRequestOption {
	profile, err := os.ReadFile("../images/seccomp.json")
	must(t, err)
	return func(request *testcontainers.GenericContainerRequest) error {
		delete(request.Env, "REPROBOX_SANDBOX")
		return withHostConfig(func(host *container.HostConfig) {
			host.SecurityOpt = []string{"no-new-privileges:true", "seccomp=" + string(profile)}
			host.CapDrop = []string{"ALL"}
			host.ReadonlyRootfs = true
			host.Tmpfs = map[string]string{"/tmp": ""}
		})(request)
	}
}

func (b *box) findURL() {
	b.t.Helper()
	facts, err := b.container.Inspect(b.t.Context())
	must(b.t, err)
	if bindings := facts.NetworkSettings.Ports[network.MustParsePort(apiPort)]; len(bindings) > 0 {
		b.url = "http://127.0.0.1:" + bindings[0].HostPort
	}
}

func (b *box) restart() {
	b.t.Helper()
	must(b.t, b.container.Stop(b.t.Context(), nil))
	must(b.t, b.container.Start(b.t.Context()))
	b.findURL()
}

// exec is `docker exec`, and demands an exit code.
func (b *box) exec(code int, command ...string) result {
	b.t.Helper()
	r := finish(b.t, exec.CommandContext(b.t.Context(), "docker", append([]string{"exec", b.container.ID}, command...)...))
	if r.code != code {
		b.t.Fatalf("%s: want exit %d, got %v", strings.Join(command, " "), code, r)
	}
	return r
}

// copyIn works under a read-only root too, which `docker cp` does not.
func (b *box) copyIn(from, to string) {
	b.t.Helper()
	file, err := os.Open(from)
	must(b.t, err)
	defer file.Close()
	cmd := exec.CommandContext(b.t.Context(), "docker", "exec", "--interactive", b.container.ID, "dd", "of="+to)
	cmd.Stdin = file
	if r := finish(b.t, cmd); r.code != 0 {
		b.t.Fatalf("copy %s into the container: %v", from, r)
	}
}

func (b *box) log() string {
	reader, err := b.container.Logs(context.Background())
	if err != nil {
		return "no log: " + err.Error()
	}
	defer reader.Close()
	text, _ := io.ReadAll(reader)
	return string(text)
}
