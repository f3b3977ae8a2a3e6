package e2e

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// server is an appliance that answers REST: a process or a container.
type server struct {
	t     *testing.T
	url   string
	token string
	// process is nil for a container.
	process *process
}

// serve starts `reprobox serve args...` on the user's data folder and waits until it is ready.
func (u *user) serve(args ...string) *server {
	u.t.Helper()
	address := "127.0.0.1:" + freePort(u.t)
	s := &server{t: u.t, url: "http://" + address, token: rand.Text()}
	cmd := u.with("REPROBOX_TOKEN=" + s.token).command(append([]string{"serve", "--listen", address}, args...)...)
	s.process = startProcess(u.t, cmd)
	awaitOK(u.t, s.url+"/readyz", s.process.ended)
	return s
}

// call sends one request with the token, demands a status, and returns the body.
// The body is a card file or JSON.
func (s *server) call(status int, method, path string, body []byte) []byte {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	must(s.t, err)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	if bytes.HasPrefix(body, []byte("PK")) {
		request.Header.Set("Content-Type", "application/zip")
	} else if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	must(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(s.t, err)
	if response.StatusCode != status {
		s.t.Fatalf("%s %s: status %d, want %d\n%s", method, path, response.StatusCode, status, answer)
	}
	return answer
}

// upload stores a card file that is new to the server and returns its id.
func (s *server) upload(path string) string {
	s.t.Helper()
	file, err := os.ReadFile(path)
	must(s.t, err)
	return decode[struct{ ID string }](s.t, s.call(201, "POST", "/v1/cards", file)).ID
}

// submit queues a run of a card and returns the run's id.
func (s *server) submit(cardID string) string {
	s.t.Helper()
	return decode[struct{ ID string }](s.t, s.call(202, "POST", "/v1/runs", fmt.Appendf(nil, `{"card":%q}`, cardID))).ID
}

// await returns a run once it has ended.
func (s *server) await(runID string) evidence.Run {
	s.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if run := decode[evidence.Run](s.t, s.call(200, "GET", "/v1/runs/"+runID+"?wait=30s", nil)); run.Status.Ended() {
			return run
		}
	}
	s.t.Fatalf("run %s never ended", runID)
	return evidence.Run{}
}

// process is a program that runs beside a test and ends with it.
type process struct {
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// startProcess starts cmd. Its output is shown if the test fails.
func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{cmd: cmd, log: filepath.Join(t.TempDir(), "log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	// A command's deadline would kill a server under a test that is merely slow.
	cmd.Cancel, cmd.WaitDelay = nil, 0
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // cmd.ProcessState keeps the outcome
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.stop(syscall.SIGTERM)
		if t.Failed() {
			t.Logf("output of %v:\n%s", cmd, p.output())
		}
	})
	return p
}

// stop sends a signal and waits for the process to end.
func (p *process) stop(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	p.wait()
}

// wait returns once the process has ended, and kills one that hangs.
func (p *process) wait() {
	defer time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	<-p.ended
}

// output is what the process has printed so far.
func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// awaitOK waits until a starting server answers url with 200. ended may be nil.
func awaitOK(t *testing.T, url string, ended <-chan struct{}) {
	t.Helper()
	client, deadline := &http.Client{Timeout: patience}, time.After(patience)
	for {
		response, err := client.Get(url)
		if err == nil {
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
			err = fmt.Errorf("%s: %s", response.Status, body)
		}
		select {
		case <-ended:
			t.Fatalf("the server ended before %s answered: %v", url, err)
		case <-deadline:
			t.Fatalf("%s never answered: %v", url, err)
		case <-time.After(25 * time.Millisecond):
		}
	}
}
