package stage_test

import (
	"net/http"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestSavedStateOpensWithoutTheJourney(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("POST /login", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Add("Set-Cookie", "__Host-id=1; Secure; Path=/; Max-Age=60")
		w.Header().Add("Set-Cookie", "part=2; Secure; Path=/; SameSite=None; Partitioned")
		w.Header().Add("Set-Cookie", "hidden=3; HttpOnly")
	})
	s.page("/widget", "", `onmessage = () => { localStorage.theme = 'dark'; parent.postMessage('dark', '*'); }; parent.postMessage(localStorage.theme, '*');`)
	s.page("/", `<button>Sign in</button><input id=note><iframe src="`+s.Other+`/widget"></iframe><div style="height: 2000px"></div>`, `
		const database = async () => { const request = indexedDB.open('app', 2); request.onupgradeneeded = () => request.result.createObjectStore('s');
		  await once(request, 'success'); return request.result.transaction('s', 'readwrite').objectStore('s'); };
		let theme; onmessage = ({ data }) => { theme = data; };
		$('button').onclick = async () => { await fetch('/login', { method: 'POST' }); sessionStorage.tab = 'mine'; frames[0].postMessage(0, '*');
		  (await database()).put(new Map([['at', new Date(7)]]), 'k'); history.pushState({ from: 'list' }, '', '/orders/7?view=all#top'); };
		setInterval(async () => { const { target: { result } } = await once((await database()).get('k'), 'success');
		  $('#log').textContent = [location.pathname + location.search + location.hash, history.state?.from, document.cookie.split('; ').sort(), sessionStorage.tab,
		    +result?.get('at'), theme, $('#note').value, document.activeElement.id, scrollY].join(' '); }, 50);`)
	r := s.capture(t, append(journey(t, `{'action':'click','selector':'button'}, {'action':'fill','selector':'#note','value':'draft'}, {'action':'scroll','x':0,'y':300}`),
		logIs("/orders/7?view=all#top list __Host-id=1,part=2 mine 7 dark draft note 300"))...)
	if len(r.card.Final.Cookies) != 3 {
		t.Errorf("the saved cookies are %+v", r.card.Final.Cookies)
	}

	// A year on, the cookie must still have the minute that it had.
	r.card.StartTime = r.card.StartTime.AddDate(0, 0, -365)
	for i, cookie := range r.card.Final.Cookies {
		if cookie.Expires > 0 {
			r.card.Final.Cookies[i].Expires -= 365 * 24 * 3600
		}
	}
	if run := r.replaysExactly(t, evidence.Options{State: true}); statuses(run) != "skipped skipped skipped ok" {
		t.Errorf("the steps went %s", statuses(run))
	}
}

func TestInitialStateIsRestoredAndNothingElseCarriesOver(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", "", `log(localStorage.name, document.cookie, localStorage.runs ?? 'first', (await indexedDB.databases()).length);
		localStorage.runs = 'again'; document.cookie = 'left=behind'; indexedDB.open('left');`)
	options := s.options([]card.Step{logIs("Ada role=admin first 0")})
	options.Initial = &card.State{
		Cookies: []card.Cookie{{Name: "role", Value: "admin", Domain: "127.0.0.1", Path: "/"}},
		Origins: []card.OriginState{{Origin: s.URL, Local: []card.Item{{Name: "name", Value: "Ada"}}}},
	}
	s.captureWith(t, options).replaysExactly(t, evidence.Options{})
}
