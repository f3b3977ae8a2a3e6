package stage_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const restMarkup = `<button>Go</button><p id=out></p><p id=note hidden>Saved</p><p id=spinner hidden>Loading</p>`

// build is an app whose button runs a script.
type build string

func (b build) script() string {
	return `const $ = (s) => document.querySelector(s), get = (url, init) => fetch(url, init).then((r) => r.text());
		const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms)), order = () => get('/order', { method: 'POST' });
		$('button').onclick = async () => {` + string(b) + `};`
}

func (b build) RoundTrip(r *http.Request) (*http.Response, error) {
	kind, body := "text/html", `<!doctype html>`+restMarkup+`<script src=/app.js></script>`
	if r.URL.Path == "/app.js" {
		kind, body = "text/javascript", b.script()
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {kind}}, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
}

func captureBuild(t *testing.T, b build, checks string) recording {
	s := newSite(t)
	s.slow()
	s.text("POST /order", "ok")
	s.text("/job", "running")
	s.HandleFunc("/news", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		for _, text := range r.URL.Query()["says"] {
			time.Sleep(400 * time.Millisecond) // The server's own pace, which the card keeps.
			_ = socket.Write(r.Context(), websocket.MessageText, []byte(text))
		}
		_, _, _ = socket.Read(r.Context())
	})
	s.serve("/{$}", "text/html", `<!doctype html>`+restMarkup+`<script src=/app.js></script>`)
	s.script("/app.js", b.script())
	return s.capture(t, journey(t, `{'action':'click','selector':'button'},`+checks)...)
}

func (r recording) on(t *testing.T, b build) evidence.Run {
	st := must(engine.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs, Run: evidence.Options{App: "build"}, App: b}))(t)
	defer st.Close()
	return play(t, st)
}

func TestChecksAreJudgedAtRest(t *testing.T) {
	t.Parallel()
	const total, visible = `{'action':'expect','selector':'#out','text':'600'}`, `{'action':'expect','selector':'#note','state':'visible','timeout_ms':1500}`
	const answer = `await get('/slow?ms=600')`
	for name, test := range map[string]struct {
		captured build
		checks   string
		right    []build
		// wrong holds what the first failed check finds in each build.
		wrong map[build]string
	}{
		"a placeholder": {
			`out.textContent = '600';` + answer + `; out.textContent = 'NaN'`, total,
			[]build{`out.textContent = ` + answer, `out.textContent = '600';` + answer + `; out.textContent = ''; await pause(50); out.textContent = '600'`},
			map[build]string{`out.textContent = '600'; await pause(100);` + answer + `; await pause(100); out.textContent = 'late'`: "late"},
		},
		"a placeholder before the next step": {
			answer + `; out.textContent = 'NaN'`, `{'action':'expect','selector':'#out','text':'600','timeout_ms':1500}, {'action':'hover','selector':'button'}`,
			[]build{`out.textContent = ` + answer},
			map[build]string{`out.textContent = '600';` + answer + `; out.textContent = 'NaN'`: "NaN"},
		},
		"a second order": {
			`order(); await pause(300); order()`, `{'action':'expect','request':'POST /order','count':1}`,
			[]build{`order()`}, map[build]string{`order(); await pause(1200); order()`: "2"},
		},
		"a late error": {
			`null.total`, `{'action':'expect','no_page_errors':true}`,
			[]build{``}, map[build]string{`await pause(800); throw 'late'`: "late"},
		},
		"toasts, polls and fades": {
			`get('/news'); get('/slow?ms=1200'); for (;; await pause(100)) await get('/job')`, visible,
			[]build{
				`get('/news'); get('/slow?ms=1200'); note.hidden = false; await pause(400); note.hidden = true`,
				`for (let n = 0; ; n++, await pause(100)) { await get('/job'); note.hidden = n > 8; }`,
				`note.hidden = false; note.animate({ opacity: [0, 1] }, { duration: 300, delay: 300, fill: 'both' })`,
			},
			map[build]string{`note.hidden = false; note.style.opacity = 0`: "transparent"},
		},
		"a spinner": {
			`out.textContent = ` + answer, `{'action':'expect','selector':'#spinner','state':'visible','timeout_ms':200},` + total,
			[]build{`spinner.hidden = false; out.textContent = ` + answer + `; spinner.hidden = true`}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := captureBuild(t, test.captured, test.checks)
			if r.captured.Status != evidence.Failed {
				t.Fatalf("the capture %s: %+v", r.captured.Status, r.captured.Checks)
			}
			for _, r.card.Format = range []int{card.Format, card.FirstFormat} {
				for _, b := range test.right {
					if run := r.on(t, b); run.Status != evidence.Passed {
						t.Errorf("format %d: %s\n%s: %s", r.card.Format, b, run.Status, run.Reason)
					}
				}
				for b, found := range test.wrong {
					if run := r.on(t, b); run.Status != evidence.Failed || !strings.Contains(run.Checks[0].Actual, found) || run.Steps[1].Status != card.StepFailed {
						t.Errorf("format %d: %s\n%s: %+v", r.card.Format, b, run.Status, run.Checks)
					}
				}
			}
		})
	}
}

