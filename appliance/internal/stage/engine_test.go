package stage_test

import (
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func codeOf(err error) string {
	if known, is := errors.AsType[*stage.Error](err); is {
		return known.Code
	}
	return ""
}

func TestABadPageCostsOnlyItsOwnRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<button id=loop>Loop</button><button id=hoard>Hoard</button>`, `log('calm');
		$('#loop').onclick = () => { for (;;); };
		$('#hoard').onclick = () => { for (const kept = []; kept.length < 200;) kept.push(new Uint8Array(1e7).fill(1)); for (;;); };`)
	r := s.capture(t, logIs("calm"))

	for _, test := range []struct {
		button, code string
		config       stage.Config
	}{
		{"#loop", stage.CodePageHung, stage.Config{Patience: 10 * time.Second}},
		{"#hoard", stage.CodeBrowserDied, stage.Config{MemoryLimitMB: 500}},
	} {
		var restarts atomic.Int32
		test.config.Restarted = func(string) { restarts.Add(1) }
		own := stage.NewEngine(test.config)
		defer own.Close()
		open := func() *stage.Stage {
			return must(own.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs}))(t)
		}

		st := open()
		_, err := st.Act(t.Context(), journey(t, `{'action':'click','selector':'`+test.button+`'}`)[0])
		if run := must(st.Evidence(t.Context()))(t); codeOf(err) != test.code || run.Status != evidence.Errored || run.ErrorCode != test.code {
			t.Errorf("%s gave %v and a run that %s with %q", test.button, err, run.Status, run.ErrorCode)
		}
		st.Close()
		st = open()
		if run := play(t, st); run.Status != evidence.Passed || restarts.Load() != 1 {
			t.Errorf("after %s and %d restarts the next run %s: %s", test.button, restarts.Load(), run.Status, run.Reason)
		}
		st.Close()
	}
}

func TestABrowserIsReplacedAfterItsJobs(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", "", `show(Math.random(), Date.now());`)
	r := s.capture(t)
	var reasons []string
	own := stage.NewEngine(stage.Config{JobsPerBrowser: 2, Restarted: func(reason string) { reasons = append(reasons, reason) }})
	defer own.Close()
	seen := map[string]bool{}
	for range 3 {
		st := must(own.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs}))(t)
		seen[hashes(play(t, st))] = true
		st.Close()
	}
	if len(seen) != 1 || strings.Join(reasons, " ") != "worn" {
		t.Errorf("frames %v, restarts %q", seen, reasons)
	}
}

func TestCapturesThatCannotOpen(t *testing.T) {
	t.Parallel()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	options := newSite(t).options(nil)
	refused := options
	refused.AllowPage = func(string) error { return errors.New("not on the list") }
	dead, local, nowhere := options, options, options
	dead.URL, local.URL, nowhere.Environment.TimeZone = "http://"+listener.Addr().String()+"/", "file:///etc/hostname", "Mars/Olympus"
	_ = listener.Close()
	for _, test := range []struct {
		options    stage.CaptureOptions
		code, text string
	}{
		{dead, stage.CodeUnreachable, "connection refused"},
		{refused, stage.CodeUnreachable, "not on the list"},
		{local, stage.CodeBadOptions, "http"},
		{nowhere, stage.CodeBadOptions, "time zone"},
	} {
		if _, err := engine.Capture(t.Context(), test.options); codeOf(err) != test.code || !strings.Contains(err.Error(), test.text) {
			t.Errorf("got %v, want %s naming %q", err, test.code, test.text)
		}
	}
}

func TestAMissingBrowserIsNamed(t *testing.T) {
	t.Parallel()
	own := stage.NewEngine(stage.Config{Chromium: t.TempDir() + "/none"})
	defer own.Close()
	if _, err := own.Probe(t.Context()); codeOf(err) != stage.CodeNoBrowser || !strings.Contains(err.Error(), "REPROBOX_CHROMIUM") {
		t.Errorf("got %v", err)
	}
}
