// reprobox beside Playwright, in turns in one run. Usage: node e2e/bench/bench.js [PART...]
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stepThroughMCP } from './agents.js';
import { binary, capture, client, dir, env, exported, freePort, reprobox, serve, token } from './appliance.js';
import * as apps from './apps.js';
import * as floor from './floor.js';
import { command, inTurns, machine, ms, peakMB, row, timed, times } from './measure.js';
import { orders, questions, serveOrders } from './questions.js';
import * as rival from './rival.js';
import { captureProduction, productionApps } from './servers.js';

const rounds = Number(process.env.ROUNDS ?? 9);
const few = Math.min(rounds, 3);
const site = await apps.serveApps();
const card = (app) => capture(app, site.origin);
const todo = () => card(apps.realApps['TodoMVC, React']);
const rivalScript = ({ steps, har }, ...rest) => command(process.execPath, [join(import.meta.dirname, 'rival.js'), steps, har, ...rest]);
const compare = (work, [ours, theirs, least]) => (
  row(work, ms(ours), ms(theirs), times(theirs / ours), least ? `${ms(least)}, ${times(theirs / least)}` : ''));
const geometricMean = (ratios) => times(ratios.reduce((a, b) => a * b) ** (1 / ratios.length));

/** Gives measure a warm server, what times it in turns with Playwright, and what times the floor too. */
async function warm(measure) {
  const [server, browser, bare] = await Promise.all([serve(), rival.launch(), floor.launch()]);
  const pair = (c, runForMS) => [() => server.replay(c), () => rival.replay(browser, c, runForMS)];
  const both = (n, c, runForMS) => inTurns(n, ...pair(c, runForMS));
  await measure(server, both, (n, c) => inTurns(n, ...pair(c), { prepare: () => bare.prepare(c) }));
  await Promise.all([server.stop(), browser.close(), bare.close()]);
}

function copies(c, n) {
  const folder = mkdtempSync(join(dir, 'suite-'));
  for (let i = 0; i < n; i++) copyFileSync(c.file, join(folder, `${i}.card`));
  return folder;
}

function growthRow(what, size, results) {
  const [small, large] = results;
  const each = results.map(({ time, peak }) => `${ms(time)}, ${Math.round(peak)} MB`).join('; ');
  row(`${size}, then ${10 * size} ${what}`, each, '', `${times(large.time / small.time)} the time`, '');
}

// The demo's card fails by design, so it is measured up to its check.
async function shop() {
  await reprobox('demo', '--out', join(dir, 'demo'));
  const { file, scenario } = await exported(join(dir, 'demo', 'shop.card'));
  const steps = [...scenario.steps.filter((step) => step.action !== 'capture' && step.action !== 'expect'), { action: 'capture', name: 'end' }];
  writeFileSync(join(dir, 'shop.json'), JSON.stringify({ ...scenario, steps }));
  await reprobox('edit', file, '--journey', 'shop.json', '-o', 'shop.card');
  return exported(join(dir, 'shop.card'));
}

