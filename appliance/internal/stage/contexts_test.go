package stage_test

import "testing"

const reportingWorker = `const report = async (port) => { await new Promise((resolve) => setTimeout(resolve, 120));
	port.postMessage([await (await fetch('/slow?ms=7')).text(), Date.now(), performance.now(), Math.random()]); };`

const controlled = `await navigator.serviceWorker.register('/service.js');
	if (!navigator.serviceWorker.controller) await once(navigator.serviceWorker, 'controllerchange');`

func TestWorkers(t *testing.T) {
	const hear = `const hear = async (port) => { const { data } = await once(port, 'message'); show(data); log(data[0]); };`
	replayApps(t, map[string]app{
		"classic, with an imported script": {
			setUp: func(s *site) {
				s.script("/report.js", reportingWorker)
				s.script("/worker.js", `importScripts('/report.js'); report(self);`)
			},
			script: hear + `await hear(new Worker('/worker.js'));`,
			want:   "7",
		},
		"module, nested in one from a blob": {
			setUp: func(s *site) {
				s.script("/report.js", "export "+reportingWorker)
				s.script("/worker.js", `import { report } from '/report.js'; report(self);`)
			},
			script: hear + `await hear(new Worker(URL.createObjectURL(new Blob([
				"new Worker('" + origin + "/worker.js', { type: 'module' }).onmessage = ({ data }) => postMessage(data)"]))));`,
			want: "7",
		},
		"shared": {
			setUp:  func(s *site) { s.script("/worker.js", reportingWorker+`onconnect = ({ ports }) => report(ports[0]);`) },
			script: hear + `const { port } = new SharedWorker('/worker.js'); port.start(); await hear(port);`,
			want:   "7",
		},
		"several that race": {
			setUp: func(s *site) {
				s.script("/worker.js", `onmessage = ({ data }) => { let sum = 0; for (let i = 0; i < data; i++) sum += i; postMessage(data); };`)
			},
			script: `await Promise.all([3e6, 1, 1e6].map(async (size) => { const worker = new Worker('/worker.js'); worker.postMessage(size);
				  show((await once(worker, 'message')).data, performance.now()); })); log('summed');`,
			want: "summed",
		},
		"one whose script is missing": {
			script: `await once(new Worker('/gone.js'), 'error'); log('failed');`,
			want:   "failed",
		},
		"a service worker that caches": {
			setUp: func(s *site) {
				s.script("/service.js", `oninstall = (event) => event.waitUntil(caches.open('v1').then((cache) => cache.addAll(['/slow?ms=40'])));
					onactivate = (event) => event.waitUntil(clients.claim());
					onfetch = (event) => event.respondWith(caches.match(event.request).then((hit) => hit ?? fetch(event.request)));
					onmessage = ({ source }) => source.postMessage(Math.random());`)
			},
			script: controlled + `show(performance.now());
				await Promise.all([400, 40].map(async (ms) => log(await text('/slow?ms=' + ms))));
				navigator.serviceWorker.controller.postMessage(0); navigator.serviceWorker.startMessages();
				show((await once(navigator.serviceWorker, 'message')).data, performance.now()); log('heard');`,
			want: "40 400 heard",
		},
		"a service worker that answers a navigation": {
			setUp: func(s *site) {
				serveGIF(s)
				s.script("/service.js", `onactivate = (event) => event.waitUntil(clients.claim());
					onfetch = (event) => { if (!event.request.url.includes('slow')) event.respondWith(fetch(event.request)); };`)
				s.page("/second", "<img src=/loop.gif>", `await $('img').decode(); log(await text('/slow?ms=2'));`)
			},
			script: controlled + `location = '/second';`,
			want:   "2",
		},
	})
}

