package stage_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// sendOpaque sends its values in a form that no recogniser reads, so only the same bytes match.
const sendOpaque = `
const opaque = (values) => new TextEncoder().encode(JSON.stringify(values)).map((byte) => byte ^ 0xa5);
const all = () => [Date.now(), new Date(), performance.now(), performance.timeOrigin, performance.mark('m').startTime, Temporal.Now.instant(),
  Math.random(), crypto.randomUUID(), [...crypto.getRandomValues(new Uint16Array(3))]];
const send = (name, values = all()) => fetch(origin + '/' + name, { method: 'POST', body: opaque(values) }).then((answer) => answer.text());
`

func (s *site) post(name string) { s.text("POST /"+name, name) }

func TestEveryRealmGetsTheReadingsOfItsCapture(t *testing.T) {
	s := newSite(t)
	for _, name := range strings.Fields("load click timer frame worker next") {
		s.post(name)
	}
	s.script("/worker.js", sendOpaque+`send('worker').then(postMessage);`)
	s.page("/frame.html", "", sendOpaque+`parent.postMessage(await send('frame'), '*');`)
	s.page("/", `<button>Send</button><iframe></iframe><a href=/next.html>Next</a>`, sendOpaque+`
		setInterval(() => Math.random() + Date.now(), 7);
		requestAnimationFrame(function spin() { Math.random(); performance.now(); requestAnimationFrame(spin); });
		for (let i = 0, x = 0; i < 2e8; i++) x ^= i;
		log(await send('load'));
		$('iframe').src = '`+s.Other+`/frame.html';
		log((await once(window, 'message')).data);
		log((await once(new Worker('/worker.js'), 'message')).data);
		$('button').onclick = async () => { log(await send('click')); await pause(120); log(await send('timer')); };`)
	s.page("/next.html", "", sendOpaque+`log(await send('next'));`)
	click := journey(t, `{'action':'click','selector':'button','pause_ms':200}`)[0]
	next := journey(t, `{'action':'click','selector':'a'}`)[0]
	s.capture(t, logIs("load frame worker"), click, logIs("load frame worker click timer"), next, logIs("next")).replaysExactly(t, evidence.Options{})
}

func TestKeysThatThePageMakesReplayWithoutTheirPrivateHalf(t *testing.T) {
	s := newSite(t)
	s.post("keys")
	s.page("/", "", sendOpaque+`
		const { subtle } = crypto, data = new TextEncoder().encode('hello'), hex = (buffer) => new Uint8Array(buffer).toHex();
		const curve = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
		const pair = await subtle.generateKey(curve, true, ['sign', 'verify']);
		const jwk = await subtle.exportKey('jwk', pair.publicKey), signature = await subtle.sign(curve, pair.privateKey, data);
		const gcm = { name: 'AES-GCM', length: 256, iv: crypto.getRandomValues(new Uint8Array(12)) };
		const secret = await subtle.generateKey(gcm, false, ['encrypt', 'decrypt']), sealed = await subtle.encrypt(gcm, secret, data);
		log(await send('keys', [jwk, hex(signature), hex(sealed)]));
		log(await subtle.verify(curve, await subtle.importKey('jwk', jwk, curve, false, ['verify']), signature, data));
		log(new TextDecoder().decode(await subtle.decrypt(gcm, secret, sealed)));
		await subtle.exportKey('jwk', pair.privateKey);`)
	r := s.capture(t, logIs("keys true hello"))
	r.replaysExactly(t, evidence.Options{})
	if realms := fmt.Sprint(r.card.Realms); strings.Contains(realms, `"d"`) {
		t.Errorf("the card holds a private key: %s", realms)
	}
}

func TestTimeNeverGoesBackAcrossANavigation(t *testing.T) {
	s := newSite(t)
	s.page("/", "", `
		const seen = JSON.parse(sessionStorage.seen ?? '[]');
		seen.push(Date.now());
		await pause(30);
		for (let i = 0; i < 5; i++) { sessionStorage['draft' + i] = i; await pause(0); }
		seen.push(Date.now());
		sessionStorage.seen = JSON.stringify(seen);
		if (seen.length < 8) location.search = seen.length;
		else log(seen.every((ms, i) => i === 0 || ms >= seen[i - 1]));`)
	r := s.capture(t, logIs("true"))
	r.replaysExactly(t, evidence.Options{})
	// Nor does it where the card has readings for the first document alone, and that began far ahead of page time.
	r.card.Realms = r.card.Realms[:1]
	r.card.Realms[0].BornMS += 60_000
	r.replaysExactly(t, evidence.Options{})
}

// onePage answers every request for code with one page.
type onePage string

func (c onePage) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

