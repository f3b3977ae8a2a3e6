package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// counterSite is the least that makes a run worth repeating: a click, a request and a frame.
type counterSite struct {
	*httptest.Server
	// holds counts the next requests for the page that get no answer. Each is told on held.
	holds atomic.Int32
	held  chan struct{}
}

func startCounterSite(t *testing.T) *counterSite {
	s := &counterSite{held: make(chan struct{}, 10)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			fmt.Fprint(w, "41")
			return
		}
		if left := s.holds.Load(); left > 0 && s.holds.CompareAndSwap(left, left-1) {
			s.held <- struct{}{}
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
			return
		}
		fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,"><p id=n></p>
<button onclick="fetch('/api/count').then(r => r.json()).then(c => n.textContent = c + 1)">Count</button>`)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *counterSite) scenario() []byte {
	return []byte(`{"name": "counter", "url": "` + s.URL + `/", "viewport": {"width": 320, "height": 320}, "steps": [
		{"action": "click", "selector": "button"}, {"action": "expect", "selector": "#n", "text": "42"}, {"action": "capture", "name": "end"}]}`)
}

// sharedCounterCard is captured once. Only runs with an app need its site.
var sharedCounterCard struct {
	sync.Mutex
	path string
}

func counterCard(t *testing.T) string {
	t.Helper()
	sharedCounterCard.Lock()
	defer sharedCounterCard.Unlock()
	if sharedCounterCard.path == "" {
		u, path := newUser(t), filepath.Join(scratch, "counter.card")
		u.run(0, "capture", u.write("counter.json", startCounterSite(t).scenario()), "-o", path)
		sharedCounterCard.path = path
	}
	return sharedCounterCard.path
}

// renamedCard returns the file of another card, which differs from base in its name.
func renamedCard(base *card.File, name string) ([]byte, error) {
	var file bytes.Buffer
	renamed := *base.Card
	renamed.Name = name
	_, err := card.Write(&file, &renamed, base)
	return file.Bytes(), err
}

func (s *server) client() *client.Client {
	c, err := client.New(s.url, client.WithToken(s.token))
	must(s.t, err)
	return c
}

// allPassAlike waits for runs, and demands that they passed with the same frames.
func (s *server) allPassAlike(ids []string) {
	s.t.Helper()
	var runs []evidence.Run
	for _, id := range ids {
		run := s.await(id)
		if runs = append(runs, run); run.Status != evidence.Passed {
			s.t.Errorf("run %s is %s: %s", id, run.Status, run.Reason)
		}
	}
	sameFrames(s.t, runs...)
}

// logged counts the lines of a server's log that tell something of a run.
func logged(log, message, runID string) (count int) {
	for line := range strings.Lines(log) {
		if strings.Contains(line, `"message":"`+message) && strings.Contains(line, `"run":"`+runID) {
			count++
		}
	}
	return count
}

// eventually waits for something that gives no sign when it happens.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// browsersIn returns the /proc folders of the processes whose command line names a
// temporary folder, as each process of a browser does with its profile.
func browsersIn(temp string) (processes []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range all {
		if line, _ := os.ReadFile(process + "/cmdline"); bytes.Contains(line, []byte(temp)) {
			processes = append(processes, process)
		}
	}
	return processes
}
