// Production apps from conda-forge, each started on loopback only for as long as its capture takes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { capture, freePort } from './appliance.js';

// It lies outside the checkout, where a server that has given up root can read it.
const programs = process.env.BENCH_CONDA ?? join(tmpdir(), 'reprobox-bench-programs');
const fill = (selector, value) => ({ action: 'fill', selector, value });
const click = (selector) => ({ action: 'click', selector });
const expect = (selector, contains) => ({ action: 'expect', selector, contains, timeout_ms: 60_000 });

export const productionApps = {
  Gitea: {
    path: '/user/sign_up',
    command(home, port) {
      const settings = {
        server: `HTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = http://127.0.0.1:${port}/\nOFFLINE_MODE = true\nDISABLE_SSH = true`,
        database: 'DB_TYPE = sqlite3',
        security: 'INSTALL_LOCK = true',
        'cron.update_checker': 'ENABLED = false',
      };
      const file = join(home, 'gitea.ini');
      writeFileSync(file, Object.entries(settings).map(([section, lines]) => `[${section}]\n${lines}\n`).join(''), { mode: 0o666 });
      return { args: ['gitea', 'web', '--work-path', home, '--config', file], owns: [file] };
    },
    steps: [
      fill('#user_name', 'gardener'), fill('#email', 'gardener@example.test'), fill('#password', 'Tulips-in-May-7'), fill('#retype', 'Tulips-in-May-7'),
      click('form[action$=sign_up] button.primary'), click('#dashboard-repo-list a[href="/repo/create"]'),
      fill('#repo_name', 'seeds'), click('form[action$=create] button.primary'), expect('.repo-header', 'seeds'),
    ],
  },
  JupyterLab: {
    path: '/lab',
    // Playwright cannot replay a WebSocket from a HAR.
    sockets: true,
    command: (_, port) => ({
      args: ['jupyter-lab', '--no-browser', '--ip=127.0.0.1', `--port=${port}`, '--IdentityProvider.token=', '--LabApp.news_url=None',
        '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate', '--LabApp.extension_manager=readonly'],
      owns: [],
    }),
    steps: [
      { ...click('.jp-LauncherCard[data-category=Notebook]'), timeout_ms: 60_000 }, expect('#jp-main-statusbar', 'Idle'),
      fill('.jp-Notebook .cm-content', '2 ** 20'), { action: 'press', selector: '.jp-Notebook .cm-content', value: 'Control+Enter' },
      expect('.jp-OutputArea-output', '1048576'),
    ],
  },
};

export async function captureProduction({ path, command, steps }) {
  if (!existsSync(programs)) {
    execFileSync('micromamba', ['create', '-qy', '-p', programs, '-c', 'conda-forge', 'gitea=1.25', 'jupyterlab=4.6', 'ipykernel'], { stdio: 'ignore' });
  }
  const [home, port] = [mkdtempSync(join(tmpdir(), 'reprobox-bench-app-')), await freePort()];
  const { args: [program, ...args], owns } = command(home, port);
  // Neither app runs as root.
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  for (const file of nobody ? [home, ...owns] : []) chownSync(file, nobody.uid, nobody.gid);
  const env = { HOME: home, USER: 'nobody', PATH: `${join(programs, 'bin')}:/usr/bin:/bin` };
  const server = spawn(join(programs, 'bin', program), args, { cwd: home, env, stdio: 'ignore', ...nobody });
  const ended = once(server, 'exit');
  try {
    const origin = `http://127.0.0.1:${port}`;
    for (const end = Date.now() + 60_000; !await fetch(origin + path).catch(() => false); await sleep(100)) {
      if (Date.now() > end) throw new Error(`${program} did not start`);
    }
    return await capture({ path, viewport: { width: 1280, height: 720 }, steps: [...steps, { action: 'capture', name: 'end' }] }, origin);
  } finally {
    server.kill();
    await ended;
    rmSync(home, { recursive: true, force: true });
  }
}
