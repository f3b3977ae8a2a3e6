package stage_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

func serveCounter(s *site) {
	var count atomic.Int32
	s.HandleFunc("/next", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, count.Add(1)) })
}

func serveEcho(s *site) {
	s.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		_, _ = io.Copy(w, r.Body)
	})
}

// serveParts sends each part when the page has asked for it at /more, and then ends or stays open.
func serveParts(contentType string, stayOpen bool, parts ...string) func(*site) {
	return func(s *site) {
		more := make(chan struct{}, len(parts))
		s.HandleFunc("/more", func(http.ResponseWriter, *http.Request) { more <- struct{}{} })
		s.HandleFunc("/parts", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", contentType)
			for _, part := range parts {
				_, _ = io.WriteString(w, part)
				_ = http.NewResponseController(w).Flush()
				select {
				case <-more:
				case <-r.Context().Done():
				}
			}
			if stayOpen {
				<-r.Context().Done()
			}
		})
	}
}

func serveShoutingSocket(s *site) {
	s.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"v2"}})
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		for {
			kind, data, err := socket.Read(r.Context())
			if err != nil {
				return
			}
			if string(data) == "bye" {
				_ = socket.Close(4001, "as asked")
				return
			}
			_ = socket.Write(r.Context(), kind, []byte(strings.ToUpper(string(data))))
		}
	})
}

func TestRequests(t *testing.T) {
	replayApps(t, map[string]app{
		"answers keep their order": {
			script: `await Promise.all([900, 0, 450].map(async (ms) => { log(await text('/slow?ms=' + ms)); show(performance.now()); }));`,
			want:   "0 450 900",
		},
		"more requests than a host gets connections": {
			setUp:  serveGIF,
			markup: strings.Repeat(`<img width=9>`, 40),
			script: `document.querySelectorAll('img').forEach((image, i) => { image.src = '/loop.gif?' + i; });
				const all = await Promise.all(Array.from({ length: 40 }, (_, i) => text('/slow?ms=' + i))); log(all.length, all[39]);`,
			want: "40 39",
		},
		"scripts and styles that block the parser": {
			setUp: func(s *site) {
				serveGIF(s)
				s.serve("/frame", "text/html", `<head><link rel=stylesheet href="/a.css"><script src=/a.js></script><script async src=/b.js></script>
					<script defer src=/c.js></script></head><body><img src=/loop.gif?1><img src=/loop.gif?2><img src=/loop.gif?3><img src=/loop.gif?4>`)
				s.HandleFunc("/a.css", func(w http.ResponseWriter, _ *http.Request) {
					time.Sleep(200 * time.Millisecond)
					w.Header().Set("Content-Type", "text/css")
					_, _ = io.WriteString(w, "body { background: gold }")
				})
				for _, name := range []string{"a", "b", "c"} {
					s.script("/"+name+".js", "(window.ran ??= []).push('"+name+"')")
				}
			},
			script: `const frame = Object.assign(document.createElement('iframe'), { src: '/frame' }); document.body.append(frame);
				await once(frame, 'load'); show(frame.contentWindow.ran); log(frame.contentWindow.ran.length);`,
			want: "3",
		},
		"equal posts with other bodies": {
			setUp:  serveEcho,
			script: `log(...await Promise.all(['a', new Blob(['b']), 'c', new Blob(['d'])].map((body) => text('/echo', { method: 'POST', body }))));`,
			want:   "a b c d",
		},
		"a read that is given up and sent again": {
			script: `for (let i = 0; i < 5; i++) { const controller = new AbortController();
				  text('/slow?ms=9', { signal: controller.signal }).catch(() => {}); controller.abort(); log(await text('/slow?ms=9')); }`,
			want: "9 9 9 9 9",
		},
		"polling": {
			setUp:  serveCounter,
			script: `for (let i = 0; i < 4; i++) { log(await text('/next')); await pause(30); }`,
			want:   "1 2 3 4",
		},
		"answers that nobody reads": {
			setUp: func(s *site) {
				s.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
				s.HandleFunc("/unread", func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Cache-Control", "no-store")
					_, _ = io.WriteString(w, strings.Repeat("x", 1<<20))
				})
				s.Handle("/moved", http.RedirectHandler("/empty", http.StatusFound))
			},
			script: `navigator.sendBeacon('/empty', 'b');
				for (const [url, init] of [['/empty'], ['/unread'], ['/unread', { method: 'HEAD' }], [other + '/unread', { mode: 'no-cors' }], ['/moved'], ['/moved', { redirect: 'manual' }]])
				  log((await fetch(url, init)).status);`,
			want: "204 200 200 0 204 0",
		},
		"a preflight and a synchronous request": {
			setUp: serveEcho,
			script: `log(await text(other + '/echo', { method: 'POST', body: 'far', headers: { 'x-app': '1' } }));
				const request = new XMLHttpRequest(); request.open('POST', '/echo?at=' + Date.now(), false); request.send('now'); log(request.responseText);`,
			want: "far now",
		},
		"connections that break": {
			setUp: func(s *site) {
				s.HandleFunc("/before", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
				s.HandleFunc("/during", func(w http.ResponseWriter, _ *http.Request) {
					_, _ = io.WriteString(w, "some")
					_ = http.NewResponseController(w).Flush()
					time.Sleep(300 * time.Millisecond)
					panic(http.ErrAbortHandler)
				})
			},
			script: `log(await fetch('/before').catch(() => 'refused')); const response = await fetch('/during'); log(response.status, await response.text().catch(() => 'cut'));`,
			want:   "refused 200 cut",
		},
		"a form that is posted and redirected": {
			setUp: func(s *site) {
				s.HandleFunc("POST /save", func(w http.ResponseWriter, r *http.Request) {
					http.SetCookie(w, &http.Cookie{Name: "saved", Value: r.FormValue("colour"), Expires: time.Now().Add(time.Hour)})
					http.Redirect(w, r, s.URL+"/done", http.StatusSeeOther)
				})
				s.page("/done", "", `show(Date.now(), Math.random()); log(document.cookie);`)
			},
			markup: `<form method=post action=/save><input name=colour></form>`,
			steps:  `{'action':'fill','selector':'input','value':'red'}, {'action':'press','value':'Enter'}`,
			want:   "saved=red",
		},
		"going back": {
			markup: `<button>Back</button>`,
			script: `history.pushState(1, '', '/second'); $('button').onclick = () => history.back(); onpopstate = () => { show(performance.now()); log(location.pathname); };`,
			steps:  `{'action':'click','selector':'button'}`,
			want:   "/",
		},
		"a page that demands a process of its own": {
			setUp: func(s *site) {
				s.HandleFunc("/isolated", func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
					w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
					_, _ = io.WriteString(w, `<!doctype html><p id=log></p><p id=now></p>
						<script>setInterval(() => { now.textContent = Date.now(); }, 50); setTimeout(() => { log.textContent = crossOriginIsolated + ' ' + new SharedArrayBuffer(2).byteLength; }, 100)</script>`)
				})
			},
			script: `await pause(100); location = '/isolated';`,
			want:   "true 2", moves: true,
		},
	})
}

