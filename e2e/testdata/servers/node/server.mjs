// A server with no framework. It renders an order's total, and forgets the counts.
import { createServer } from "node:http";

const layout = (body) => `<!doctype html><link rel=icon href="data:,"><style>body { margin: 0 } body > * { display: block; height: 40px; margin: 0 }</style>${body}`;

createServer(async (request, response) => {
  response.setHeader("Content-Type", "text/html");
  if (request.url !== "/order") return response.end(layout(`<a href="/order">Your order</a><button>Help</button>`));
  const { items } = await (await fetch(`${process.env.API_URL}/order`)).json();
  const cents = items.reduce((sum, item) => sum + item.cents, 0);
  response.end(layout(`<p id="total">$${(cents / 100).toFixed(2)}</p>`));
}).listen(Number(process.argv[2]), "127.0.0.1");
