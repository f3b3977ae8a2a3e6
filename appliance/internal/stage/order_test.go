package stage_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestAPageThatWaitsForItsStylesDoesNotWaitForTheRealClock(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.slow()
	s.page("/", `<a href=/next>Next</a>`, "")
	s.serve("/layer.css", "text/css", `output { will-change: transform }`)
	s.serve("/next", "text/html", `<!doctype html><link rel=stylesheet href=layer.css><link rel=stylesheet href="slow?ms=300"><output id=log>there</output>`)
	r := s.capture(t, append(journey(t, `{'action':'wait','ms':1}, {'action':'click','selector':'a'}`), logIs("there"))...)
	// Frames are then stamped an hour ahead of the real clock.
	r.card.Journey[0].MS = 3_600_000
	r.replaysExactly(t, evidence.Options{})
}

func TestWorkersInAtomicsWait(t *testing.T) {
	for name, c := range map[string]struct{ worker, want string }{
		"until it is woken":     {`Atomics.wait(cells, 0, 0); postMessage(cells[0] * 2);`, "42"},
		"with a long time-out":  {`Atomics.wait(cells, 0, 0, 600000); postMessage(cells[0] * 2);`, "42"},
		"in a loop that polls":  {`while (Atomics.wait(cells, 0, 0, 100) === 'timed-out'); postMessage(cells[0] * 2);`, "42"},
		"that sleeps and parks": {`Atomics.wait(cells, 0, 0); Atomics.wait(cells, 1, 0, 300); postMessage(cells[0] * 2); Atomics.wait(cells, 1, 0);`, "42"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			isolated := func(path, contentType, body string) {
				s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
					w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
					w.Header().Set("Content-Type", contentType)
					_, _ = io.WriteString(w, body)
				})
			}
			isolated("/worker.js", "text/javascript", `onmessage = ({ data: cells }) => { postMessage('ready'); `+c.worker+` };`)
			isolated("/{$}", "text/html", `<!doctype html><output id=log></output><button disabled>Go</button><script>
				const cells = new Int32Array(new SharedArrayBuffer(8)), worker = new Worker('/worker.js'), button = document.querySelector('button');
				worker.postMessage(cells);
				worker.onmessage = ({ data }) => { if (data === 'ready') button.disabled = false; else log.append(data); };
				button.onclick = () => { Atomics.store(cells, 0, 21); Atomics.notify(cells, 0); };</script>`)
			r := s.capture(t, append(journey(t, `{'action':'click','selector':'button','timeout_ms':20000}`), logIs(c.want))...)
			// The worker's answer takes no page time, so it is there as soon as the click is over.
			if run := r.replaysExactly(t, evidence.Options{}); run.Steps[1].EndMS-run.Steps[1].StartMS > 100 {
				t.Errorf("the check waited from %v to %v ms", run.Steps[1].StartMS, run.Steps[1].EndMS)
			}
		})
	}
}

func TestChunksThatCameTogetherStayTogether(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("/events", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, strings.Repeat("data: x\n\n", 12))
	})
	// The page notes whether a timer of 1 ms ran between two events, and when one of 10 ms did.
	s.page("/", "", `let seen = '', lull; const source = new EventSource('/events');
		source.onmessage = () => { seen += 'e'; setTimeout(() => { seen += 't'; }, 1);
			clearTimeout(lull); lull = setTimeout(() => { source.close(); log(seen); }, 10); };`)
	r := s.capture(t, journey(t, `{'action':'wait_for','selector':'#log:not(:empty)','timeout_ms':20000}`)...)
	// No machine can be trusted to send them 3 ms apart.
	for i := range r.card.Exchanges {
		if x := &r.card.Exchanges[i]; x.Kind == card.KindEventSource {
			at := card.Moment{MS: x.Start.MS + 50, Step: x.Start.Step}
			x.Response.At, x.Response.Chunks = at, nil
			for range 12 {
				at.MS += 3
				x.Response.Chunks = append(x.Response.Chunks, card.Chunk{At: at, Size: int64(len("data: x\n\n"))})
			}
			x.End = at
		}
	}
	r.card.Journey = append(r.card.Journey, logIs(strings.Repeat("et", 12)))
	r.replaysExactly(t, evidence.Options{})
}

func TestWorkThatNeverEndsIsAnError(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// The second request waits for the first connection to close, without being told that it is blocked.
	s.page("/", `<button>Go</button>`, `window.kept = (await once(indexedDB.open('db', 1), 'success')).target.result;
		$('button').onclick = () => { indexedDB.open('db', 2); indexedDB.open('db', 3); }; log('ready');`)
	r := s.capture(t, append([]card.Step{logIs("ready")}, journey(t, `{'action':'click','selector':'button'}`)...)...)
	st := r.open(t, evidence.Options{})
	var failure *stage.Error
	if err := st.Play(t.Context(), -1, nil); !errors.As(err, &failure) || failure.Code != stage.CodeStalled {
		t.Fatalf("the replay ended with %v", err)
	}
	run := must(st.Evidence(t.Context()))(t)
	if want := "step 2: the page waited over 10s of real time for IndexedDB"; run.Status != evidence.Errored || run.ErrorCode != "replay_stalled" || !strings.HasPrefix(run.Reason, want) {
		t.Errorf("the run is %s (%s): %s", run.Status, run.ErrorCode, run.Reason)
	}
}
