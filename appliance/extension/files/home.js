// The options page: recordings that wait, the pairing, and the sites that are recorded in the background.
import { tryPairing } from './appliance.js';
import { changeSettings, forget, recordings, settings } from './store.js';
import { attempt, make, part, tellTrouble } from './ui.js';

/** @param {string[]} sites */
async function chooseSites(sites) {
  await changeSettings({ sites: [...new Set(sites)] });
  await chrome.runtime.sendMessage({ request: 'sites' });
  await draw();
}

async function draw() {
  const { address, sites = [] } = await settings();
  part('paired').textContent = address ? `Paired with ${address}.` : 'Not paired yet. You can record all the same, and send later.';
  part('sites').replaceChildren(...sites.map((site) => make('li', {}, make('span', {}, site),
    make('button', { type: 'button', onclick: attempt(() => chooseSites(sites.filter((other) => other !== site))) }, 'Remove'))));
  part('recordings').replaceChildren(...(await recordings()).filter((recording) => recording.ending).map((recording) => make('li', {},
    make('a', { href: `review.html?id=${recording.id}` }, recording.title || recording.url),
    make('span', { className: 'quiet' }, new Date(recording.startedAt).toLocaleString()),
    make('button', { onclick: attempt(() => forget(recording.id).then(draw)) }, 'Discard'))));
}

part('pairing').onsubmit = attempt(async () => {
  await changeSettings(await tryPairing(part('address').value, part('token').value));
  part('pairing').reset();
  await draw();
});
part('adding').onsubmit = attempt(async () => {
  const typed = part('site').value.trim(), url = URL.parse(typed.includes('://') ? typed : `${/^(localhost|127\.)/.test(typed) ? 'http' : 'https'}://${typed}`);
  if (!url?.protocol.startsWith('http')) throw new Error('That is no site. Write one such as https://app.example.com.');
  part('adding').reset();
  await chooseSites([...(await settings()).sites ?? [], url.origin]);
});
tellTrouble(new URLSearchParams(location.search).get('trouble') ?? '');
await draw();
