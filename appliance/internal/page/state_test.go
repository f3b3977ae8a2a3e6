package page_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

const databaseHelpers = `<script>
	const done = (r) => new Promise((ok, no) => { r.onsuccess = () => ok(r.result); r.onerror = () => no(r.error); });
	const connect = (upgrade) => done(Object.assign(indexedDB.open('app', 7), { onupgradeneeded: (e) => upgrade(e.target.result) }));
</script>`

// reordered passes a value through maps, as an editor of cards may.
func reordered[T any](t *testing.T, value T) (out T) {
	t.Helper()
	var loose any
	check(t, json.Unmarshal(must(json.Marshal(value))(t), &loose))
	check(t, json.Unmarshal(must(json.Marshal(loose))(t), &out))
	return out
}

func TestStorageSurvivesARoundTrip(t *testing.T) {
	frame := open(t, databaseHelpers)
	inPage(t, `(async () => {
		localStorage.setItem('length', 'long'); localStorage.packed = 'a\ud800'; sessionStorage.tab = '2';
		const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']);
		const shared = new Date(5), buffer = new Uint8Array([0, 1, 2, 255]).buffer;
		const value = { z: shared, at: shared, tags: ['a', 'b'], file: new File(['token-in-file'], 'n.txt', { type: 'text/plain', lastModified: 9 }),
			blob: new Blob([buffer]), map: new Map([[{ $: 'date' }, new Set([1n])]]), odd: [undefined, NaN, -0, -Infinity, null, new Date(NaN)],
			re: /a+/gi, bytes: new TextEncoder().encode('token-in-bytes'), part: new Uint16Array(buffer, 2, 1), view: new DataView(buffer),
			holes: Object.assign([, 1], { extra: 2 }), error: new RangeError('far', { cause: 3 }), boxed: new String('s'),
			image: new ImageData(1, 2), proto: JSON.parse('{"__proto__":1}') };
		value.self = value;
		(await connect((db) => {
			const notes = db.createObjectStore('notes', { keyPath: 'meta.id', autoIncrement: true });
			notes.createIndex('tags', 'tags', { multiEntry: true }); notes.createIndex('pair', ['at', 'meta.id'], { unique: true });
			notes.put(value); notes.put({}); notes.delete(2);
			const loose = db.createObjectStore('loose'); loose.put('v', [new Date(1), 'k']); loose.put({ key }, 'key');
		})).close();
	})()`)
	state, limitations, err := page.SaveStorage(t.Context(), frame)
	check(t, err)
	equal(t, "limitations", limitations, []card.Limitation{{Code: "unsaved_storage",
		Detail: `1 of 2 records in IndexedDB "app", store "loose", of ` + state.Origin + ` were left out: a card cannot hold a CryptoKey`}})
	for _, secret := range []string{"token-in-file", "token-in-bytes"} {
		equal(t, secret+" is readable", strings.Contains(string(must(json.Marshal(state))(t)), secret), true)
	}
	const nextKey = `connect().then((db) => done(db.transaction('notes', 'readwrite').objectStore('notes').add({})))`
	equal(t, "next key after saving", inPage(t, nextKey), "3")

	frame = open(t, databaseHelpers)
	if err := page.RestoreStorage(t.Context(), frame, state); err == nil {
		t.Error("another origin's storage was restored")
	}
	state.Origin = inPage(t, "origin")
	check(t, page.RestoreStorage(t.Context(), frame, reordered(t, state)))
	inPage(t, `connect().then(async (db) => { window.db = db;
		window.v = await done(db.transaction('notes').objectStore('notes').index('pair').get([new Date(5), 1])) })`)
	for expression, want := range map[string]string{
		`[localStorage.getItem('length'), localStorage.packed === 'a\ud800', sessionStorage.tab]`: "long,true,2",
		`[v.self === v, v.z === v.at, v.part.buffer === v.view.buffer]`:                           "true,true,true",
		`[v.file.name, v.file.type, v.file.lastModified, await v.file.text()]`:                    "n.txt,text/plain,9,token-in-file",
		`[await v.blob.bytes(), v.part, v.bytes.length]`:                                          "0,1,2,255,65282,14",
		`[...v.map].map(([key, set]) => [key.$, set.has(1n)])`:                                    "date,true",
		`[v.odd.map(String), Object.is(v.odd[2], -0)]`:                                            "undefined,NaN,0,-Infinity,null,Invalid Date,true",
		`[v.re, 0 in v.holes, v.holes.extra, v.error, v.error.cause]`:                             "/a+/gi,false,2,RangeError: far,3",
		`[v.boxed instanceof String, v.image.height, Object.keys(v.proto)]`:                       "true,2,__proto__",
		`done(db.transaction('notes').objectStore('notes').index('tags').count())`:                "2",
		`done(db.transaction('loose').objectStore('loose').get([new Date(1), 'k']))`:              "v",
	} {
		equal(t, expression, inPage(t, expression), want)
	}
	equal(t, "next key after restoring", inPage(t, nextKey), "3")
}

