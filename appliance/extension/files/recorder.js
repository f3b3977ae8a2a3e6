// The recordings that are under way: their start, their log and their end.
import { callPage, followBodies, lastLook, send, setUp, startWorker } from './devtools.js';
import scripts from './scripts.js';
import { forget, keep, recordings, settings } from './store.js';

/** @typedef {import('./store.js').Recording} Recording */

const megabyte = 1 << 20;
const mostBytes = 256 * megabyte, mostInBackground = 64 * megabyte;
/** How many background recordings are kept after their tabs have closed. */
const mostLeftBehind = 5;
const logged = /^(?:Network\.(?:requestWillBeSent|responseReceived|dataReceived|loading|webSocket)|Runtime\.(?:bindingCalled|consoleAPICalled|exceptionThrown)|Page\.(?:frameRequestedNavigation|frameStartedNavigating|frameNavigated|navigatedWithinDocument|javascriptDialogClosed))/;

/** By each tab that is recorded. @type {Map<number, Recording>} */
const active = new Map();
/** Lines that wait to be stored. @type {Map<Recording, string[]>} */
const unsaved = new Map();
/** Work that a recording's end waits for. @type {Set<Promise<unknown>>} */
const pending = new Set();
/** Where each tab last asked to open a window. @type {Map<number, string>} */
const opening = new Map();
/** Tells of each new popup's first page. @type {Map<number, (value?: unknown) => void>} */
const arrivals = new Map();
/** Tabs that are being attached to. @type {Set<number>} */
const starting = new Set();

/** The service worker may be a new one, with tabs still attached. */
export const restored = (async () => {
  for (const recording of await recordings()) {
    if (recording.ending) continue;
    const alive = await Promise.all(recording.attached.map((tabId) => send({ tabId }, 'Network.setCacheDisabled', { cacheDisabled: true })));
    recording.attached = recording.attached.filter((_, i) => alive[i]);
    for (const tabId of recording.attached) active.set(tabId, recording);
    if (!recording.attached.includes(recording.tabs[0])) await end(recording, 'The browser was closed.');
  }
})();

/** @param {number} tabId */
export const recordingOf = (tabId) => active.get(tabId);

/** @param {Promise<unknown>} work */
function track(work) {
  pending.add(work);
  work.finally(() => pending.delete(work));
}

/** Stores a recording once this turn of events is over. @param {Recording} recording */
export function save(recording) {
  if (!unsaved.has(recording)) {
    unsaved.set(recording, []);
    track(new Promise((resolve) => { setTimeout(resolve); }).then(() => {
      const lines = unsaved.get(recording);
      return unsaved.delete(recording) ? keep(recording, lines) : undefined;
    }));
  }
  return unsaved.get(recording) ?? [];
}

/** @param {Recording} recording @param {Debuggee} target @param {string} method @param {object} params */
function log(recording, target, method, params) {
  const line = JSON.stringify({ at: Date.now(), tab: recording.tabs.indexOf(target.tabId), session: target.sessionId, method, params });
  if (recording.away || recording.ending || isFull(recording)) return;
  recording.bytes += line.length;
  save(recording).push(line);
  if (!isFull(recording)) return;
  if (recording.background) show(recording);
  else stop(recording, `It reached ${mostBytes / megabyte} MB, and stopped there.`);
}

/** @param {Recording} recording */
export const isFull = (recording) => recording.bytes > (recording.background ? mostInBackground : mostBytes);

/** Shows on the toolbar that a recording's tabs are recorded. Chrome clears that with each page. @param {Recording} recording */
export function show(recording) {
  const [text, color, title] = recording.away ? ['', '#667085', 'Record this tab']
    : isFull(recording) ? ['FULL', '#b54708', 'The recording is full until the next page load']
      : recording.background ? ['ON', '#667085', 'reprobox keeps this page, from its last load'] : ['REC', '#d92d20', 'reprobox is recording this tab'];
  for (const tabId of recording.attached) decorate(tabId, text, color, title, recording.away ? '' : `popup.html?tab=${tabId}`);
}

