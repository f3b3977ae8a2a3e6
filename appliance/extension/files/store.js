// What the extension keeps. It is all in IndexedDB, which outlasts a tab, the service worker and the browser.

/**
 * @typedef {object} Recording
 * @property {string} id
 * @property {string} url the first page
 * @property {string} title
 * @property {number} startedAt
 * @property {number[]} tabs the tab and its popups, in the order they opened
 * @property {number[]} attached those that are still recorded
 * @property {Debuggee[]} frames the frames that run in other processes
 * @property {boolean} background whether it starts again with each page load
 * @property {boolean} [away] set while a background recording's tab shows another site
 * @property {number} bytes
 * @property {number} steps
 * @property {Mark[]} marks
 * @property {string} note
 * @property {string} [ending] why it is over
 * @property {Record<string, string>} [form] what was typed in its review
 * @property {any} [draft] what the appliance made of it
 */
/** An element that the person pointed at, and what it said. @typedef {{text?: string, value?: string}} Mark */
/** @typedef {{address?: string, token?: string, sites?: string[]}} Settings */

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const answerOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

const opening = indexedDB.open('reprobox', 1);
opening.onupgradeneeded = () => {
  opening.result.createObjectStore('settings');
  opening.result.createObjectStore('recordings', { keyPath: 'id' });
  opening.result.createObjectStore('lines', { autoIncrement: true }).createIndex('recording', 'recording');
};
const database = answerOf(opening);

/** @param {string} name */
const reading = async (name) => (await database).transaction(name).objectStore(name);

/** Does all of work or none of it. @param {(store: (name: string) => IDBObjectStore) => void} work @returns {Promise<void>} */
async function write(work) {
  const transaction = (await database).transaction(['settings', 'recordings', 'lines'], 'readwrite');
  work((name) => transaction.objectStore(name));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @returns {Promise<Settings>} */
export const settings = async () => await answerOf((await reading('settings')).get('all')) ?? {};

/** @param {Settings} change */
export async function changeSettings(change) {
  const changed = { ...await settings(), ...change };
  await write((store) => store('settings').put(changed, 'all'));
}

/** @returns {Promise<Recording[]>} newest first */
export const recordings = async () => (await answerOf((await reading('recordings')).getAll())).sort((a, b) => b.startedAt - a.startedAt);

/** Stores a recording, and more lines of its log. @param {Recording} recording @param {string[]} lines */
export const keep = (recording, lines = []) => write((store) => {
  store('recordings').put(recording);
  if (lines.length) store('lines').add({ recording: recording.id, text: `${lines.join('\n')}\n` });
});

/** @param {string} id @returns {Promise<string[]>} */
export const logOf = async (id) => (await answerOf((await reading('lines')).index('recording').getAll(id))).map((part) => part.text);

/** @param {string} id */
export const forget = (id) => write((store) => {
  store('recordings').delete(id);
  const keys = store('lines').index('recording').getAllKeys(id);
  keys.onsuccess = () => keys.result.forEach((key) => store('lines').delete(key));
});
