package stage_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// serveClip serves three seconds of video, with a new colour every 100 ms.
func serveClip(s *site) {
	s.HandleFunc("/clip.webm", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/colours.webm") })
}

func TestMediaPlaysOnPageTime(t *testing.T) {
	replayApps(t, map[string]app{
		"a video that loops on its own": {
			setUp: serveClip, markup: `<video src=/clip.webm autoplay loop muted width=300></video>`,
			script: `const video = $('video'); while (video.currentTime < 0.7) await once(video, 'timeupdate');
				show(performance.now(), video.currentTime); video.playbackRate = 2; log(video.paused, video.duration);`,
			want: "false 3",
		},
		"a video that is wound on, ends and plays again": {
			setUp: serveClip, markup: `<video muted width=300></video><button>Play</button>`,
			script: `const video = $('video'); video.src = '/clip.webm'; await once(video, 'canplay');
				video.currentTime = 2.5; await once(video, 'seeked'); log(video.currentTime);
				$('button').onclick = async () => { await video.play(); await once(video, 'ended'); show(performance.now());
				  log(video.ended, video.paused, video.currentTime); await video.play(); log(video.ended, video.currentTime < 1); video.pause(); };`,
			steps: `{'action':'expect','selector':'#log','text':'2.5','timeout_ms':20000}, {'action':'click','selector':'button'}`,
			want:  "2.5 true true 3 false true",
		},
		"an audio worklet that answers": {
			setUp: func(s *site) {
				s.script("/double.js", `registerProcessor('double', class extends AudioWorkletProcessor { process() { return true; }
					constructor() { super(); this.port.postMessage('on'); this.port.onmessage = ({ data }) => this.port.postMessage(2 * data); } });`)
			},
			markup: `<button>Start</button>`,
			script: `$('button').onclick = async () => { const audio = new AudioContext(); await audio.audioWorklet.addModule('/double.js');
				const { port } = new AudioWorkletNode(audio, 'double'); port.start(); log((await once(port, 'message')).data);
				port.postMessage(21); log((await once(port, 'message')).data); show(performance.now()); };`,
			steps: `{'action':'click','selector':'button'}`,
			want:  "on 42",
		},
	})
}

func TestTheClipboardBeginsEmptyAndHoldsWhatThePageCopies(t *testing.T) {
	replayApps(t, map[string]app{"copy and paste": {
		markup: `<button>Copy</button><input>`,
		script: `$('button').onclick = async () => { log(JSON.stringify(await navigator.clipboard.readText())); await navigator.clipboard.writeText('a link'); $('input').id = 'ready'; };
			$('input').onpaste = (event) => log(event.clipboardData.getData('text'));`,
		steps: `{'action':'click','selector':'button'}, {'action':'press','selector':'#ready','value':'Control+v'}`,
		want:  `"" a link`,
	}})
}

func TestAViewTransitionBetweenDocuments(t *testing.T) {
	const optIn = `<style>@view-transition { navigation: auto }</style>`
	replayApps(t, map[string]app{"a link": {
		setUp: func(s *site) {
			s.page("/item", optIn+`<button>Buy</button>`, `$('button').onclick = () => log('bought');`)
		},
		markup: optIn + `<a href=/item>Item</a>`,
		steps:  `{'action':'click','selector':'a'}, {'action':'click','selector':'button'}`,
		want:   "bought",
	}})
}

// cachedPrice answers /price with a count of its reads, which may be kept for an hour.
func (s *site) cachedPrice() {
	var reads atomic.Int64
	s.HandleFunc("/price", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		_, _ = io.WriteString(w, strconv.FormatInt(reads.Add(1), 10))
	})
}

