// Counts the distinct frames of restless pages, half of the replays under load and a fifth in a new browser.
// Usage: node e2e/bench/stability.js [REPLAYS [PLAYWRIGHT_REPLAYS]]
import { createHash } from 'node:crypto';
import { cpus } from 'node:os';
import { Worker } from 'node:worker_threads';
import { capture, serve } from './appliance.js';
import { restless, serveApps } from './apps.js';
import { machine, row } from './measure.js';
import * as rival from './rival.js';

const [replays = 1000, rivalReplays = 40] = process.argv.slice(2).map(Number);
const site = await serveApps();
const cards = [];
for (const [name, app] of Object.entries(restless)) cards.push({ name, ...await capture(app, site.origin), ours: new Set(), theirs: new Set() });
site.close();

const [warm, cold, browser] = await Promise.all([serve(), serve({ REPROBOX_JOBS_PER_BROWSER: '1' }), rival.launch()]);
const each = (total) => Math.ceil(total / cards.length / 2);
for (const loaded of [false, true]) {
  const hogs = loaded ? cpus().map(() => new Worker('for (;;);', { eval: true })) : [];
  for (const card of cards) {
    const runs = Array.from({ length: each(replays) }, (_, i) => (i % 5 === 4 ? cold : warm).replay(card));
    for (const run of await Promise.all(runs)) card.ours.add(run.frames.at(-1).sha256);
    for (let i = 0; i < each(rivalReplays); i++) card.theirs.add(createHash('sha256').update(await rival.replay(browser, card)).digest('hex'));
  }
  await Promise.all(hogs.map((hog) => hog.terminate()));
}
await Promise.all([warm.stop(), cold.stop(), browser.close()]);

console.log(`${machine}\n`);
row('Page', `reprobox: frames in ${2 * each(replays)} replays`, `Playwright: frames in ${2 * each(rivalReplays)} replays`);
row('---', '---', '---');
for (const { name, ours, theirs } of cards) row(name, ours.size, theirs.size);
process.exitCode = cards.every(({ ours }) => ours.size === 1) ? 0 : 1;