/** @param {number} tabId @param {string} text @param {string} color @param {string} title @param {string} popup */
function decorate(tabId, text, color, title, popup) {
  const { action } = chrome;
  // The tab may be gone.
  Promise.allSettled([action.setBadgeText({ tabId, text }), action.setBadgeBackgroundColor({ tabId, color }), action.setTitle({ tabId, title }), action.setPopup({ tabId, popup })]);
}

/** @param {number} tabId */
export const pageOf = async (tabId) => (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId) ?? { url: '', title: '' };

/** @param {number} tabId @param {string} url @param {boolean} background @returns {Recording} */
const newRecording = (tabId, url, background) => ({
  id: crypto.randomUUID(), url, title: '', startedAt: Date.now(), tabs: [tabId], attached: [tabId], frames: [], background, bytes: 0, steps: 0, marks: [], note: '',
});

/** Records a tab from a new load of its page, which a replay needs. @param {number} tabId @param {boolean} background */
export async function start(tabId, background) {
  if (starting.has(tabId)) return;
  starting.add(tabId);
  try {
    const { url } = await pageOf(tabId), earlier = active.get(tabId);
    if (!/^https?:/.test(url)) throw new Error('Only a web page can be recorded. Open the page that has the bug, and click again.');
    if (earlier) await discard(earlier);
    await chrome.debugger.attach({ tabId }, '1.3');
    const recording = newRecording(tabId, url, background);
    await setUp({ tabId }, 'page');
    active.set(tabId, recording);
    await loadFrames();
    const history = await send({ tabId }, 'Page.getNavigationHistory');
    // Nobody asked for a form to be sent again.
    recording.away = background && history?.entries[history.currentIndex].transitionType === 'form_submit';
    save(recording);
    show(recording);
    if (!recording.away) await send({ tabId }, 'Page.reload');
  } finally {
    starting.delete(tabId);
  }
}

/** @param {number} tabId @param {number} openerId */
export async function addPopup(tabId, openerId) {
  const recording = active.get(openerId);
  if (!recording || recording.away) return;
  await chrome.debugger.attach({ tabId }, '1.3');
  const arrived = new Promise((resolve) => { arrivals.set(tabId, resolve); });
  await setUp({ tabId }, 'page');
  const url = opening.get(openerId) ?? '', loads = /^https?:/.test(url);
  // A tab that the person opened beside this one is no part of the recording.
  if (!opening.delete(openerId)) {
    await chrome.debugger.detach({ tabId });
    return;
  }
  // A popup's first page may take over its blank window, where the recorder's scripts have missed their turn.
  if (loads && !/^https?:/.test((await send({ tabId }, 'Page.getFrameTree'))?.frameTree.frame.url)) await arrived;
  recording.tabs.push(tabId);
  recording.attached.push(tabId);
  active.set(tabId, recording);
  show(recording);
  save(recording);
  // Chrome does not hold a popup for an extension, so its page was asked for unseen.
  if (loads) await send({ tabId }, 'Page.navigate', { url });
}

/** Starts a background recording again at a page load. @param {Recording} old @param {string} url @param {string[]} sites */
function startOver(old, url, sites) {
  const [tabId] = old.tabs, recording = newRecording(tabId, url, true);
  recording.away = !sites.includes(new URL(url).origin);
  Object.assign(old, { ending: 'Another page was loaded.', attached: old.attached.filter((id) => id !== tabId) });
  active.set(tabId, recording);
  track(discard(old));
  save(recording);
  return recording;
}

/** @type {string[]} */
let sites = [];
/** The origins that are recorded in the background, as the settings have them now. */
export async function loadSites() {
  sites = (await settings()).sites ?? [];
  return sites;
}

/** Takes an event of DevTools. @param {Debuggee} target @param {string} method @param {any} params */
export function hear(target, method, params) {
  let recording = active.get(target.tabId);
  if (method === 'Target.attachedToTarget') {
    const inner = { tabId: target.tabId, sessionId: params.sessionId };
    if (params.targetInfo.type === 'iframe') recording?.frames.push(inner);
    setUp(inner, params.targetInfo.type);
  } else if (method === 'Debugger.paused') {
    startWorker(target);
  } else if (method === 'Page.windowOpen') {
    opening.set(target.tabId, params.url);
  } else if (method === 'Page.frameNavigated') {
    arrivals.get(target.tabId)?.();
    arrivals.delete(target.tabId);
  }
  if (!recording || !logged.test(method)) return;
  if (recording.background && target.tabId === recording.tabs[0] && loadsPage(target, method, params)) recording = startOver(recording, params.request.url, sites);
  if (method === 'Runtime.bindingCalled' && params.name === scripts.stepsBinding) noteInput(recording, JSON.parse(params.payload));
  const into = recording;
  log(into, target, method, params);
  if (!into.away && !isFull(into)) track(followBodies(target, method, params, (name, body) => log(into, target, name, body)));
}