func TestAnswersFromTheCacheReplayAsThePageGotThem(t *testing.T) {
	s := newSite(t)
	s.cachedPrice()
	var revalidations atomic.Int64
	s.HandleFunc("/name", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Etag"], w.Header()["Cache-Control"] = []string{`"a"`}, []string{"no-cache"}
		if r.Header.Get("If-None-Match") != "" {
			revalidations.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = io.WriteString(w, "Ada")
	})
	s.page("/", "", `log(await text('/price'), await text('/price'), await text('/price', { cache: 'reload' }), await text('/price'));
		log(await text('/name'), await text('/name'), (await fetch('/name', { headers: { 'if-none-match': '"a"' } })).status);`)
	s.capture(t, logIs("1 1 2 2 Ada Ada 304")).replaysExactly(t, evidence.Options{})
	if revalidations.Load() != 2 {
		t.Errorf("the server saw %d revalidations, want the browser's and the page's", revalidations.Load())
	}
}

func TestADeferredScriptFromTheCacheKeepsItsPlace(t *testing.T) {
	s := newSite(t)
	s.slow()
	s.HandleFunc("/deferred.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Cache-Control"], w.Header()["Content-Type"] = []string{"max-age=3600"}, []string{"text/javascript"}
		_, _ = io.WriteString(w, "document.querySelector('output').append(location.pathname)")
	})
	s.serve("/{$}", "text/html", `<!doctype html><head><script defer src=/deferred.js></script></head><a href=/next>Next</a><output></output>`)
	s.serve("/next", "text/html", `<!doctype html><head><script src=/slow?ms=300></script><script src=/slow?ms=301></script>
		<script defer src=/deferred.js></script></head><output id=log></output>`)
	run := s.capture(t, append(journey(t, `{'action':'click','selector':'a'}`), logIs("/next"))...).replaysExactly(t, evidence.Options{})
	if log := strings.Join(run.Decisions, "\n"); strings.Contains(log, "pass over") {
		t.Errorf("the replay waited in real time for a script:\n%s", log)
	}
}

func TestAHitBesideAReloadKeepsItsOwnAnswer(t *testing.T) {
	s := newSite(t)
	s.cachedPrice()
	// The page is still computing when the reload reaches the server.
	s.page("/", "", `await text('/price');
		const seen = [];
		for (let turn = 0; turn < 5; turn++) {
			const both = Promise.all([text('/price'), text('/price', { cache: 'reload' })]);
			for (let i = 0; i < 3e7; i++);
			seen.push(...await both);
		}
		log(seen);`)
	r := s.capture(t, journey(t, `{'action':'expect','selector':'#log','contains':',','timeout_ms':20000}`)...)
	if got, want := r.replaysExactly(t, evidence.Options{}).Checks[0].Actual, r.captured.Checks[0].Actual; got != want {
		t.Errorf("the page got %s, and in the capture %s", got, want)
	}
}

func TestPrivateFilesAreInTheSavedState(t *testing.T) {
	s := newSite(t)
	s.page("/", `<button>Save</button>`, `
		const root = await navigator.storage.getDirectory();
		const list = async (folder) => (await Promise.all((await Array.fromAsync(folder.values())).map(async (entry) =>
		  entry.name + ':' + (entry.kind === 'file' ? (await (await entry.getFile()).bytes()).toHex() : '(' + await list(entry) + ')')))).sort().join();
		const write = async (folder, name, data) => { const file = await (await folder.getFileHandle(name, { create: true })).createWritable(); await file.write(data); await file.close(); };
		$('button').onclick = async () => { await root.getDirectoryHandle('empty', { create: true }); await write(root, 'note', 'hi');
		  await write(await root.getDirectoryHandle('db', { create: true }), 'pages', new Uint8Array([0, 255])); log(await list(root)); };
		log(await list(root));`)
	r := s.capture(t, append(journey(t, `{'action':'wait','ms':500}, {'action':'click','selector':'button'}`), logIs("db:(pages:00ff),empty:(),note:6869"))...)
	r.replaysExactly(t, evidence.Options{})
	r.replaysExactly(t, evidence.Options{State: true})
}
