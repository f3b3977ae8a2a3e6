// The least that any tool can do for a card: Chromium driven over its pipe, every request answered at once from the
// card's HAR, each step done as soon as its element exists, and one screenshot. Nothing is exact or stored.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { dir } from './appliance.js';
import { executablePath } from './rival.js';

/** A proxy that gives each request its next answer in the HAR, and then the last one again. */
async function answerFrom(har) {
  const answers = {};
  for (const { request, response: { status, content } } of JSON.parse(readFileSync(har, 'utf8')).log.entries) {
    (answers[request.method + request.url] ??= []).push({ status, type: content.mimeType, body: Buffer.from(content.text ?? '', content.encoding) });
  }
  const server = createServer((request, response) => {
    const left = answers[request.method + request.url] ?? [{ status: 404, type: 'text/plain' }];
    const { status, type, body } = left.length > 1 ? left.shift() : left[0];
    response.writeHead(status, { 'content-type': type }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

/** Runs in the page. It waits for a step's element, and gives its middle. */
function locate({ action, selector, target, text, contains, count }) {
  const { document, MutationObserver } = globalThis;
  const nameOf = (element) => (element.ariaLabel ?? element.labels?.[0]?.textContent ?? element.textContent).trim();
  const candidates = () => [...document.querySelectorAll(selector ?? (target.text ? 'body *' : 'a, button, input'))];
  const done = () => {
    const found = candidates().filter((element) => selector || nameOf(element) === (target.name ?? target.label ?? target.text));
    const element = found.at(-1);
    if (count !== undefined || !element) return found.length === count;
    if (action === 'expect') return element.textContent.includes(text ?? contains);
    if (action !== 'click') element.focus();
    element.scrollIntoViewIfNeeded();
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  return done() || new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const result = done();
      if (!result) return;
      observer.disconnect();
      resolve(result);
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  });
}

const commands = {
  capture: () => [['Page.captureScreenshot', { optimizeForSpeed: true }]],
  expect: () => [],
  fill: ({ value }) => [['Input.insertText', { text: value }]],
  press: () => ['keyDown', 'keyUp'].map((type) => ['Input.dispatchKeyEvent', { type, key: 'Enter', text: '\r', windowsVirtualKeyCode: 13 }]),
  click: (_, point) => ['mousePressed', 'mouseReleased'].map((type) => ['Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount: 1 }]),
};

export function launch() {
  const flags = ['--remote-debugging-pipe', '--no-sandbox', '--disable-gpu', '--disable-background-networking', `--user-data-dir=${mkdtempSync(join(dir, 'floor-'))}`];
  const browser = spawn(executablePath, flags, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  const heard = new EventEmitter();
  let [lastID, rest] = [0, ''];
  browser.stdio[4].setEncoding('utf8').on('data', (data) => {
    const messages = (rest + data).split('\0');
    rest = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text))) heard.emit(message.id ?? message.method + message.sessionId, message);
  });
  const send = async (method, params, sessionId) => {
    browser.stdio[3].write(`${JSON.stringify({ id: ++lastID, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(heard, lastID);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };

  /** Makes a tab for a card, as reprobox does between runs, and returns what plays the card in it. */
  async function prepare({ scenario, har }) {
    const proxy = await answerFrom(har);
    const context = await send('Target.createBrowserContext', { proxyServer: `127.0.0.1:${proxy.address().port}`, proxyBypassList: '<-loopback>' });
    const { targetId } = await send('Target.createTarget', { url: 'about:blank', ...context, ...scenario.viewport });
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    const tab = (method, params) => send(method, params, sessionId);
    await Promise.all([tab('Page.enable'), tab('Runtime.evaluate', { expression: '0' })]);
    const work = async () => {
      await Promise.all([once(heard, `Page.domContentEventFired${sessionId}`), tab('Page.navigate', { url: scenario.url })]);
      for (const step of scenario.steps) {
        const found = step.action !== 'capture'
          && await tab('Runtime.evaluate', { expression: `(${locate})(${JSON.stringify(step)})`, awaitPromise: true, returnByValue: true });
        await Promise.all(commands[step.action](step, found.result?.value).map(([method, params]) => tab(method, params)));
      }
    };
    return { work, close: () => Promise.all([send('Target.disposeBrowserContext', context), proxy.close().closeAllConnections()]) };
  }
  return { prepare, close: () => Promise.all([once(browser, 'exit'), browser.kill()]) };
}

export function playMany(card, replays, workers) {
  let left = replays;
  return Promise.all(Array.from({ length: workers }, async () => {
    const browser = launch();
    while (left-- > 0) {
      const { work, close } = await browser.prepare(card);
      await work();
      await close();
    }
    await browser.close();
  }));
}