func TestChangedCodeDrawsTheSameAndSeesItsOwnDelays(t *testing.T) {
	app := func(padding string, waitMS int) string {
		return `<output id=log></output> <output id=took></output><script type=module>` + padding + `
			const began = Date.now(), id = Math.random() + ' ' + crypto.randomUUID();
			await new Promise((resolve) => setTimeout(resolve, ` + strconv.Itoa(waitMS) + `));
			took.value = Date.now() - began;
			log.value = id;</script>`
	}
	s := newSite(t)
	s.serve("/{$}", "text/html", app("", 1500))
	r := s.capture(t, journey(t, `{'action':'wait_for','selector':'#log:not(:empty)','timeout_ms':20000},
		{'action':'expect','selector':'#log','contains':'-'}, {'action':'expect','selector':'#took','contains':'1'}`)...)
	for waitMS, most := range map[int]time.Duration{100: 700 * time.Millisecond, 1900: time.Minute} {
		run := r.replayOn(t, onePage(app("const moved = 'all code after this';", waitMS)))
		if got, want := run.Checks[0].Actual, r.captured.Checks[0].Actual; got != want {
			t.Errorf("changed code drew %q, and the capture %q", got, want)
		}
		if took := must(time.ParseDuration(run.Checks[1].Actual + "ms"))(t); took < time.Duration(waitMS)*time.Millisecond || took > most {
			t.Errorf("a timer of %d ms took %s on the page's clock", waitMS, took)
		}
	}
}

func (r recording) replayOn(t testing.TB, app http.RoundTripper) evidence.Run {
	t.Helper()
	st := must(engine.Replay(t.Context(), stage.ReplayOptions{Card: r.card, Bodies: r.blobs, Blobs: r.blobs, Run: evidence.Options{App: "changed"}, App: app}))(t)
	defer st.Close()
	return play(t, st)
}

func TestAFormatOneCardKeepsPageTime(t *testing.T) {
	s := newSite(t)
	s.page("/", "", `log(Date.now() - performance.timeOrigin - performance.now(), Math.random() < 1);`)
	r := s.capture(t, journey(t, `{'action':'expect','selector':'#log','contains':'true'}`)...)
	r.card.Format, r.card.Realms = card.FirstFormat, nil
	if got := r.replaysExactly(t, evidence.Options{}).Checks[0].Actual; got != "0 true" {
		t.Errorf("the page saw %q; its clocks should agree to the millisecond", got)
	}
}

func TestBlobURLsAreThoseOfTheCaptureAndStillLoad(t *testing.T) {
	s := newSite(t)
	s.post("id")
	s.page("/", `<img id=shown>`, sendOpaque+`
		const picture = () => URL.createObjectURL(new Blob(['<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'], { type: 'image/svg+xml' }));
		log(await send('id', [URL.createObjectURL(new Blob()).slice(-36)]));
		const url = picture();
		show($('#shown').src = url); await once($('#shown'), 'load');
		log($('#shown').width, $('#shown').src === url);
		document.body.insertAdjacentHTML('beforeend', '<img id=written src="' + picture() + '">'); await once($('#written'), 'load');
		log($('#written').width);
		log(await (await import(URL.createObjectURL(new Blob(['export default "module"'], { type: 'text/javascript' })))).default);
		log((await once(new Worker(URL.createObjectURL(new Blob(['postMessage("worker")']))), 'message')).data);`)
	s.capture(t, logIs("id 7 true 7 module worker")).replaysExactly(t, evidence.Options{})
}

func TestAnOvertakenReadingDoesNotTakeALaterOne(t *testing.T) {
	s := newSite(t)
	s.page("/", "", `
		const seen = [Date.now()];
		for (let turn = 0; turn < 2; turn++) { seen.push(Date.now()); await pause(100); seen.push(Date.now()); }
		log(seen.slice(1).map((ms) => ms - seen[0]));`)
	r := s.capture(t, journey(t, `{'action':'expect','selector':'#log','contains':',','timeout_ms':20000}`)...)
	// As if the loop's first reading had come before the one above it, and its second turn much later.
	r.card.Realms = readings.WithoutTimers(r.card.Realms)
	realm := &r.card.Realms[len(r.card.Realms)-1]
	for i, after := range [][]float64{{10}, {5, 9000}, {110, 9100}} {
		realm.Tracks[i].Readings = nil
		for _, ms := range after {
			realm.Tracks[i].Readings = append(realm.Tracks[i].Readings, card.Reading{MS: realm.BornMS + ms})
		}
	}
	if got, want := r.replay(t, evidence.Options{}).Checks[0].Actual, "0,100,8990,9090"; got != want {
		t.Errorf("the page read %s, want %s", got, want)
	}
}

func TestARequestWhoseReadingWasOvertakenDoesNotPassForTheNext(t *testing.T) {
	s := newSite(t)
	s.page("/", "", `
		const seen = [Date.now()];
		for (let turn = 0; turn < 2; turn++) seen.push(Date.now());
		log(seen.slice(1).map((ms) => ms - seen[0]));`)
	r := s.capture(t, journey(t, `{'action':'expect','selector':'#log','contains':',','timeout_ms':20000}`)...)
	// As if each had gone into a request, and the one above the loop had come between its turns.
	realm := &r.card.Realms[len(r.card.Realms)-1]
	sent := func(ms float64) card.Reading { return card.Reading{MS: realm.BornMS + ms, Weight: 1} }
	realm.Tracks[0].Readings, realm.Tracks[1].Readings = []card.Reading{sent(100)}, []card.Reading{sent(50), sent(150)}
	if got, want := r.replay(t, evidence.Options{}).Checks[0].Actual, "0,50"; got != want {
		t.Errorf("the page read %s, want %s", got, want)
	}
}
