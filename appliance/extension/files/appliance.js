// The calls to the appliance. Nothing else in the extension sends anything anywhere.
import scripts from './scripts.js';
import { logOf, settings } from './store.js';

/** @param {string} method @param {string} path @param {BodyInit} [body] @param {import('./store.js').Settings} [pairing] */
async function call(method, path, body, pairing) {
  const { address, token } = pairing ?? await settings();
  if (!address) throw new Error('The extension is not paired yet. Pair it on its options page; the recording stays here meanwhile.');
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': body instanceof Blob ? 'application/gzip' : 'application/json' };
  const response = await fetch(`${address}/v1/recordings${path}`, { method, headers, body, credentials: 'omit' }).catch(() => {
    throw new Error(`reprobox does not answer at ${address}. Start it with “reprobox serve” and try again; nothing is lost.`);
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw Object.assign(new Error(answer.detail ?? `${address} answered with the status ${response.status}.`), { code: answer.code });
  return answer;
}

/** Returns a pairing that works and can do no more than it must. @param {string} typed @param {string} token */
export async function tryPairing(typed, token) {
  const text = typed.trim(), local = /^(?:http:\/\/)?(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)/i.test(text);
  const address = (text.includes('://') ? text : `${local ? 'http' : 'https'}://${text}`).replace(/\/+$/, '');
  if (!URL.canParse(address)) throw new Error('That is no address. Write one such as http://127.0.0.1:8420.');
  if (!local && !address.startsWith('https://')) throw new Error('A recording holds your cookies until reprobox has replaced them, so another machine must be reached over https.');
  const pairing = { address, token: token.trim() }, { role } = await call('GET', '', undefined, pairing);
  if (role !== 'record') throw new Error(`That token has the role ${role}, which can do more than record. Make one with “reprobox token create NAME --role record”.`);
  return pairing;
}

/** @param {import('./store.js').Recording} recording @param {object} wishes what the person says of the bug */
export async function makeDraft(recording, wishes) {
  const head = `${JSON.stringify({ format: scripts.logFormat, ...wishes })}\n`;
  const packed = new Blob([head, ...await logOf(recording.id)]).stream().pipeThrough(new CompressionStream('gzip'));
  return call('POST', '', await new Response(packed).blob());
}

/** @param {string} id */
export const saveDraft = (id) => call('POST', `/${id}/save`);

/** @param {string} id */
export const discardDraft = (id) => call('DELETE', `/${id}`);
