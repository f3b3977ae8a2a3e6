// Each path names something to do, and its query is the argument.
import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';

const actions = {
  fetch: async (url) => (await fetch(url)).text(),
  http: async (url) => text((await once((url.startsWith('https') ? https : http).get(url), 'response'))[0]),
  socket: (address) => once(net.connect(address.split(':')[1], address.split(':')[0]), 'connect'),
  random: async () => [Math.random(), randomUUID(), randomBytes(8).toString('hex'), randomInt(2 ** 40), crypto.getRandomValues(new Uint32Array(2))].join(' '),
  async clock() {
    const before = new Date();
    await new Promise((resolve) => setTimeout(resolve, 40));
    return [before.toISOString(), new Date(Date.now()).toISOString(), structuredClone(before) instanceof Date].join(' ');
  },
};

http.createServer(async (request, response) => {
  const [, name, argument] = request.url.match(/^\/(\w+)\??(.*)/);
  response.end(String(await actions[name](argument).catch((error) => `${error} ${error.cause}`)));
}).listen(process.argv[2], '127.0.0.1');