func TestStreams(t *testing.T) {
	replayApps(t, map[string]app{
		"events": {
			setUp:  serveParts("text/event-stream", true, "data: one\n\n", "data: two\n\n"),
			script: `new EventSource('/parts').onmessage = ({ data }) => { log(data); show(performance.now()); fetch('/more'); };`,
			want:   "one two",
		},
		"events that reconnect": {
			setUp: func(s *site) {
				s.HandleFunc("/feed", func(w http.ResponseWriter, r *http.Request) {
					w.Header().Set("Content-Type", "text/event-stream")
					_, _ = fmt.Fprintf(w, "retry: 200\nid: x%[1]s\ndata: x%[1]s\n\n", r.Header.Get("Last-Event-ID"))
				})
			},
			script: `const feed = new EventSource('/feed'); feed.onmessage = ({ data }) => { log(data); if (data.length === 3) feed.close(); };`,
			want:   "x xx xxx",
		},
		"a fetch in parts": {
			setUp:  serveParts("text/plain", false, "a", "bb", "c"),
			script: `for await (const part of (await fetch('/parts')).body) { log(part.length); fetch('/more'); } log('end');`,
			want:   "1 2 1 end",
		},
		"a push that follows a click": {
			setUp:  serveParts("text/event-stream", true, "data: hello\n\n", "data: pushed\n\n"),
			markup: `<button>Send</button>`,
			script: `new EventSource('/parts').onmessage = ({ data }) => log(data); $('button').onclick = () => { log('clicked'); fetch('/more', { method: 'POST' }); };`,
			steps:  `{'action':'expect','selector':'#log','text':'hello'}, {'action':'click','selector':'button'}`,
			want:   "hello clicked pushed",
		},
		"a request that is never answered": {
			script: `text('/slow?ms=999999').finally(() => log('ended')); log(await text('/slow?ms=1'));`,
			want:   "1",
		},
		"a socket": {
			setUp: serveShoutingSocket,
			script: `const socket = new WebSocket('/socket', ['v1', 'v2']); await once(socket, 'open'); log(socket.protocol);
				socket.send('hi'); log((await once(socket, 'message')).data);
				socket.send(new Blob(['bytes'])); log(await (await once(socket, 'message')).data.text());
				socket.send('bye'); const { code, reason } = await once(socket, 'close'); log(code, reason); show(performance.now());`,
			want: "v2 HI BYTES 4001 as asked",
		},
		"a socket that the page closes": {
			setUp:  serveShoutingSocket,
			script: `const socket = new WebSocket('/socket'); await once(socket, 'open'); socket.close(1000); log((await once(socket, 'close')).wasClean); show(performance.now());`,
			want:   "true",
		},
	})
}

func TestAPageMaySendMoreRequestsAtOnceThanChromiumKeepsOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.text("/count", "1")
	s.text("/a", "a")
	s.text("/b", "b")
	s.page("/", "", `const xhr = (url) => new Promise((resolve, reject) => {
		  const request = Object.assign(new XMLHttpRequest(), { onload: () => resolve(request.response), onerror: reject });
		  request.open('GET', url); request.send();
		});
		const pairs = Array.from({ length: Number(await text('/count')) }, () => [text('/a'), xhr('/b')]);
		log([...new Set(await Promise.all(pairs.flat()))].join(''));`)
	// Only the replay sends many: a capture would depend on how fast its server is.
	run := s.capture(t, logIs("ab")).replay(t, evidence.Options{Overlays: []evidence.Overlay{{Pattern: "GET /count", Body: new("700")}}})
	if run.Status != evidence.Passed || len(run.Requests) != 1402 {
		t.Errorf("the replay %s with %d requests: %s", run.Status, len(run.Requests), run.Reason)
	}
}
