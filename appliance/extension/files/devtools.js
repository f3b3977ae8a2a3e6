// Sets a tab up for recording, and asks DevTools for what its events leave out.
import scripts from './scripts.js';
import { unshareWorkers } from './shared-workers.js';

const world = 'reprobox';
const megabyte = 1 << 20;

/** A tab may go at any time, so a command that fails has no answer. @param {Debuggee} target @param {string} method @param {object} [params] */
export const send = (target, method, params) => chrome.debugger.sendCommand(target, method, params).catch(() => undefined);

/** The script for the page's own world. It notes what the page reads from its clock and draws at random. @param {object} more */
const readings = (more = {}) => `${scripts.library}
${scripts.installer}?.({ ...${JSON.stringify({ ...scripts.config, ...more })}, seed: crypto.getRandomValues(new Uint32Array(8)).join('') });
(${unshareWorkers})(globalThis);`;

/** @param {Debuggee} target @param {string} type page, iframe or worker */
export async function setUp(target, type) {
  /** @type {[string, object?][]} */
  const commands = [
    ['Network.enable', { maxTotalBufferSize: 256 * megabyte, maxResourceBufferSize: 64 * megabyte, maxPostDataSize: 8 * megabyte }],
    // A card needs every answer as the server gave it.
    ['Network.setCacheDisabled', { cacheDisabled: true }],
    ['Network.setBypassServiceWorker', { bypass: true }],
    ['Runtime.enable'],
    ['Runtime.addBinding', { name: scripts.readingsBinding }],
    ['Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: 'iframe' }, { type: 'worker' }] }],
  ];
  if (type === 'worker') {
    // At its first pause a worker has no timers yet, so the script waits for its first line.
    commands.push(['Debugger.enable'], ['Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' }]);
  } else {
    const listen = `${scripts.page}; reproboxPage.call('listen', ${JSON.stringify(JSON.stringify([scripts.stepsBinding]))});`;
    commands.push(
      ['Page.enable'],
      ['Runtime.addBinding', { name: scripts.stepsBinding, executionContextName: world }],
      ['Page.addScriptToEvaluateOnNewDocument', { source: listen, worldName: world }],
      ['Page.addScriptToEvaluateOnNewDocument', { source: readings() }],
    );
  }
  await Promise.all([...commands, ['Runtime.runIfWaitingForDebugger']].map(([method, params]) => send(target, String(method), /** @type {object} */ (params))));
}

/** Goes on with a worker that has paused before its first line. @param {Debuggee} target */
export async function startWorker(target) {
  const href = (await send(target, 'Runtime.evaluate', { expression: 'location.href', disableBreaks: true }))?.result.value ?? '';
  const key = `worker ${/^https?:/.test(href) ? href.replace(/[?#].*/, '') : ''}`;
  await send(target, 'Runtime.evaluate', { expression: readings({ worker: key, workerKey: key }), disableBreaks: true });
  await send(target, 'Debugger.disable');
}

/** Runs an operation of the recorder's script in the top document of a target, or in all of them.
 * @param {Debuggee} target @param {string} operation @param {unknown[]} args @returns {Promise<any[]>} */
export async function callPage(target, operation, args = [], everyFrame = false) {
  /** @param {any} tree @returns {string[]} */
  const idsOf = (tree) => (tree ? [tree.frame.id, ...(everyFrame ? tree.childFrames ?? [] : []).flatMap(idsOf)] : []);
  return Promise.all(idsOf((await send(target, 'Page.getFrameTree'))?.frameTree).map(async (frameId) => {
    const contextId = (await send(target, 'Page.createIsolatedWorld', { frameId, worldName: world }))?.executionContextId;
    const expression = `globalThis.reproboxPage?.call(${JSON.stringify(operation)}, ${JSON.stringify(JSON.stringify(args))})`;
    const text = contextId && (await send(target, 'Runtime.evaluate', { expression, contextId, awaitPromise: true }))?.result.value;
    return text && JSON.parse(text).value;
  }));
}

/** Whether each request's body comes as a stream, by request. @type {Map<string, Promise<boolean>>} */
const streams = new Map();

/** Fetches the bodies that an event calls for.
 * @param {Debuggee} target @param {string} method @param {any} params @param {(method: string, params: object) => void} log */
export async function followBodies(target, method, params, log) {
  const { requestId } = params, request = { requestId };
  if (method === 'Network.requestWillBeSent' && params.request.hasPostData && !params.request.postDataEntries?.every((/** @type {any} */ part) => part.bytes)) {
    log('Network.getRequestPostData', { requestId, ...await send(target, 'Network.getRequestPostData', request) });
  } else if (method === 'Network.responseReceived' && ['Fetch', 'XHR', 'EventSource'].includes(params.type)) {
    streams.set(requestId, send(target, 'Network.streamResourceContent', request).then((start) => {
      if (start) log('Network.streamResourceContent', { requestId, ...start });
      return Boolean(start);
    }));
  } else if (method === 'Network.loadingFinished' || method === 'Network.loadingFailed') {
    const streamed = await streams.get(requestId);
    streams.delete(requestId);
    const whole = !streamed && method === 'Network.loadingFinished' && await send(target, 'Network.getResponseBody', request);
    if (whole) log('Network.getResponseBody', { requestId, ...whole });
  }
}

/** What a page looks like and holds now, or nothing for one that is gone. @param {Debuggee} target */
export async function lastLook(target) {
  const [[view], storage, jar, picture] = await Promise.all([
    callPage(target, 'saveView'), callPage(target, 'saveStorage', [], true), send(target, 'Network.getCookies'), send(target, 'Page.captureScreenshot'),
  ]);
  return view && { view: view.state, origins: storage.flatMap((saved) => saved?.state ?? []), cookies: jar?.cookies, picture: picture?.data };
}
