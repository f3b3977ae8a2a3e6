// A page with 100 answers that it all shows, of which one feeds its total.
import { once } from 'node:events';
import { createServer } from 'node:http';

const script = `const get = (path) => fetch(path).then((response) => response.json());
Promise.all(Array.from({ length: 98 }, (_, i) => get('/api/' + (i === 57 ? 'cart' : 'orders/' + i)))).then((answers) => {
  for (const { title, items } of answers) list.append(title, items.map((item) => item.price * item.quantity).join(' '));
  let sum = 0;
  for (const item of answers[57].items) {
    sum += item.price;
  }
  total.textContent = sum;
});`;

function answer(path) {
  if (path === '/') return ['text/html', '<!doctype html><link rel=icon href="data:,"><p id=total></p><p id=list></p><script src=/app.js></script>'];
  if (path === '/app.js') return ['text/javascript', script];
  const n = Number(path.split('/')[3] ?? 41);
  const items = [1, 2, 3].map((i) => ({ id: i, price: (n * i * 7) % 90 + 1, quantity: i }));
  return ['application/json', JSON.stringify({ title: `Order ${n}`, items })];
}

export async function serveOrders() {
  const server = createServer((request, response) => {
    const [type, body] = answer(request.url);
    response.writeHead(200, { 'content-type': type }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

export const orders = { path: '/', steps: [{ action: 'expect', selector: '#total', text: '105', timeout_ms: 30_000 }] };

/** Each question, the most replays that it may take, and what its reply must hold. */
export const questions = [
  ['Values on a line', { log: 'app.js:6=item.price' }, 2, (reply) => reply.hits.length === 3],
  ['An element', { element: '#total' }, 2, (reply) => reply.html.includes('105')],
  ['The lines that ran', { lines: 'app.js' }, 2, (reply) => reply.lines.some(({ line, count }) => line === 6 && count === 3)],
  ['Where a sum came from', { origin: '#total' }, 10, (reply) => reply.answers.length === 3 && !reply.unsettled],
];