/** The top frame of each tab. @type {Map<number, string>} */
const topFrames = new Map();

export async function loadFrames() {
  for (const tabId of active.keys()) topFrames.set(tabId, (await send({ tabId }, 'Page.getFrameTree'))?.frameTree.frame.id);
}

/** A replay cannot begin with a form's answer, so that is no new start. @param {Debuggee} target @param {string} method @param {any} params */
function loadsPage(target, method, params) {
  return method === 'Network.requestWillBeSent' && params.type === 'Document' && params.frameId === topFrames.get(target.tabId)
    && params.request.method === 'GET' && !params.redirectResponse;
}

/** @param {Recording} recording @param {any} notice */
function noteInput(recording, notice) {
  if (notice.step) recording.steps++;
  if (notice.marked === undefined) return;
  if (notice.marked) recording.marks.push(notice.marked);
  pointAtMark(recording, false);
}

/** @param {Recording} recording @param {boolean} on */
export const pointAtMark = (recording, on) => Promise.all(
  [...recording.attached.map((tabId) => ({ tabId })), ...recording.frames].map((target) => callPage(target, 'pointAtMark', [on], true)),
);

/** Ends a recording with a last look at its page, and opens its review. @param {Recording} recording */
export async function stop(recording, ending = 'It was stopped.') {
  const [tabId] = recording.tabs;
  if (!isFull(recording)) {
    await pointAtMark(recording, false);
    log(recording, { tabId }, 'lastLook', await lastLook({ tabId }) ?? {});
  }
  recording.title = (await pageOf(tabId)).title;
  recording.background = false;
  await end(recording, ending);
  await chrome.tabs.create({ url: `review.html?id=${recording.id}` });
}

/** Keeps what there is of a recording whose tab has gone, or whose person has cancelled it in Chrome's own bar. @param {number} tabId @param {string} reason */
export async function detached(tabId, reason) {
  const recording = active.get(tabId);
  if (!recording) return;
  active.delete(tabId);
  recording.attached = recording.attached.filter((id) => id !== tabId);
  decorate(tabId, '', '#667085', 'Record this tab', '');
  if (tabId !== recording.tabs[0]) return;
  await end(recording, reason === 'target_closed' ? 'Its tab was closed.' : 'It was cancelled in the bar of the browser.');
  if (!recording.background) await chrome.tabs.create({ url: `review.html?id=${recording.id}` });
}

/** @param {Recording} recording */
async function letGo(recording) {
  for (const tabId of recording.attached.splice(0)) {
    active.delete(tabId);
    decorate(tabId, '', '#667085', 'Record this tab', '');
    await chrome.debugger.detach({ tabId }).catch(() => {});
  }
}

/** @param {Recording} recording @param {string} ending */
async function end(recording, ending) {
  await Promise.allSettled([...pending]);
  await letGo(recording);
  recording.ending = ending;
  const lines = unsaved.get(recording);
  unsaved.delete(recording);
  await keep(recording, lines);
  const leftBehind = (await recordings()).filter((other) => other.background && other.ending);
  await Promise.all(leftBehind.filter((other, i) => i >= mostLeftBehind || other.away || !other.steps).map((other) => forget(other.id)));
}

/** @param {Recording} recording */
export async function discard(recording) {
  recording.ending ??= 'It was discarded.';
  unsaved.delete(recording);
  await letGo(recording);
  await forget(recording.id);
}

/** Ends the background recordings of sites that are no longer chosen. */
export async function followSites() {
  await loadSites();
  const unwanted = [...new Set(active.values())].filter((recording) => recording.background && !sites.includes(new URL(recording.url).origin));
  await Promise.all(unwanted.map(discard));
}
