// The controls of the recording in one tab.
import { changeSettings, settings } from './store.js';
import { counted, part } from './ui.js';

const tabId = Number(new URLSearchParams(location.search).get('tab'));
/** @param {string} request @param {string} [value] */
const ask = (request, value) => chrome.runtime.sendMessage({ request, tabId, value });

const recording = await ask('look');
if (!recording) close();
const { origin } = new URL(recording.url);
if (recording.background) {
  part('state').textContent = recording.full ? 'Full until the next page load' : 'Kept since the page loaded';
  part('stop').textContent = 'Save what just happened';
}
part('facts').textContent = `${counted(recording.marks.length, 'mark')}, ${(recording.bytes / (1 << 20)).toFixed(1)} MB. Nothing has left this browser.`;
part('note').value = recording.note;
part('note').oninput = () => ask('note', part('note').value);
for (const request of ['mark', 'stop', 'discard']) part(request).onclick = () => ask(request).then(() => close());

part('origin').textContent = new URL(origin).host;
part('site').checked = (await settings()).sites?.includes(origin);
part('site').onchange = async () => {
  const others = ((await settings()).sites ?? []).filter((site) => site !== origin);
  await changeSettings({ sites: part('site').checked ? [...others, origin] : others });
  await ask('sites');
};
