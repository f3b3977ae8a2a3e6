// Timing and memory, measured alike for both sides.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

export const machine = `${cpus().length} cores of ${cpus()[0].model}`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Runs the contestants in turns, after one round to warm up, and returns each one's median in ms.
 * A contestant is its work, or has a prepare that is not timed, and gives the work and its clean-up.
 */
export async function inTurns(rounds, ...contestants) {
  const times = contestants.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [i, contestant] of contestants.entries()) {
      const { work, close } = await contestant.prepare?.() ?? { work: contestant };
      times[i].push(await timed(work));
      await close?.();
      // What one side does after its result must not be charged to the other.
      await sleep(250);
    }
  }
  return times.map((all) => median(all.slice(1)));
}

function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function family(pid) {
  try {
    return [pid, ...readdirSync(`/proc/${pid}/task`).flatMap((task) => read(`/proc/${pid}/task/${task}/children`).split(' ').filter(Boolean)).flatMap(family)];
  } catch {
    return [];
  }
}

const megabytes = (text, field) => Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024;

/** The most that one process has had resident. */
export const peakMB = (pid) => megabytes(read(`/proc/${pid}/status`), 'VmHWM');

/** Runs a command, and returns its time and the peak of its whole family's proportional memory. */
export async function command(file, args, env) {
  let peak = 0;
  const ms = await timed(async () => {
    const child = spawn(file, args, { env, stdio: 'ignore' });
    const samples = setInterval(() => {
      peak = Math.max(peak, family(child.pid).reduce((sum, pid) => sum + megabytes(read(`/proc/${pid}/smaps_rollup`), 'Pss'), 0));
    }, 1000);
    const [code] = await once(child, 'exit');
    clearInterval(samples);
    if (code !== 0) throw new Error(`${file} ${args.join(' ')} exited with ${code}`);
  });
  return { ms, peak };
}

export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
export const ms = (value) => `${Math.round(value)} ms`;
export const times = (ratio) => `${ratio.toFixed(1)}x`;