func TestLateDataThatReplacesAPlaceholderFailsItsCheck(t *testing.T) {
	t.Parallel()
	const total = `{'action':'expect','selector':'#out','text':'600'}`
	for name, data := range map[string]build{
		"a late request":   `await pause(600); const got = await get('/slow?ms=600');`,
		"a socket message": `const got = await new Promise((resolve) => { new WebSocket('/socket?says=600').onmessage = ({ data }) => resolve(data); });`,
	} {
		const placeholder, right, wrong = `out.textContent = '600';`, `out.textContent = got`, `out.textContent = 'NaN'`
		for variant, c := range map[string]struct {
			captured build
			checks   string
		}{
			"last":               {data + wrong, total},
			"before a step":      {data + wrong, total + `, {'action':'hover','selector':'button'}`},
			"passed when caught": {data + right, total},
		} {
			t.Run(name+", "+variant, func(t *testing.T) {
				t.Parallel()
				r := captureBuild(t, c.captured, c.checks)
				for b, want := range map[build]evidence.Status{
					data + right: evidence.Passed, placeholder + data + right: evidence.Passed, placeholder + data + wrong: evidence.Failed,
					// A toast leaves, and a label goes back by a timer.
					placeholder + data + `out.textContent = ''`:                                  evidence.Passed,
					placeholder + `setTimeout(() => { out.textContent = 'Copy'; }, 200);` + data: evidence.Passed,
				} {
					if run := r.on(t, b); run.Status != want {
						t.Errorf("%s\n%s: %+v", b, run.Status, run.Checks)
					}
				}
			})
		}
	}
}

func TestAValueThatAMessageBroughtMayMoveOn(t *testing.T) {
	t.Parallel()
	feed := func(show build) build {
		return `new WebSocket('/socket?says=1&says=2').onmessage = ({ data }) => { out.textContent = ` + show + `; };`
	}
	r := captureBuild(t, feed(`data`), `{'action':'expect','selector':'#out','text':'$1'}`)
	if run := r.on(t, feed(`'$' + data`)); run.Status != evidence.Passed {
		t.Errorf("%s: %+v", run.Status, run.Checks)
	}
}

func TestARunOfAnAppEndsWithTheClosingStretch(t *testing.T) {
	t.Parallel()
	r := captureBuild(t, `note.hidden = false; await pause(1000); order()`, `{'action':'wait_for','selector':'#note'}`)
	if !slices.ContainsFunc(r.card.Exchanges, func(x card.Exchange) bool { return x.Request.Method == http.MethodPost }) {
		t.Error("the capture ended before the late order")
	}
	run := r.on(t, `note.hidden = false; await pause(1000); note.hidden = true; order(); fetch('/order/7', { method: 'DELETE' }).catch(() => {}); throw 'late'`)
	if len(run.Misses) != 1 || run.Misses[0].Method != http.MethodDelete || !slices.ContainsFunc(run.Console, func(e card.ConsoleEntry) bool { return e.Uncaught }) {
		t.Errorf("misses %+v, console %+v", run.Misses, run.Console)
	}
	if !strings.Contains(run.Outline, "Saved") {
		t.Errorf("the outline is not that of the last frame:\n%s", run.Outline)
	}
}

func TestATransparentElementIsClickedOnlyIfThePointerRevealsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<style>button, input { opacity: 0 } #shy { transition: opacity 200ms } #shy:hover { opacity: 1 }</style>
		<button id=shy>Edit</button><input type=checkbox><button id=lost>Pay</button>`, `onclick = ({ target }) => log(target.id || target.type);`)
	r := s.capture(t, slices.Concat(journey(t, `{'action':'click','selector':'#shy'}, {'action':'check','selector':'input'}`),
		[]card.Step{logIs("shy checkbox")}, journey(t, `{'action':'click','selector':'#lost','timeout_ms':100}`))...)
	if run := r.replay(t, evidence.Options{}); statuses(run) != "ok ok ok stopped" || !strings.Contains(run.Reason, "transparent") {
		t.Errorf("%s: %s", statuses(run), run.Reason)
	}
}