func TestFramesAndTabs(t *testing.T) {
	replayApps(t, map[string]app{
		"frames within frames, across sites": {
			setUp: func(s *site) {
				s.page("/outer", `<iframe src="`+s.URL+`/inner" height=120></iframe>`, `setInterval(() => { $('#noise').textContent = Date.now(); }, 50);`)
				s.page("/inner", `<button>Deep</button>`, `$('button').onclick = () => { show(Math.random(), Date.now()); top.postMessage('deep', '*'); };`)
			},
			markup: `<iframe sandbox srcdoc="no scripts here"></iframe>`,
			script: `await pause(150); document.body.insertAdjacentHTML('beforeend', '<iframe id=outer height=250 src="' + other + '/outer"></iframe>');
				onmessage = ({ data }) => log(data);`,
			steps: `{'action':'click','frame':'#outer >> iframe','target':{'role':'button','name':'Deep'}}`,
			want:  "deep", moves: true,
		},
		"a popup that answers and closes": {
			setUp: func(s *site) {
				s.page("/popup", `<input>`, `$('input').onchange = () => { opener.postMessage([$('input').value, Date.now(), Math.random()], '*'); close(); };`)
			},
			markup: `<button>Open</button>`,
			script: `$('button').onclick = () => open(other + '/popup', '', 'width=300,height=300'); onmessage = ({ data }) => { show(data); log(data[0]); };`,
			steps: `{'action':'click','selector':'button'}, {'action':'fill','tab':1,'selector':'input','value':'yes'},
				{'action':'capture','tab':1}, {'action':'press','tab':1,'value':'Enter'}`,
			want: "yes",
		},
		"a new tab without an opener": {
			setUp: func(s *site) {
				s.page("/tab", "", `await pause(200); show(Date.now()); new BroadcastChannel('c').postMessage(Date.now()); log('tab');`)
			},
			markup: `<a href=/tab target=_blank>New</a>`,
			script: `window.channel = new BroadcastChannel('c'); channel.onmessage = ({ data }) => { show(data, Date.now()); log('heard'); };`,
			steps:  `{'action':'click','selector':'a'}, {'action':'expect','tab':1,'selector':'#log','text':'tab'}, {'action':'capture','tab':1}`,
			want:   "heard",
		},
	})
}

func TestInput(t *testing.T) {
	replayApps(t, map[string]app{
		"keys": {
			markup: `<input value=old><input id=second>`,
			script: `onkeyup = ({ key, isTrusted }) => { if (!isTrusted || key.startsWith('F')) log('stray'); };
				$('#second').onkeydown = ({ key, ctrlKey }) => { if (key === 'Enter' && ctrlKey) log('[' + $('input').value + ']', $('#second').value); };`,
			steps: `{'action':'hover','selector':'#second'}, {'action':'fill','selector':'input[value]','value':''}, {'action':'press','value':'Tab'},
				{'action':'press','value':'x'}, {'action':'press','value':'Control+a'}, {'action':'press','value':'Shift+b'},
				{'action':'press','value':'+'}, {'action':'press','value':'é'}, {'action':'press','value':'Control+Enter'}`,
			want: "[] B+é",
		},
		"a native drag": {
			markup: `<p id=from draggable=true>from</p><p id=to style="margin-top: 150px">to</p>`,
			script: `$('#from').ondragstart = (event) => event.dataTransfer.setData('text', 'parcel');
				$('#to').ondragover = (event) => event.preventDefault(); $('#to').ondrop = (event) => log(event.dataTransfer.getData('text'));`,
			steps: `{'action':'drag','selector':'#from','to':{'selector':'#to'}}`,
			want:  "parcel",
		},
		"a drag by pointer events": {
			markup: `<p id=from>from</p><p id=to style="margin-top: 150px">to</p>`,
			script: `let moves = 0; onpointermove = ({ buttons }) => { moves += buttons; }; onpointerup = ({ target }) => log(target.id, moves > 1);`,
			steps:  `{'action':'drag','selector':'#from','to':{'selector':'#to'}}`,
			want:   "to true",
		},
		"dialogs": {
			markup: `<button>Ask</button>`,
			script: `alert('hello'); $('button').onclick = () => log(String(prompt('Name?')));`,
			steps:  `{'action':'click','selector':'button','dialog':{'accept':true,'text':'Ada'}}, {'action':'click','selector':'button'}`,
			want:   "Ada null",
		},
	})
}
