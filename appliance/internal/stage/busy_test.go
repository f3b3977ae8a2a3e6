package stage_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// spin keeps the page's thread for that many ms, as a slow machine would.
const spin = `const spin = (ms) => { for (const end = performance.now() + ms; performance.now() < end;); };`

// reports has a page send what it has seen, so that a replay in another order misses.
func (s *site) reports() { s.text("POST /seen", "sent") }

func TestScriptsThatReachABusyPageRunInTheSameOrder(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.reports()
	for i := range 6 {
		// The first take longest to compile.
		s.script(fmt.Sprintf("/widget%d.js", i), "export const parts = ["+strings.Repeat("() => 1,", (5-i)*20_000)+"];")
	}
	// Like React, the page draws in a task of its own all the widgets that it has by then.
	s.page("/", "", spin+`const seen = [], { port1, port2 } = new MessageChannel();
		let loaded = [];
		port1.onmessage = async () => {
		  seen.push(loaded.sort().join('+')); loaded = [];
		  if (seen.join('+').length === 11) log(await text('/seen', { method: 'POST', body: seen.join(' ') }));
		};
		for (let i = 0; i < 6; i++) import('/widget' + i + '.js').then(() => { if (loaded.push(i) === 1) port2.postMessage(0); spin(50); });
		setTimeout(spin, 0, 300);`)
	s.capture(t, logIs("sent")).replaysExactly(t, evidence.Options{})
}

func TestAStepWaitsForTheWorkOfTheOneBefore(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.reports()
	// The first click's work comes in slices, between which the second could get in.
	s.page("/", "<button id=work>Work</button><button id=send>Send</button>", spin+`const { port1, port2 } = new MessageChannel();
		let slices = 0;
		port1.onmessage = () => { spin(5); if (++slices < 100) port2.postMessage(0); };
		$('#work').onclick = () => port2.postMessage(0);
		$('#send').onclick = async () => log(slices, await text('/seen', { method: 'POST', body: slices }));`)
	steps := journey(t, `{'action':'click','selector':'#work'}, {'action':'click','selector':'#send'}`)
	s.capture(t, append(steps, logIs("100 sent"))...).replaysExactly(t, evidence.Options{})
}

func TestAStepDoesNotOvertakeScriptsThatHaveCome(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.reports()
	// Each compiles off the page's thread, which is idle meanwhile.
	s.script("/widget.js", "export const parts = ["+strings.Repeat("() => 1,", 20_000)+"];")
	s.page("/", "<input>", spin+`const seen = []; let loaded = 0;
		for (let i = 0; i < 30; i++) import('/widget.js?' + i).then(() => { spin(10); loaded++; });
		$('input').onkeydown = async () => {
		  if (seen.push(loaded) === 8) log(await text('/seen', { method: 'POST', body: seen.join() }));
		};`)
	keys := slices.Repeat(journey(t, `{'action':'press','selector':'input','value':'a'}`), 8)
	s.capture(t, append(keys, logIs("sent"))...).replaysExactly(t, evidence.Options{})
}

func TestNoDataComesBetweenAKeysWayDownAndUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.reports()
	down := make(chan struct{})
	s.HandleFunc("/down", func(http.ResponseWriter, *http.Request) { close(down) })
	s.HandleFunc("/news", func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-down:
			_, _ = io.WriteString(w, "news")
		case <-r.Context().Done():
		}
	})
	s.page("/", "<input hidden>", spin+`const seen = [], news = await fetch('/news');
		const see = async (what) => { if (seen.push(what) === 2) log(await text('/seen', { method: 'POST', body: seen.join() })); };
		news.text().then(see);
		$('input').onkeydown = () => { const call = new XMLHttpRequest(); call.open('GET', '/down', false); call.send(); spin(50); };
		$('input').onkeyup = () => see('up');
		$('input').hidden = false;`)
	press := journey(t, `{'action':'press','selector':'input','value':'a','timeout_ms':20000}`)
	s.capture(t, append(press, logIs("sent"))...).replaysExactly(t, evidence.Options{})
}

func TestAPageThatNeverRestsStillGetsItsScripts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.script("/link.js", "export const next = 1;")
	s.page("/", "", `const { port1, port2 } = new MessageChannel();
		(port1.onmessage = () => port2.postMessage(0))();
		let links = 0;
		while (links < 10) links += (await import('/link.js?' + links)).next;
		port1.close(); log(links);`)
	if run := s.capture(t, logIs("10")).captured; run.Status != evidence.Passed {
		t.Error(run.Reason)
	}
}

func TestAStreamReaderGetsEachPartWhole(t *testing.T) {
	const size = 3 << 20
	for name, read := range map[string]string{
		"a reader":   `const reader = body.getReader(); for (let r; !(r = await reader.read()).done;) sizes.push(r.value.length); reader.releaseLock();`,
		"a loop":     `for await (const piece of body) sizes.push(piece.length);`,
		"a decoder":  `for await (const piece of body.pipeThrough(new TextDecoderStream())) sizes.push(piece.length);`,
		"own buffer": `const reader = body.getReader({ mode: 'byob' }); for (let r; !(r = await reader.read(new Uint8Array(4 << 20))).done;) sizes.push(r.value.length);`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.Repeat("x", size)) })
			s.page("/", "", `const { body } = await fetch('/large'), sizes = [];`+read+`show(sizes); log(sizes.reduce((a, b) => a + b));`)
			r := s.capture(t, logIs(fmt.Sprint(size)))
			for _, x := range r.card.Exchanges {
				x.Response.Chunks = nil
			}
			r.card.Journey = append(r.card.Journey, journey(t, fmt.Sprintf(`{'action':'expect','selector':'#noise','text':'%d'}`, size))...)
			r.replaysExactly(t, evidence.Options{})
		})
	}
}

func TestTimeThatTheCaptureSpentComputingPassesOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.reports()
	// In a replay the clock jumps over the long task, and the timer then takes its four seconds.
	s.page("/", "<button hidden>Send</button>", spin+`setTimeout(() => { $('button').hidden = false; }, 4000);
		setInterval(() => new Date(), 100);
		$('button').onclick = async () => log(await text('/seen', { method: 'POST', body: await crypto.subtle.digest('SHA-1', Float64Array.of(Date.now())) }));
		await pause(0); spin(4000); text('/seen', { method: 'POST', body: Date.now() });`)
	r := s.capture(t, append(journey(t, `{'action':'wait_for','selector':'button','timeout_ms':30000}, {'action':'click','selector':'button'}`), logIs("sent"))...)
	r.replaysExactly(t, evidence.Options{})
	if got := r.card.Limitations; len(got) != 1 || got[0].Code != "late_timers" {
		t.Errorf("the limitations are %+v", got)
	}
}
