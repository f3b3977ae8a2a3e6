// reprobox as its users drive it: the command, and a warm server over REST.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const binary = resolve(process.env.REPROBOX_BIN ?? 'bin/reprobox');
export const dir = mkdtempSync(join(tmpdir(), 'reprobox-bench-'));
export const token = crypto.randomUUID();
export const env = { ...process.env, REPROBOX_HOME: join(dir, 'home'), REPROBOX_TOKEN: token, REPROBOX_URL: '' };
process.on('exit', () => rmSync(dir, { recursive: true, force: true }));

export const reprobox = (...args) => promisify(execFile)(binary, args, { env, cwd: dir, maxBuffer: 1 << 28 });

let cards = 0;

/** Captures a scenario, and exports what Playwright needs to replay the same. */
export async function capture({ path, ...scenario }, origin) {
  const name = join(dir, `card-${cards++}`);
  writeFileSync(`${name}.in.json`, JSON.stringify({ name: 'bench', url: origin + path, ...scenario }));
  await reprobox('capture', `${name}.in.json`, '-o', `${name}.card`);
  return exported(`${name}.card`);
}

export async function exported(file) {
  await reprobox('export', file, '-o', `${file}.har`);
  await reprobox('export', file, '-o', `${file}.json`);
  return { file, har: `${file}.har`, steps: `${file}.json`, scenario: JSON.parse(readFileSync(`${file}.json`, 'utf8')) };
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  return port;
}

export function client(port) {
  const call = async (method, path, body, type = 'application/json') => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body, headers: { authorization: `Bearer ${token}`, 'content-type': type } });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  };
  const ids = new Map();
  return {
    async ready() {
      for (const end = Date.now() + 60_000; !await call('GET', '/healthz').catch(() => false); await sleep(10)) {
        if (Date.now() > end) throw new Error('the server did not start');
      }
    },
    async replay({ file }) {
      if (!ids.has(file)) ids.set(file, (await call('POST', '/v1/cards', readFileSync(file), 'application/zip')).id);
      let run = await call('POST', '/v1/runs', JSON.stringify({ card: ids.get(file) }));
      do run = await call('GET', `/v1/runs/${run.id}?wait=30s`); while (run.status === 'queued' || run.status === 'running');
      if (run.status !== 'passed') throw new Error(`${file}: ${run.status}, ${run.reason}`);
      return run;
    },
    /** Asks about a card that has been replayed. */
    ask: ({ file }, question) => call('POST', '/v1/questions', JSON.stringify({ card: ids.get(file), ...question })),
  };
}

export async function serve(settings = {}) {
  const port = await freePort();
  const server = spawn(binary, ['serve', '--listen', `127.0.0.1:${port}`], { env: { ...env, ...settings, REPROBOX_HOME: mkdtempSync(join(dir, 'served-')) }, stdio: 'ignore' });
  const kill = () => server.kill();
  process.on('exit', kill);
  const api = client(port);
  await api.ready();
  return { ...api, pid: server.pid, stop: () => { process.off('exit', kill); kill(); return once(server, 'exit'); } };
}
