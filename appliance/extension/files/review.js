// A recording's way to a card: the person's words, the appliance's review, and the link.
import { discardDraft, makeDraft, saveDraft } from './appliance.js';
import { forget, keep, recordings } from './store.js';
import { attempt, counted, make, part, tellTrouble } from './ui.js';

/** @typedef {import('./store.js').Recording} Recording */

/** @param {string} shown */
function showOnly(shown) {
  for (const id of ['describing', 'working', 'draft', 'saved']) part(id).hidden = id !== shown;
}

/** @param {import('./store.js').Mark} mark @param {number} i */
function markFields(mark, i) {
  const found = mark.text ?? mark.value ?? '';
  const choices = [['says', 'say'], ['absent', 'not be there'], ['same', 'stay as it is']].map(([value, words]) => make('option', { value }, words));
  return make('fieldset', {}, make('legend', {}, `Mark ${i + 1}`), make('p', {}, 'It says ', make('q', {}, found), '.'),
    make('div', { className: 'row' }, make('label', {}, 'It should', make('select', { name: `should${i}` }, ...choices)),
      make('label', { className: 'wide' }, 'The right text', make('input', { name: `text${i}` }))));
}

/** @param {Recording} recording */
function describe(recording) {
  const form = part('describing');
  const fieldsOf = () => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const follow = () => recording.marks.forEach((_, i) => {
    const says = form.elements[`should${i}`].value === 'says';
    Object.assign(form.elements[`text${i}`], { required: says }).parentElement.hidden = !says;
  });
  part('marks').replaceChildren(...recording.marks.map(markFields));
  if (!recording.marks.length) part('marks').append(make('p', { className: 'quiet' }, 'Nothing was marked, so the card will show the bug but cannot prove a fix. Add a check later with “reprobox edit”.'));
  for (const [name, value] of Object.entries({ name: recording.title || new URL(recording.url).host, description: recording.note, ...recording.form })) form.elements[name].value = value;
  follow();
  form.oninput = () => {
    follow();
    keep(Object.assign(recording, { form: fieldsOf() }));
  };
  form.onsubmit = attempt(async () => {
    const { name, description, ...fields } = fieldsOf();
    const marks = recording.marks.map((_, i) => ({ should: fields[`should${i}`], text: fields[`text${i}`] }));
    showOnly('working');
    recording.draft = await makeDraft(recording, { name, description, marks }).finally(() => showOnly('describing'));
    await keep(recording);
    review(recording);
  });
  part('discard').onclick = attempt(() => forget(recording.id).then(() => location.assign('home.html')));
  showOnly('describing');
}

/** @param {string} title @param {string[]} lines @param {string} tag */
function listOf(title, lines, tag = 'ul') {
  return lines?.length ? [make('h3', {}, title), make(tag, {}, ...lines.map((line) => make('li', {}, line)))] : [];
}

/** @param {Recording} recording */
function review(recording) {
  const { draft, journey } = recording.draft, { kept, replaced, left_out: leftOut, notes } = draft.review;
  Object.assign(part('proof'), draft.proof.exact ? { className: 'good', textContent: 'It replays exactly' } : { className: 'bad', textContent: `It replays otherwise: ${draft.proof.difference}` });
  part('review').replaceChildren(
    ...listOf('Look at this', [...draft.warnings ?? [], ...notes ?? []]),
    ...listOf('Steps', journey, 'ol'),
    ...listOf('Kept', [`${counted(kept.exchanges, 'exchange')} with ${kept.hosts.join(', ')}`, `${counted(kept.cookies.length, 'cookie')} and ${counted(kept.storage_items.length, 'stored item')}`]),
    ...listOf('Replaced by stand-ins', replaced?.map((/** @type {any} */ secret) => `${secret.name} (${secret.kind})`)),
    ...listOf('Left out', leftOut),
  );
  const withoutDraft = async () => {
    await keep(Object.assign(recording, { draft: undefined }));
    describe(recording);
  };
  part('back').onclick = attempt(() => discardDraft(draft.id).finally(withoutDraft));
  part('save').onclick = attempt(async () => {
    const { link } = await saveDraft(draft.id).catch(async (error) => {
      if (error.code === 'draft_not_found') await withoutDraft();
      throw error;
    });
    // The log holds the real secrets, and is needed no more.
    await forget(recording.id);
    part('link').value = part('open').href = link.url;
    part('download').href = `${link.url}/card`;
    part('lasts').textContent = `It works until ${new Date(link.expires_at).toLocaleString()}${link.local_only ? ', and on this machine only' : ''}.`;
    part('copy').onclick = attempt(() => navigator.clipboard.writeText(link.url));
    showOnly('saved');
  });
  showOnly('draft');
}

const wanted = new URLSearchParams(location.search).get('id'), found = (await recordings()).find(({ id }) => id === wanted);
if (found) {
  part('facts').textContent = `${found.url}, from ${new Date(found.startedAt).toLocaleString()}. ${found.ending}`;
  (found.draft ? review : describe)(found);
} else {
  tellTrouble('This recording has been saved or discarded.');
}
