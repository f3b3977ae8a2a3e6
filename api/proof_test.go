package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestEveryCaptureIsProven(t *testing.T) {
	t.Parallel()
	b := newTestbed(t, appliance.Config{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		// No replay repeats how long the page took to load.
		asked := map[string]string{"/exact": `'/total'`, "/differs": `'/total?took=' + (performance.getEntriesByType('navigation')[0].responseStart / 7).toString(3)`}[r.URL.Path]
		if asked == "" {
			_, _ = io.WriteString(w, "NaN")
			return
		}
		_, _ = io.WriteString(w, `<p></p><script>fetch(`+asked+`).then((r) => r.text(), () => 'offline').then((t) => document.querySelector('p').append(t))</script>`)
	}))
	defer site.Close()
	capture := func(path string) client.Draft {
		steps := `{"action": "wait_for", "selector": "p:not(:empty)"}, {"action": "expect", "selector": "p", "text": "$42", "timeout_ms": 100}`
		return must(b.Capture(b.ctx, client.CaptureRequest{Scenario: b.scenario(site.URL+path, steps)}))(t)
	}
	supportOf := func(id string) card.Support { return must(b.InspectCard(b.ctx, id))(t).Support }

	draft := capture("/exact")
	id := must(b.SaveDraft(b.ctx, draft.ID, client.SaveRequest{Name: "the bug"}))(t).ID
	if support := supportOf(id); !draft.Proof.Exact || support.Level != card.Supported || !support.Proof.Exact {
		t.Errorf("a check that fails as captured gave the proof %v and the support %+v", draft.Proof, support)
	}
	if renamed := must(b.ReviseCard(b.ctx, id, client.RevisionRequest{Name: "renamed"}))(t); supportOf(renamed.ID).Proof == nil {
		t.Error("a new name cost the card its proof")
	}
	remap := client.RevisionRequest{Remaps: []card.Remap{{Pattern: "/other", Exchange: 0}}}
	if remapped := must(b.ReviseCard(b.ctx, id, remap))(t); supportOf(remapped.ID).Proof != nil {
		t.Error("a card with other answers kept its parent's proof")
	}

	draft = capture("/differs")
	for _, want := range []string{"step 2", `"NaN" in the capture and "offline" in the replay`, "/total?took="} {
		if draft.Proof.Exact || !strings.Contains(draft.Proof.Difference, want) {
			t.Errorf("the proof %q does not name %q", draft.Proof, want)
		}
	}
	if support := supportOf(must(b.SaveDraft(b.ctx, draft.ID, client.SaveRequest{}))(t).ID); support.Level != card.Limited {
		t.Errorf("a card that differs is %s", support.Level)
	}
}

func TestACardKeepsItsTimelineOnlyIfItNeedsIt(t *testing.T) {
	t.Parallel()
	b := newTestbed(t, appliance.Config{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.Path != "/" {
			ms, _ := strconv.Atoi(r.FormValue("ms"))
			<-time.After(time.Duration(ms) * time.Millisecond)
			return
		}
		// The call stands for a long task: it takes no time in a replay. After it, the short timer is due last.
		_, _ = io.WriteString(w, `<p></p><script>const seen = [], call = new XMLHttpRequest();
			const see = (what) => seen.push(what) === 2 && fetch('/seen?' + seen).then(() => document.querySelector('p').append(seen));
			setTimeout(see, 300, 'long');
			call.open('GET', '/wait' + location.search, false); call.send();
			setTimeout(see, location.search === '?ms=0' ? 400 : 100, 'short');</script>`)
	}))
	defer site.Close()
	for query, needed := range map[string]bool{"/?ms=0": false, "/?ms=400": true} {
		check := `{"action": "expect", "selector": "p", "text": "long,short", "timeout_ms": 20000}`
		draft := must(b.Capture(b.ctx, client.CaptureRequest{Scenario: b.scenario(site.URL+query, check)}))(t)
		id := must(b.SaveDraft(b.ctx, draft.ID, client.SaveRequest{}))(t).ID
		run := must(b.Run(b.ctx, client.RunRequest{Card: id}))(t)
		if !draft.Proof.Exact || run.Status != evidence.Passed || len(run.Misses) > 0 {
			t.Errorf("%s: the proof is %q, and the run %s with the misses %v", query, draft.Proof, run.Status, run.Misses)
		}
		// Changed code has no timeline, so a verdict must not compare it with a run that has.
		app := client.Options{App: site.URL}
		before := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: app}))(t).Before
		if before.Options.NoTimeline != needed || (before.Status == evidence.Passed) == needed {
			t.Errorf("%s: before a fix, the run %s with the options %+v", query, before.Status, before.Options)
		}
	}
}
