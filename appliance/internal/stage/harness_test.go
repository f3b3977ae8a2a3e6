package stage_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

var (
	engine  *stage.Engine
	repeats = flag.Int("repeats", 3, "how often each card is replayed to compare its frames")
	cold    = flag.Bool("cold", false, "start a new browser for each replay")
)

func TestMain(m *testing.M) {
	flag.Parse()
	config := stage.Config{Spare: 2}
	if *cold {
		config = stage.Config{JobsPerBrowser: 1}
	}
	engine = stage.NewEngine(config)
	code := m.Run()
	engine.Close()
	if err := goleak.Find(); code == 0 && err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// site is an app on two origins. Once sealed, a request to it fails the test.
type site struct {
	*http.ServeMux
	// URL is on 127.0.0.1, and Other is the same server as another site.
	URL, Other string
	sealed     atomic.Bool
}

func newSite(t testing.TB) *site {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	s := &site{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.sealed.Load() {
			t.Errorf("a replay reached the server: %s %s", r.Method, r.URL)
		}
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL, s.Other = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return s
}

func (s *site) serve(pattern, contentType, body string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
}

// page serves markup and a module. log() adds a word to #log, which checks
// read; show() adds a line to #noise, which only the pixels see.
func (s *site) page(path, markup, script string) {
	if strings.HasSuffix(path, "/") {
		path += "{$}"
	}
	s.serve(path, "text/html; charset=utf-8", `<!doctype html><body style="font:15px sans-serif">
<output id=log style="position:fixed;top:0;right:0"></output><pre id=noise></pre>`+markup+`<script type=module>
const $ = (selector) => document.querySelector(selector);
const log = (...words) => $('#log').append(words.join(' ') + ' ');
const show = (...words) => $('#noise').append(words.join(' ') + '\n');
const text = (url, init) => fetch(url, init).then((response) => response.text());
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
`+script+`</script>`)
}

func (s *site) script(path, source string) { s.serve(path, "text/javascript", source) }
func (s *site) text(pattern, body string)  { s.serve(pattern, "text/plain", body) }

// slow answers /slow?ms=N with N, after that long.
func (s *site) slow() {
	s.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		delay, _ := time.ParseDuration(r.FormValue("ms") + "ms")
		select {
		case <-time.After(delay):
			_, _ = io.WriteString(w, r.FormValue("ms"))
		case <-r.Context().Done():
		}
	})
}

// journey reads steps from JSON in which ' stands for ".
func journey(t testing.TB, steps string) []card.Step {
	t.Helper()
	var parsed []card.Step
	if err := json.Unmarshal([]byte("["+strings.ReplaceAll(steps, "'", `"`)+"]"), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func logIs(want string) card.Step {
	// Page time is free in a replay, and the capture must not fail on a busy machine.
	return card.Step{Action: card.Expect, Name: "log", Element: card.Element{Selector: "#log"}, Text: &want, TimeoutMS: 20_000}
}

// recording is a captured card with its blobs.
type recording struct {
	card     *card.Card
	blobs    *card.MemoryBlobs
	captured evidence.Run
}

func (s *site) options(steps []card.Step) stage.CaptureOptions {
	environment := card.DefaultEnvironment()
	environment.Viewport = card.Viewport{Width: 640, Height: 480}
	return stage.CaptureOptions{URL: s.URL + "/", Environment: environment, Journey: steps, Blobs: new(card.MemoryBlobs), Dial: new(net.Dialer).DialContext}
}

// capture records a journey and seals the site.
func (s *site) capture(t testing.TB, steps ...card.Step) recording {
	t.Helper()
	return s.captureWith(t, s.options(steps))
}

func (s *site) captureWith(t testing.TB, options stage.CaptureOptions) recording {
	t.Helper()
	st := must(engine.Capture(t.Context(), options))(t)
	defer st.Close()
	r := recording{blobs: options.Blobs.(*card.MemoryBlobs), captured: play(t, st)}
	r.card = must(st.Card(t.Context()))(t)
	s.sealed.Store(true)
	r.card.Name, r.card.Lineage = "test", card.NewLineage()
	if _, err := card.Write(io.Discard, r.card, r.blobs); err != nil {
		t.Fatalf("the captured card is not valid: %v", err)
	}
	return r
}

func (r recording) open(t testing.TB, options evidence.Options) *stage.Stage {
	t.Helper()
	st := must(engine.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs, Run: options}))(t)
	t.Cleanup(st.Close)
	return st
}

func (r recording) replay(t testing.TB, options evidence.Options) evidence.Run {
	t.Helper()
	st := r.open(t, options)
	defer st.Close()
	return play(t, st)
}

func play(t testing.TB, st *stage.Stage) evidence.Run {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	if err := st.Play(ctx, -1, nil); err != nil {
		t.Fatal(err)
	}
	return must(st.Evidence(ctx))(t)
}

// replaysExactly fails unless every replay passes, with no miss and no warning,
// in the same page time and with the same frames and decisions.
func (r recording) replaysExactly(t testing.TB, options evidence.Options) evidence.Run {
	t.Helper()
	if r.captured.Status != evidence.Passed {
		t.Fatalf("the capture %s: %s\nconsole: %+v", r.captured.Status, r.captured.Reason, r.captured.Console)
	}
	var first evidence.Run
	options.Decisions = true
	for i := range *repeats {
		run := r.replay(t, options)
		if run.Status != evidence.Passed || len(run.Misses) > 0 || len(run.Warnings) > 0 {
			t.Fatalf("replay %d %s: %s\nmisses: %+v\nwarnings: %q\nconsole: %+v", i, run.Status, run.Reason, run.Misses, run.Warnings, run.Console)
		}
		if i == 0 {
			first = run
		} else if run.PageMS != first.PageMS || hashes(run) != hashes(first) {
			t.Fatalf("replay %d differs from the first:\n%s\n%s", i, r.describe(t, first), r.describe(t, run))
		} else if other := evidence.FirstOtherDecision(first.Decisions, run.Decisions); other != "" || len(run.Decisions) == 0 {
			t.Fatalf("replay %d parts from the first at %s:\n%s\n\n%s", i, other, strings.Join(first.Decisions, "\n"), strings.Join(run.Decisions, "\n"))
		}
	}
	return first
}

// describe also leaves the run's frames among the test's artifacts.
func (r recording) describe(t testing.TB, run evidence.Run) string {
	for _, frame := range run.Frames {
		picture := must(card.ReadBlob(r.blobs, &card.Blob{SHA256: frame.SHA256}))(t)
		_ = os.WriteFile(filepath.Join(t.ArtifactDir(), frame.SHA256[:12]+".png"), picture, 0o600)
	}
	return fmt.Sprintf("%v ms %s\n%s\n%s", run.PageMS, hashes(run), run.Outline, strings.Join(run.Decisions, "\n"))
}

func hashes(run evidence.Run) string {
	var all []string
	for _, frame := range run.Frames {
		all = append(all, frame.Name+"="+frame.SHA256[:12])
	}
	return strings.Join(all, " ")
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