const parts = {
  apps: () => warm(async (_, __, all) => {
    const results = [];
    for (const [name, make] of [...Object.entries(apps.realApps).map(([title, app]) => [title, () => card(app)]), ['The demo shop', shop]]) {
      results.push(await all(rounds, await make()));
      compare(name, results.at(-1));
    }
    row('Geometric mean of these', '', '', ...[0, 2].map((side) => geometricMean(results.map((medians) => medians[1] / medians[side]))));
    compare('A page with 300 requests', await all(rounds, await card(apps.requests(300))));
  }),

  production: () => warm(async (server, both) => {
    for (const [name, app] of Object.entries(productionApps)) {
      const c = await captureProduction(app);
      if (app.sockets) row(name, ms((await inTurns(few, () => server.replay(c)))[0]), 'cannot replay its sockets', '', '');
      else compare(name, await both(few, c));
    }
  }),

  waits: () => warm(async (server, both) => {
    const timers = await card(apps.timers);
    compare('10 s of timers and slow answers', await both(1, timers));
    compare('The same, Playwright with `clock.runFor`', await both(few, timers, 800));
    const animation = await card(apps.animation);
    const [wall] = await inTurns(few, () => server.replay(animation));
    const { page_ms: pageMS } = await server.replay(animation);
    row('A page that animates throughout', ms(wall), `${ms(pageMS)} of page time`, times(pageMS / wall));
  }),

  async cold() {
    const c = await todo();
    compare('A cold command, start to exit', await inTurns(rounds, () => command(binary, ['run', c.file], env), () => rivalScript(c)));
  },

  async suite() {
    const c = await todo();
    const ours = await command(binary, ['run', copies(c, 50)], env);
    const tries = [];
    for (const workers of [1, 2, 3]) tries.push({ workers, ...await rivalScript(c, '50', String(workers)) });
    const [best] = tries.toSorted((a, b) => a.ms - b.ms);
    const least = await timed(() => floor.playMany(c, 50, best.workers));
    row('50 cards', `${ms(ours.ms)}, ${Math.round(ours.peak)} MB`, `${ms(best.ms)}, ${Math.round(best.peak)} MB, ${best.workers} workers`,
      times(best.ms / ours.ms), `${ms(least)}, ${times(best.ms / least)}`);
  },

  async mcp() {
    compare('A step through MCP', await stepThroughMCP(rounds, await card(apps.clicks(1))));
  },

  async questions() {
    const [shop, server] = [await serveOrders(), await serve()];
    const c = await capture(orders, shop.origin);
    for (const [name, question, most, isRight] of questions) {
      let reply;
      const [plain, asked] = await inTurns(few, () => server.replay(c), async () => { reply = await server.ask(c, question); });
      if (!isRight(reply) || reply.replays > most) throw new Error(`${name}: ${JSON.stringify(reply)}`);
      row(`${name}, on a card with 100 exchanges`, `${ms(asked)}, ${reply.replays} of at most ${most} replays`, '', `${times(asked / plain)} a plain run's ${ms(plain)}`);
    }
    shop.close();
    await server.stop();
  },

  async growth() {
    for (const [what, app, size] of [['exchanges', apps.requests, 300], ['steps', apps.clicks, 50], ['MB of body', apps.body, 10]]) {
      const results = [];
      for (const n of [size, 10 * size]) {
        const [c, server] = [await card(app(n)), await serve()];
        results.push({ time: (await inTurns(few, () => server.replay(c)))[0], peak: peakMB(server.pid) });
        await server.stop();
      }
      growthRow(what, size, results);
    }
    const [c, results] = [await card(apps.clicks(1)), []];
    for (const n of [50, 500]) {
      const { ms: time, peak } = await command(binary, ['run', copies(c, n)], env);
      results.push({ time, peak });
    }
    growthRow('cards, with their browsers', 50, results);
  },

  async container() {
    const docker = (...args) => execFileSync('docker', args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim();
    const [c, image, results] = [await todo(), process.env.REPROBOX_IMAGE ?? 'reprobox', []];
    try {
      docker('image', 'inspect', image);
    } catch {
      row('Container start to first finished run', `not measured: no image ${image}`, '', '');
      return;
    }
    for (let i = 0; i < few; i++) {
      const port = await freePort();
      const api = client(port);
      let id;
      results.push(await timed(async () => {
        id = docker('run', '-d', '--security-opt', `seccomp=${join(import.meta.dirname, '../../images/seccomp.json')}`, '-e', `REPROBOX_TOKEN=${token}`, '-p', `127.0.0.1:${port}:8420`, image);
        await api.ready();
        await api.replay(c);
      }).finally(() => id && docker('rm', '-fv', id)));
    }
    row('Container start to first finished run', ms(results.toSorted((a, b) => a - b)[few >> 1]), '', '');
  },
};

console.log(`${machine}; medians of up to ${rounds} rounds\n`);
row('Work', 'reprobox', 'Playwright', 'Ratio', 'The floor, and its ratio');
row('---', '---', '---', '---', '---');
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
site.close();
