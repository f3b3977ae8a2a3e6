package stage_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func statuses(run evidence.Run) string {
	var all []string
	for _, step := range run.Steps {
		all = append(all, string(step.Status))
	}
	return strings.Join(all, " ")
}

func TestStepsThatCannotRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<button>Twin</button><button>Twin</button><button id=under>Under</button><button id=off disabled>Off</button>
		<div id=veil style="position:fixed;inset:0"></div>`, "")
	r := s.capture(t)
	for step, want := range map[string]string{
		`{'action':'click','selector':'#nothing'}`:                    "no element matches",
		`{'action':'click','target':{'role':'button','name':'Twin'}}`: "2 elements match",
		`{'action':'click','selector':'#under'}`:                      "#veil",
		`{'action':'click','selector':'#off'}`:                        "disabled",
		`{'action':'click','selector':'a[['}`:                         "selector",
		`{'action':'click','selector':'a','tab':1}`:                   "tab 1 has not opened",
		`{'action':'click','selector':'a','frame':'#none'}`:           "frame #none",
		`{'action':'press','value':'Hyper+x'}`:                        "not a modifier",
		`{'action':'goto','value':'file:///etc/hostname'}`:            "http",
	} {
		r.card.Journey = journey(t, step+`, {'action':'wait','ms':1}`)
		run := r.replay(t, evidence.Options{})
		if run.Status != evidence.Stopped || statuses(run) != "stopped skipped" || !strings.Contains(run.Steps[0].Error, want) {
			t.Errorf("%s: %s, %+v; want a stop naming %q", step, run.Status, run.Steps, want)
		}
		if len(run.Frames) != 1 || run.Frames[0].Name != "stopped" {
			t.Errorf("%s left the frames %+v", step, run.Frames)
		}
	}
}

func TestEvidence(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.script("/cart.js", "export function total(cart) {\n  return cart.items.length;\n}")
	s.text("POST /order", "ok")
	s.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		_, _ = io.WriteString(w, "a,b\n")
	})
	s.page("/", `<button>Order</button><a href=/report>Report</a><input type=file>`, `const { total } = await import('/cart.js');
		console.warn('%s of %d', 'one', 2, { three: 3 });
		$('button').onclick = () => { fetch('/order', { method: 'POST' }); fetch('/order', { method: 'POST' }); confirm('Sure?'); setTimeout(() => total({})); };
		$('input').onchange = async ({ target: { files: [file] } }) => { show(file.lastModified); log(file.name, await file.text()); };`)
	options := s.options(append(journey(t, `{'action':'expect','no_page_errors':true}, {'action':'click','selector':'button'},
		{'action':'expect','name':'once','request':'POST /order','count':1}, {'action':'expect','name':'calm','no_page_errors':true},
		{'action':'click','selector':'a'}, {'action':'upload','selector':'input','value':'files/note.txt'}`), logIs("note.txt hello")))
	options.Files = map[string]card.Blob{"files/note.txt": must(options.Blobs.Put(strings.NewReader("hello")))(t)}
	r := s.captureWith(t, options)

	for name, run := range map[string]evidence.Run{"capture": r.captured, "replay": r.replay(t, evidence.Options{})} {
		if run.Status != evidence.Failed || statuses(run) != "ok ok failed failed ok ok ok" || run.Checks[1].Actual != "2" {
			t.Fatalf("%s: %s, %s, %+v", name, run.Status, statuses(run), run.Checks)
		}
		if len(run.Console) != 2 || run.Console[0].Text != "one of 2 {three: 3}" || run.Console[0].Level != "warning" {
			t.Fatalf("%s: console %+v", name, run.Console)
		}
		if thrown := run.Console[1]; !thrown.Uncaught || thrown.Source != "cart.js:2" || !strings.Contains(thrown.Text, "TypeError") {
			t.Errorf("%s: the error is %+v", name, thrown)
		}
		if len(run.Downloads) != 1 || run.Downloads[0].Name != "report.csv" || run.Downloads[0].Size != 4 {
			t.Errorf("%s: downloads %+v", name, run.Downloads)
		}
		if want := []evidence.Dialog{{Type: "confirm", Message: "Sure?", Step: 2}}; !slices.Equal(run.Dialogs, want) {
			t.Errorf("%s: dialogs %+v", name, run.Dialogs)
		}
		script := slices.IndexFunc(r.card.Exchanges, func(x card.Exchange) bool { return x.Kind == card.KindScript })
		if !slices.ContainsFunc(run.Code, func(c evidence.Code) bool { return c.SHA256 == r.card.Exchanges[script].Response.Body.SHA256 }) {
			t.Errorf("%s: the script's hash is not in %+v", name, run.Code)
		}
	}
}

func TestReplayRepeatsTheCapturesRandomNumbers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", "", `console.log(Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(1))[0]);
		if (sessionStorage.again) log('twice'); else { sessionStorage.again = 1; await pause(300); location.reload(); }`)
	options := s.options([]card.Step{logIs("twice")})
	other := s.captureWith(t, options)
	s.sealed.Store(false)
	r := s.captureWith(t, options)
	live, replayed := r.captured.Console, r.replay(t, evidence.Options{}).Console
	if len(live) != 2 || len(replayed) != 2 || live[0].Text != replayed[0].Text || live[1].Text != replayed[1].Text {
		t.Fatalf("the capture drew %+v, its replay %+v", live, replayed)
	}
	if live[0].Text == live[1].Text || live[0].Text == other.captured.Console[0].Text {
		t.Errorf("a reload or another capture drew %s again", live[0].Text)
	}
}

func TestAnOldCardStillHasItsCookiesAndItsTime(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", "", `document.cookie = 'fresh=1; expires=' + new Date(Date.now() + 6e4).toUTCString(); console.log(new Date().getFullYear());
		await pause(200); log(document.cookie);`)
	r := s.capture(t, logIs("fresh=1"))
	r.card.StartTime = r.card.StartTime.AddDate(2001-r.card.StartTime.Year(), 0, 0)
	if run := r.replaysExactly(t, evidence.Options{}); run.Console[0].Text != "2001" {
		t.Errorf("the page saw the year %s", run.Console[0].Text)
	}
}

func TestAReplayDoesNotSleepThroughTimers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", "", `setTimeout(() => log('a day later'), 24 * 3600e3);`)
	r := s.capture(t)
	later := logIs("a day later")
	later.TimeoutMS = 25 * 3600e3
	r.card.Journey = []card.Step{later}
	r.replaysExactly(t, evidence.Options{})
}

func TestAMissFailsInThePageAndIsReported(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.text("/user", "Ada")
	s.page("/", `<input><a href=/elsewhere>Away</a>`, `$('input').oninput = async () => log(await text('/user?id=' + $('input').value).catch(() => 'failed'));`)
	r := s.capture(t, append(journey(t, `{'action':'fill','selector':'input','value':'1'}`), logIs("Ada"))...)
	r.card.Journey = append(journey(t, `{'action':'fill','selector':'input','value':'2'}`), logIs("failed"))
	r.card.Journey = append(r.card.Journey, journey(t, `{'action':'click','selector':'a'}, {'action':'expect','selector':'h1','contains':'not in the card'}`)...)
	run := r.replay(t, evidence.Options{})
	if run.Status != evidence.Passed || len(run.Misses) != 2 || run.Misses[0].Nearest != s.URL+"/user?id=1" || run.Misses[1].Step != 3 {
		t.Errorf("%s %s, misses %+v", run.Status, run.Reason, run.Misses)
	}
	if strict := r.replay(t, evidence.Options{Strict: true}); strict.Status != evidence.Failed {
		t.Errorf("a strict run %s", strict.Status)
	}
}

func TestAManualStepIsABarrier(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", `<button>Code</button>`, `$('button').onclick = () => log('entered');`)
	r := s.capture(t)
	r.card.Journey = append(journey(t, `{'action':'manual','value':'enter the code'}`), logIs("entered"))
	st := r.open(t, evidence.Options{})
	if err := st.Play(t.Context(), -1, nil); !errors.Is(err, stage.ErrManual) {
		t.Fatalf("Play gave %v", err)
	}
	if run := must(st.Evidence(t.Context()))(t); run.Status != evidence.Stopped || !strings.Contains(run.Reason, "needs a person") {
		t.Errorf("unattended, the run %s: %s", run.Status, run.Reason)
	}
	must(st.Act(t.Context(), journey(t, `{'action':'click','selector':'button'}`)[0]))(t)
	if err := st.Resume(t.Context()); err != nil {
		t.Fatal(err)
	}
	if run := play(t, st); run.Status != evidence.Passed {
		t.Errorf("resumed, the run %s: %s", run.Status, run.Reason)
	}
}

func TestActsOnObservedElementsBecomeAJourney(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.slow()
	s.page("/inner", `<button>Save</button>`, `$('button').onclick = ({ target }) => { target.remove(); setTimeout(async () => parent.postMessage(await text('/slow?ms=1')), 300); };`)
	s.page("/", `<iframe src=/inner></iframe><button id=count>Count</button>`, `let saved = 'nothing'; onmessage = ({ data }) => { saved = data; show('saved'); };
		$('#count').onclick = () => log(saved);`)
	options := s.options(nil)
	st := must(engine.Capture(t.Context(), options))(t)
	defer st.Close()

	nodes := must(st.Observe(t.Context(), page.OutlineOptions{}))(t).Nodes
	id := nodes[slices.IndexFunc(nodes, func(n page.Node) bool { return n.Name == "Save" })].ID
	click := must(st.Resolve(t.Context(), id, false))(t)
	click.Action = card.Click
	must(st.Act(t.Context(), click))(t)
	var stale *stage.Error
	if _, err := st.Resolve(t.Context(), id, false); !errors.As(err, &stale) || stale.Code != stage.CodeStaleID {
		t.Errorf("a removed element resolved with %v", err)
	}
	// The agent pauses until the page has saved; only the exchange tells a replay to wait as well.
	for !strings.Contains(page.Render(must(st.Observe(t.Context(), page.OutlineOptions{}))(t).Nodes), "saved") {
	}
	for _, step := range append(journey(t, `{'action':'click','selector':'#gone','timeout_ms':1}, {'action':'click','selector':'#count'}`), logIs("1")) {
		must(st.Act(t.Context(), step))(t)
	}
	r := recording{blobs: options.Blobs.(*card.MemoryBlobs), captured: must(st.Evidence(t.Context()))(t), card: must(st.Card(t.Context()))(t)}
	if len(r.card.Journey) != 3 || r.card.Journey[0].Frame == "" || r.card.Journey[0].Target.Name != "Save" {
		t.Fatalf("the journey is %+v", r.card.Journey)
	}
	s.sealed.Store(true)
	r.replaysExactly(t, evidence.Options{})
}