func TestBrokenStorageIsNamed(t *testing.T) {
	frame := open(t, "")
	origin := inPage(t, "origin")
	err := page.RestoreStorage(t.Context(), frame, card.OriginState{Origin: origin, Databases: []card.Database{{Name: "app", Version: 1,
		Stores: []card.ObjectStore{{Name: "s", Records: []card.Record{{Key: []byte(`1`), Value: []byte(`{"$":"magic"}`)}}}}}}})
	equal[error](t, "error", err, &page.ProblemError{Permanent: true,
		Problem: `IndexedDB "app" of ` + origin + ` could not be restored: the saved state has a value with the unknown tag "magic"`})
}

func TestViewSurvivesARoundTrip(t *testing.T) {
	html := `<form><input name=children><input id=untouched><input id=same value=kept><input id=pw type=password>
		<input id=gift type=checkbox><input type=radio name=r value=a checked><input type=radio name=r value=b>
		<select id=many multiple><option>1<option>2<option>3</select></form><div id=rich contenteditable></div>` +
		shadow("x-note", "<div><textarea></textarea></div><div><textarea></textarea></div>", "") +
		`<div id=list style="height:50px;overflow:auto"><p style="height:400px"></div><div style="height:2000px"></div>
		<script>const $ = (s) => document.querySelector(s), note = $('x-note').shadowRoot.querySelectorAll('textarea')[1], heard = [];
		addEventListener('input', (e) => heard.push(e.target.id || e.target.name || e.target.localName))</script>`
	const addLate = `document.body.append(Object.assign(document.createElement('input'), { id: 'late' }))`
	frame := open(t, html)
	inPage(t, addLate)
	// A framework copies what was typed into the attribute.
	inPage(t, `($('[name=children]').setAttribute('value', '2'), pw.value = 'hunter2', gift.checked = $('[value=b]').checked = true,
		many[0].selected = many[2].selected = true, rich.innerText = 'one\ntwo', note.value = 'deep', late.value = 'soon', note.focus(),
		list.scrollTop = 70, scrollTo(0, 300), history.pushState({ at: new Date(5) }, '', '/cart#pay'))`)
	state, limitations, err := page.SaveView(t.Context(), frame)
	check(t, err)
	equal(t, "limitations", len(limitations), 0)
	equal(t, "URL", state.URL, inPage(t, "origin")+"/cart#pay")
	equal(t, "focus", state.Focus, "x-note >> :host > div:nth-of-type(2) textarea")
	equal(t, "password", state.Fields[2], card.Field{Path: "#pw", Type: "password", Name: "pw", Value: "hunter2"})

	frame = open(t, html)
	check(t, page.RestoreHistoryState(t.Context(), frame, state.HistoryState))
	missing := must(page.RestoreView(t.Context(), frame, state))(t)
	equal(t, "problems", missing.Problems, []string{"field #late is not on the page"})
	inPage(t, addLate)
	equal(t, "problems later", must(page.RestoreView(t.Context(), frame, missing.Rest))(t).Problems, []string{})
	equal(t, "events", inPage(t, "[...new Set(heard)]"), "children,pw,gift,r,many,rich,x-note,late")
	again, _, err := page.SaveView(t.Context(), frame)
	check(t, err)
	again.URL = state.URL
	equal(t, "view", again, state)
}
