package stage_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/gif"
	"testing"
)

func serveGIF(s *site) { s.serve("/loop.gif", "image/gif", string(loopingGIF())) }

func loopingGIF() []byte {
	var animation gif.GIF
	for shade := range uint8(11) {
		frame := image.NewPaletted(image.Rect(0, 0, 8, 8), color.Palette{color.RGBA{R: 25 * shade, B: 255 - 25*shade, A: 255}})
		animation.Image, animation.Delay = append(animation.Image, frame), append(animation.Delay, 4)
	}
	var file bytes.Buffer
	_ = gif.EncodeAll(&file, &animation)
	return file.Bytes()
}

func TestMovingPages(t *testing.T) {
	replayApps(t, map[string]app{
		"css animations and transitions": {
			markup: `<style>@keyframes spin { to { rotate: 360deg } } i { display: block; width: 50px; height: 50px; background: teal; transition: margin 7s }</style>
				<i style="animation: spin 900ms linear infinite"></i><i id=slide></i><i id=fade style="transition: opacity 300ms"></i>`,
			script: `$('#slide').offsetTop; $('#slide').style.marginLeft = '500px'; $('#fade').style.opacity = 0.2;
				await once($('#fade'), 'transitionend'); show(performance.now()); log('faded');`,
			want: "faded", moves: true,
		},
		"an animation started from performance.now": {
			markup: `<p id=box>box</p>`,
			script: `await pause(100); const animation = $('#box').animate({ translate: ['0', '400px'] }, 3000);
				animation.startTime = performance.now(); await pause(100); show(document.timeline.currentTime, animation.startTime); log('on');`,
			want: "on", moves: true,
		},
		// At a hundred pixels a millisecond, the smallest error in the animation clock shows.
		"a fast animation in a late document and its frame": {
			setUp: func(s *site) {
				const stripes = `<style>@keyframes rush { to { background-position-x: 99991px } }</style>
					<div style="height: 99px; background: linear-gradient(90deg, red, blue) 0 / 997px; animation: rush 1s linear infinite"></div>
					<svg height=40><circle cy=20 r=20><animate attributeName=cx from=0 to=300 dur=0.007s repeatCount=indefinite /></circle></svg>`
				s.page("/frame", stripes, "")
				s.page("/late", stripes, `await text('/slow?ms=1'); document.body.insertAdjacentHTML('beforeend', '<iframe src=/frame></iframe>');
					await once($('iframe'), 'load'); (function loop() { requestAnimationFrame(loop); })(); log('both');`)
			},
			script: `await pause(900); await text('/slow?ms=2'); location = '/late';`,
			want:   "both", moves: true,
		},
		"a gif": {
			markup: `<img src=/loop.gif width=90>`, setUp: serveGIF,
			script: `await $('img').decode(); await pause(700); log('shown');`,
			want:   "shown", moves: true,
		},
		"a gif beside a loop that draws nothing": {
			markup: `<img src=/loop.gif width=90>`, setUp: serveGIF,
			script: `requestAnimationFrame(function idle() { requestAnimationFrame(idle); }); await $('img').decode(); await pause(300); log('shown');`,
			want:   "shown", moves: true,
		},
		"a gif in a data address": {
			markup: `<img width=90 src="data:image/gif;base64,` + base64.StdEncoding.EncodeToString(loopingGIF()) + `">`,
			script: `await pause(700); log('shown');`,
			want:   "shown", moves: true,
		},
		"writes to storage beside requests": {
			markup: `<button>Save</button>`,
			script: `const { port1, port2 } = new MessageChannel();
				$('button').onclick = async () => {
				  for (let i = 0; i < 12; i++) {
				    if (i % 3) localStorage.setItem('k', i); else sessionStorage.k = i;
				    if (i % 4 === 0) { port2.postMessage(0); port1.start(); await once(port1, 'message'); localStorage.setItem('second', i); }
				    await (i % 2 ? text('/slow?ms=0') : new Promise(requestAnimationFrame)); show(performance.now());
				  }
				  log('saved');
				};`,
			steps: `{'action':'click','selector':'button'}`,
			want:  "saved",
		},
		"writes to storage as documents come and go": {
			markup: `<script>localStorage.early = Math.random()</script><img src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">`,
			script: `const visits = Number(sessionStorage.getItem('visits'));
				sessionStorage.setItem('times', sessionStorage.getItem('times') + ' ' + Date.now());
				await pause(20);
				if (visits < 4) { sessionStorage.setItem('visits', visits + 1); location.reload(); } else { show(sessionStorage.times); log('last'); }`,
			want: "last",
		},
		"a fast timer that writes to storage": {
			script: `const kept = localStorage; let n = 0; setInterval(() => { kept.n = ++n; }, 4);
				await pause(600); show(performance.now()); log(kept.n === String(n));`,
			want: "true",
		},
		"storage as libraries use it": {
			markup: `<script>function getComputedStyle() { throw new Error('ours'); }</script><iframe></iframe>`,
			script: `document.body.scrollTop = 0; localStorage.a = 1; localStorage.b = 2; delete localStorage.b;
				const inner = $('iframe').contentWindow, heard = once(window, 'storage'); inner.localStorage.setItem('c', 3);
				const event = await heard, copy = new StorageEvent('storage', event), old = document.createEvent('StorageEvent');
				old.initStorageEvent('storage', false, false, 'k', null, null, '', sessionStorage);
				log(localStorage instanceof Storage, String(localStorage), localStorage.length, Object.keys(localStorage).sort(), 'a' in localStorage,
				  inner.Storage.prototype.getItem.call(localStorage, 'a'), event.storageArea === localStorage, copy.key, copy.storageArea === localStorage,
				  old.storageArea === sessionStorage, new StorageEvent('storage').storageArea === null);`,
			want: "true [object Storage] 2 a,c true 1 true c true true true",
		},
		"a smooth scroll in a shadow root": {
			markup: `<div id=host></div>`,
			script: `const root = $('#host').attachShadow({ mode: 'open' });
				root.innerHTML = '<div style="height: 99px; overflow: auto"><p style="height: 4000px; background: linear-gradient(red, blue)">';
				await pause(99); root.firstChild.scrollTo({ top: 3000, behavior: 'smooth' }); await once(root.firstChild, 'scrollend'); log(root.firstChild.scrollTop);`,
			want: "3000",
		},
		"a loop of animation frames": {
			markup: `<canvas></canvas>`,
			script: `const context = $('canvas').getContext('2d'); let frames = 0;
				const paint = (time) => { context.fillStyle = 'hsl(' + time + ' 80% 50%)'; context.fillRect(frames++ % 300, Math.random() * 140, 9, 9);
				  if (frames === 20) log('twenty'); requestAnimationFrame(paint); };
				requestAnimationFrame(paint);`,
			want: "twenty", moves: true,
		},
		"every way to ask the time": {
			script: `setInterval(() => { $('#noise').textContent = [Date(), +new Date(), performance.now(), performance.timeOrigin, new Event('x').timeStamp,
				  performance.mark('m').startTime, Temporal.Now.instant(), new Intl.DateTimeFormat('en', { second: 'numeric', fractionalSecondDigits: 3 }).format()].join('\n'); }, 35);
				await once(AbortSignal.timeout(60), 'abort'); await new Promise(requestIdleCallback); await scheduler.postTask(() => {}, { delay: 50 });
				class Day extends Date {} log(new Day() instanceof Date, new Date(5).getTime(), new Date().constructor === Date);`,
			want: "true 5 true", moves: true,
		},
		"code that spins until the clock moves": {
			script: `const end = Date.now() + 40; let turns = 0; while (Date.now() < end) turns++; show(turns); log('through');`,
			want:   "through",
		},
		"tasks that never end": {
			script: `const { port1, port2 } = new MessageChannel(); const begun = performance.now();
				port1.onmessage = () => performance.now() - begun < 20 ? port2.postMessage(0) : log('out'); port2.postMessage(0);
				(function again() { setTimeout(again); })();`,
			want: "out",
		},
		"work on other threads": {
			script: `const note = (what) => () => show(what, performance.now());
				const canvas = document.createElement('canvas'), reader = new FileReader(), big = new Uint8Array(3e6);
				reader.readAsDataURL(new Blob([big]));
				await Promise.all([
				  crypto.subtle.digest('SHA-512', big).then(note('large digest')), crypto.subtle.digest('SHA-1', big.slice(0, 9)).then(note('small digest')),
				  once(reader, 'load').then(note('reader')), new Promise((resolve) => canvas.toBlob(resolve)).then(createImageBitmap).then(note('bitmap')),
				  caches.open('c').then(async (cache) => { await cache.put('/x', new Response('y')); return (await cache.match('/x')).text(); }).then(note('cache')),
				  navigator.locks.request('l', note('lock')), navigator.locks.request('l', note('lock again')),
				  WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)).then(note('wasm')),
				  once(indexedDB.open('db'), 'success').then(note('database'))]);
				log('all');`,
			want: "all",
		},
		"loads that need no network": {
			markup: `<p style="animation: 1s linear infinite alternate grow">wide</p><style>@keyframes grow { to { letter-spacing: 40px } }</style>`,
			script: `for (let i = 0; i < 5; i++) show(await text('data:,' + i), await text(URL.createObjectURL(new Blob(['b']))), performance.now()); log('read');`,
			want:   "read", moves: true,
		},
		"a blinking caret": {
			markup: `<input aria-label=Name style="font-size: 40px">`,
			script: `$('input').oninput = () => setTimeout(() => log('later'), 1984);`,
			steps:  `{'action':'fill','selector':'input','value':'Ada'}`,
			want:   "later",
		},
		"a smooth scroll to a lazy image": {
			markup: `<style>html { scroll-behavior: smooth }</style><a href=#end>End</a><div style="height: 9000px; background: linear-gradient(red, blue)"></div>
				<img id=end loading=lazy src=/loop.gif width=50 height=50>`,
			setUp:  serveGIF,
			script: `$('img').onload = () => { show(scrollY); log('loaded'); };`,
			steps:  `{'action':'click','target':{'role':'link','name':'End'}}`,
			want:   "loaded", moves: true,
		},
		"a click on something that slides in": {
			markup: `<style>@keyframes in { from { translate: 500px } }</style><button style="animation: in 400ms linear">Go</button>`,
			script: `$('button').onclick = (event) => log(event.target.getAnimations().length);`,
			steps:  `{'action':'click','selector':'button'}`,
			want:   "0",
		},
	})
}
