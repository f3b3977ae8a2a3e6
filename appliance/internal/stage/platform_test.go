package stage_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"golang.org/x/image/font/gofont/gomonobold"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestPlatformFeatures(t *testing.T) {
	replayApps(t, map[string]app{
		"a web font and webgl": {
			setUp:  func(s *site) { s.serve("/mono.ttf", "font/ttf", string(gomonobold.TTF)) },
			markup: `<style>@font-face { font-family: Late; src: url(/mono.ttf); font-display: swap }</style><h1 style="font-family: Late">Letters</h1><canvas></canvas>`,
			script: `const gl = $('canvas').getContext('webgl');
				(function paint(time) { gl.clearColor(time / 900 % 1, 0.5, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT); requestAnimationFrame(paint); })(0);
				await document.fonts.load('9px Late'); show(performance.now(), $('h1').offsetHeight); log(document.fonts.check('9px Late'));`,
			want: "true", moves: true,
		},
		"a page that waits for its first paint, after a long task": {
			script: `for (let sum = 0, i = 0; i < 1e8; i++) sum += i;
				const painted = (buffered) => new Promise((resolve) => new PerformanceObserver((list) => {
				  for (const entry of list.getEntriesByName('first-contentful-paint')) resolve(entry);
				}).observe({ type: 'paint', buffered }));
				const first = painted(false);
				await pause(100); show('content'); show((await first).startTime, performance.now());
				log((await painted(true)).name, performance.getEntriesByType('paint').length);`,
			want: "first-contentful-paint 2",
		},
		"a view transition": {
			markup: `<style>::view-transition-old(root), ::view-transition-new(root) { animation-duration: 5s }</style><h1>Before</h1>`,
			script: `await pause(100); await document.startViewTransition(() => { $('h1').textContent = 'After'; }).ready; show(performance.now()); log('begun');`,
			want:   "begun", moves: true,
		},
		"a document that is streamed, after a refresh": {
			setUp: func(s *site) {
				s.HandleFunc("/streamed", func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", "text/html")
					_, _ = io.WriteString(w, `<!doctype html><p id=log>shell</p><script>log.dataset.at = performance.now()</script>`)
					_ = http.NewResponseController(w).Flush()
					time.Sleep(400 * time.Millisecond)
					_, _ = io.WriteString(w, `<script>log.append(' rest'); document.write(log.dataset.at, ' ', performance.now())</script>`)
				})
			},
			markup: `<meta http-equiv=refresh content="1; url=/streamed">`,
			want:   "shell rest",
		},
		"a worker behind a message port that draws": {
			setUp: func(s *site) {
				s.script("/worker.js", `onmessage = ({ data: canvas, ports: [port] }) => { const request = new XMLHttpRequest();
					request.open('GET', '/slow?ms=3', false); request.send();
					port.onmessage = async ({ data }) => { const context = canvas.getContext('2d'); context.fillRect(Math.random() * 200, 0, 50, 50);
					  const picture = canvas.transferToImageBitmap(); port.postMessage([data + request.responseText, picture], [picture]); }; };`)
			},
			markup: `<canvas></canvas>`,
			script: `const { port1, port2 } = new MessageChannel(), canvas = new OffscreenCanvas(300, 150); port1.start();
				new Worker('/worker.js').postMessage(canvas, [canvas, port2]);
				for (const word of ['a', 'b']) { port1.postMessage(word); const { data } = await once(port1, 'message');
				  $('canvas').getContext('2d').drawImage(data[1], 0, 0); show(performance.now()); log(data[0]); }`,
			want: "a3 b3",
		},
		"a request that times out, and a wrong password": {
			setUp: func(s *site) {
				s.HandleFunc("/guarded", func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
					http.Error(w, "no", http.StatusUnauthorized)
				})
			},
			script: `const request = new XMLHttpRequest(); request.open('GET', '/slow?ms=99999'); request.timeout = 300; request.send();
				await once(request, 'timeout'); show(performance.now()); log('late', (await fetch('/guarded')).status);`,
			want: "late 401",
		},
		"files that the page saves, and a question before it leaves": {
			setUp: func(s *site) {
				s.text("/notes.txt", "notes")
				s.page("/away", "", `log('away');`)
			},
			markup: `<a id=made download=made.txt>Made</a> <a id=served href=/notes.txt download>Served</a> <a id=leave href=/away>Leave</a>`,
			script: `$('#made').href = URL.createObjectURL(new Blob(['made'])); onbeforeunload = (event) => event.preventDefault();
				onpagehide = () => navigator.sendBeacon('/slow?ms=0', 'bye');`,
			steps: `{'action':'click','selector':'#made'}, {'action':'click','selector':'#served'}, {'action':'wait','ms':100}, {'action':'click','selector':'#leave'}`,
			want:  "away",
		},
		"a frame that is written by script, and one that navigates itself": {
			setUp: func(s *site) {
				s.page("/hop", "", `await pause(50); location = '/landed';`)
				s.page("/landed", "", `show(Date.now(), Math.random()); parent.postMessage('landed', '*');`)
			},
			markup: `<iframe id=written></iframe><iframe src=/hop></iframe>`,
			script: `const inner = $('#written').contentDocument; inner.open();
				inner.write('<body><script>setInterval(() => { document.body.textContent = Date.now() + " " + Math.random(); }, 30)</' + 'script>'); inner.close();
				log((await once(window, 'message')).data);`,
			want: "landed", moves: true,
		},
		"more requests at once than one connection carries": {
			setUp:  serveCounter,
			script: `log((await Promise.all(Array.from({ length: 270 }, (_, i) => text('/next?' + i)))).length);`,
			want:   "270",
		},
		"a blank popup that is sent somewhere later": {
			setUp:  func(s *site) { s.page("/signed-in", "", `localStorage.user = 'Ada'; close();`) },
			markup: `<button>Sign in</button>`,
			script: `$('button').onclick = async () => { const popup = open(); await text('/slow?ms=5'); popup.location = '/signed-in';
				  while (!popup.closed) await pause(100); show(performance.now()); log(localStorage.user); };`,
			steps: `{'action':'click','selector':'button'}`,
			want:  "Ada",
		},
	})
}

// DevTools tells of a request only when the task that sent it ends.
func TestARequestFromALongTaskIsNotTakenForTheBrowsersOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.text("/data", "here")
	s.page("/", "", `const answer = text('/data');
		let sum = 0; for (let i = 0; i < 1e9; i++) sum = sum * 0.5 + i;
		show(sum); log(await answer);`)
	run := s.capture(t, logIs("here")).replay(t, evidence.Options{})
	if len(run.Requests) != 2 || run.Requests[1].Kind != card.KindFetch || run.Status != evidence.Passed {
		t.Errorf("the run %s with the requests %+v", run.Status, run.Requests)
	}
}
