// The apps that are measured, each with its steps, served from one loopback server.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const here = import.meta.dirname;
const viewport = { width: 1280, height: 720 };
const shot = { action: 'capture', name: 'end' };
const shows = (text) => ({ action: 'expect', selector: '#out', text, timeout_ms: 60_000 });

const todoSteps = [
  ...['Water the plants', 'Buy milk', 'Call Sam', 'Post the letter'].flatMap((value) => [
    { action: 'fill', selector: '#new-todo', value },
    { action: 'press', selector: '#new-todo', value: 'Enter' },
  ]),
  { action: 'click', selector: '#todo-list li:nth-of-type(1) .toggle' },
  { action: 'click', selector: '#todo-list li:nth-of-type(3) .toggle' },
  { action: 'click', target: { role: 'link', name: 'Active' } },
  { action: 'expect', selector: '#todo-list li', count: 2 },
];

const page = (markup, script) => `<!doctype html><body style="font:16px sans-serif"><p id=out></p>${markup}<script type=module>
  const out = document.querySelector('#out');
  const get = (url) => fetch(url).then((response) => response.text());
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  ${script}</script>`;

const spinner = `<style>@keyframes spin { to { rotate: 1turn } } i { display: block; width: 60px; height: 60px; background: teal }</style>
  <i style="animation: spin 900ms linear infinite"></i>`;
const canvasLoop = `const pen = document.querySelector('canvas').getContext('2d');
  requestAnimationFrame(function paint(time) { pen.clearRect(0, 0, 300, 150); pen.fillRect(time / 5 % 280, 40, 20, 20); requestAnimationFrame(paint); });`;

const pages = {
  '/requests': page('', `const n = Number(location.search.slice(1));
    out.textContent = (await Promise.all(Array.from({ length: n }, (_, i) => get('/echo?' + i)))).length;`),
  '/clicks': page('<button>Add</button>', `document.querySelector('button').onclick = () => { out.textContent = Number(out.textContent) + 1; };`),
  '/body': page('', `out.textContent = (await (await fetch('/bytes' + location.search)).arrayBuffer()).byteLength;`),
  '/timers': page('', `for (let i = 1; i <= 10; i++) { await pause(800); out.textContent = await get('/slow?' + i); }`),
  '/animation': page(`${spinner}<canvas></canvas>`, `${canvasLoop} await pause(5000); out.textContent = 'over';`),
  '/transition': page(`${spinner}<i id=bar style="transition: width 9s, background 9s"></i>`,
    `bar.offsetTop; Object.assign(bar.style, { width: '1100px', background: 'orange' }); await pause(200); out.textContent = 'on';`),
  '/canvas': page('<canvas></canvas>', `${canvasLoop} await pause(200); out.textContent = 'on';`),
  '/clock': page('<pre></pre><input autofocus>', `setInterval(() => { document.querySelector('pre').textContent = [Date.now(), performance.now(), Math.random()]; }, 20);
    await pause(200); out.textContent = 'on';`),
  '/races': page('<pre></pre>', `const note = (what) => () => document.querySelector('pre').append(what + ' ' + performance.now() + '\\n');
    const worker = new Worker(URL.createObjectURL(new Blob(['postMessage(0)'])));
    await Promise.all([...[1, 2, 3, 4].map((i) => get('/echo?' + i).then(note(i))), crypto.subtle.digest('SHA-256', new Uint8Array(1e6)).then(note('digest')),
      new Promise((resolve) => { indexedDB.open('d').onsuccess = resolve; }).then(note('database')),
      new Promise((resolve) => { worker.onmessage = resolve; }).then(note('worker'))]); out.textContent = 'on';`),
};

const app = (path, steps) => ({ path, viewport, steps: [...steps, shot] });

export const realApps = {
  'TodoMVC, React': app('/todomvc/examples/react/', todoSteps),
  'TodoMVC, Vue': app('/todomvc/examples/vue/', todoSteps),
  'Swagger UI': app('/swagger.html', [
    { action: 'click', target: { text: 'Find a book' } },
    { action: 'click', target: { role: 'button', name: 'Try it out' } },
    { action: 'fill', selector: 'input[placeholder=id]', value: '7' },
    { action: 'click', target: { role: 'button', name: 'Execute' } },
    { action: 'expect', selector: '.live-responses-table .highlight-code code', contains: 'Book 7' },
  ]),
};
export const requests = (n) => app(`/requests?${n}`, [shows(String(n))]);
export const clicks = (n) => app('/clicks', [...Array(n).fill({ action: 'click', selector: 'button' }), shows(String(n))]);
export const body = (megabytes) => app(`/body?${megabytes}`, [shows(String(megabytes << 20))]);
export const timers = app('/timers', [shows('10')]);
export const animation = app('/animation', [shows('over')]);
export const restless = Object.fromEntries(['transition', 'canvas', 'clock', 'races'].map((name) => [name, app(`/${name}`, [shows('on')])]));

const types = { '.html': 'text/html', '.js': 'text/javascript', '.jsx': 'text/plain', '.css': 'text/css', '.json': 'application/json', '.png': 'image/png' };

async function answer({ pathname, search }) {
  const query = search.slice(1);
  if (pages[pathname]) return ['.html', pages[pathname]];
  if (pathname === '/echo') return ['.json', query];
  if (pathname === '/slow') return ['.json', await sleep(200, query)];
  if (pathname === '/bytes') return ['.png', Buffer.alloc(query << 20, 'reprobox')];
  if (pathname.startsWith('/books/')) return ['.json', JSON.stringify({ title: `Book ${pathname.slice(7)}` })];
  const file = pathname.replace(/\/$/, '/index.html').replace(/^\/dist/, '/swagger-ui-dist');
  return [extname(file), await readFile(join(here, file.indexOf('/', 1) > 0 ? 'node_modules' : '../testdata/apps', file))];
}

export async function serveApps() {
  const server = createServer((request, response) => answer(new URL(request.url, 'http://apps')).then(
    ([type, content]) => response.writeHead(200, { 'content-type': types[type] ?? 'application/json', 'content-length': Buffer.byteLength(content) }).end(content),
    () => response.writeHead(404).end()));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
