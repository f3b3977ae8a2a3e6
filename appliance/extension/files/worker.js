// The service worker: it joins Chrome's events and the extension's pages to the recorder.
import { addPopup, detached, discard, followSites, hear, isFull, loadFrames, loadSites, pageOf, pointAtMark, recordingOf, restored, save, show, start, stop } from './recorder.js';

// Events that wake the worker wait here, in their order.
const ready = restored.then(() => Promise.all([loadSites(), loadFrames()]));

/** Tabs whose person has cancelled the recording. @type {Set<number>} */
const cancelled = new Set();

chrome.action.onClicked.addListener(({ id }) => ready.then(() => start(id, false))
  .catch((error) => chrome.tabs.create({ url: `home.html?trouble=${encodeURIComponent(error.message)}` })));
chrome.debugger.onEvent.addListener((target, method, params) => ready.then(() => hear(target, method, params)));
chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  cancelled.add(tabId);
  return ready.then(() => detached(tabId, reason));
});
chrome.tabs.onCreated.addListener(({ id, openerTabId }) => openerTabId && ready.then(() => addPopup(id, openerTabId)));
chrome.tabs.onUpdated.addListener(async (tabId, { status }) => {
  await ready;
  const recording = recordingOf(tabId);
  if (recording) show(recording);
  if (recording || !status || cancelled.has(tabId)) return;
  const sites = await loadSites(), url = sites.length ? (await pageOf(tabId)).url : '';
  if (URL.canParse(url) && sites.includes(new URL(url).origin) && !recordingOf(tabId)) await start(tabId, true);
});
chrome.runtime.onInstalled.addListener(({ reason }) => reason === 'install' && chrome.tabs.create({ url: 'home.html' }));
// A listener has Chrome start the worker, which then ends what the last session left under way.
chrome.runtime.onStartup.addListener(() => ready);

/** What the pages may ask. @type {Record<string, (recording: import('./store.js').Recording, value: string) => unknown>} */
const requests = {
  look: (recording) => ({ ...recording, full: isFull(recording) }),
  mark: (recording) => pointAtMark(recording, true),
  note: (recording, note) => save(Object.assign(recording, { note })),
  stop: (recording) => stop(recording),
  discard,
};

chrome.runtime.onMessage.addListener(({ request, tabId, value }, _sender, answer) => {
  ready.then(() => {
    const recording = recordingOf(tabId);
    return request === 'sites' ? followSites() : recording && requests[request](recording, value);
  }).then(answer);
  return true;
});
