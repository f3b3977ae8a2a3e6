/**
 * The place in the page's code that asks for a value. card.Site describes the fields.
 * @typedef {{stack: number, near: number, names: number}} Site
 */

/**
 * What one place in the code was handed in the capture; see card.Track.
 * @typedef {object} Track
 * @property {string} kind
 * @property {Site} site
 * @property {string} [seed]
 * @property {Reading[]} [readings]
 * @property {string[]} [results]
 * @property {number} [id] its number, in a capture
 * @property {number} [used] how many readings or results a replay has gone past, or how many timers a capture has seen
 */

/**
 * @typedef {object} Tape
 * @property {number} born_ms
 * @property {number} [until_ms]
 * @property {number} time_origin
 * @property {Track[]} [tracks]
 */

/**
 * A replay runs the page's tasks in another order and number than the capture did.
 * So values are kept by the place in the code that asks, and an idle timer shifts
 * nothing but its own.
 * @typedef {object} Tracks
 * @property {(kind: string) => Track | undefined} find
 *   gives the caller's track; or nothing, once a task has asked too often or when the capture had none
 * @property {(kind: string) => boolean} looping whether the task has asked too often
 * @property {(track: Track, field: string, value: unknown) => void} [note] in a capture, keeps what a track was handed
 * @property {(site: Site) => boolean} [isCaller] in a replay, whether the last find came from exactly this site
 * @property {Tape} [tape]
 */

/**
 * Tells who asks for a kind of value. That costs a stack trace, so a task that asks in a long loop gets no answer.
 * @param {Kit} kit
 */
function watchCallers({ scope, config }) {
  // Only changed code is found by the names of its functions.
  const namedCalls = config.records || config.changed ? 2 : 0;
  const { Error, queueMicrotask } = scope;
  const { captureStackTrace } = Error;
  const { imul } = Math;
  const { set } = Reflect;
  const mix = (/** @type {number} */ hash, /** @type {number} */ value) => imul(hash ^ value ^ (hash >>> 15), 0x01000193) >>> 0;
  const unformatted = (/** @type {unknown} */ _, /** @type {unknown} */ calls) => calls;

  const stack = () => {
    const { prepareStackTrace, stackTraceLimit } = Error;
    /** @type {{stack?: any}} */
    const holder = {};
    set(Error, 'prepareStackTrace', unformatted);
    set(Error, 'stackTraceLimit', 16);
    captureStackTrace(holder, stack);
    const calls = holder.stack;
    set(Error, 'prepareStackTrace', prepareStackTrace);
    set(Error, 'stackTraceLimit', stackTraceLimit);
    return Array.isArray(calls) ? calls : [];
  };

  /** @type {Record<string, number> | undefined} */
  let asked;
  // Schedulers read performance.now between any two pieces of work.
  const looping = (/** @type {string} */ kind) => (asked?.[kind] ?? 0) > (kind === 'elapsed' ? 16 : 128);
  /**
   * @param {string} kind
   * @returns {Site | undefined}
   */
  const caller = (kind) => {
    if (!asked) queueMicrotask(() => { asked = undefined; });
    asked ??= {};
    asked[kind] = (asked[kind] ?? 0) + 1;
    if (looping(kind)) return undefined;

    const calls = stack();
    const ours = calls[0]?.getScriptNameOrSourceURL();
    const site = { stack: 1, near: 1, names: 1 };
    for (let i = 1, depth = 0; i < calls.length && depth < 6; i++) {
      // A script's address is left out: it may hold a secret, or differ between runs.
      const position = calls[i].getPosition();
      if (!position || calls[i].getScriptNameOrSourceURL() === ours) continue;
      site.stack = mix(site.stack, position);
      if (depth < 3) site.near = site.stack;
      const name = depth++ < namedCalls ? `${calls[i].getFunctionName()};` : '';
      for (let at = 0; at < name.length; at++) site.names = mix(site.names, name.charCodeAt(at));
    }
    return site;
  };
  return { caller, looping };
}

/**
 * Names a realm as card.Realm does.
 * @param {RealmConfig} config
 */
function realmKey(config) {
  if (config.worker) return config.workerKey ?? '';
  const { protocol, origin, pathname } = location;
  return (/^https?:/.test(protocol) ? origin + pathname : protocol + (protocol === 'about:' ? pathname : '')) + placeAmongFrames();
}

function placeAmongFrames() {
  let place = '';
  for (let frame = /** @type {Window} */ (window); frame !== frame.parent; frame = frame.parent) {
    let index = 0;
    while (index < frame.parent.length && frame.parent[index] !== frame) index++;
    place += ` ${index}`;
  }
  return place;
}

/**
 * The tracks of a replay.
 * @param {Kit} kit
 * @returns {Tracks}
 */
function playTracks(kit) {
  const { config } = kit;
  const key = realmKey(config);
  const text = config.tapes?.[key];
  if (!text) return { find: () => undefined, looping: () => false };
  if (!config.worker) kit.tell({ took: key });
  /** @type {Tape} */
  const tape = JSON.parse(text);
  const { caller, looping } = watchCallers(kit);
  const byKind = Map.groupBy(tape.tracks ?? [], (track) => track.kind);
  const unclaimed = new Set(tape.tracks);
  /** @type {Map<string, Track | undefined>} */
  const claims = new Map();
  /** @type {Site | undefined} */
  let site;

  /**
   * Changed code has moved. It is given the tracks of functions with the same names,
   * and random numbers in the order in which places first asked, so that it draws what it drew before.
   * @param {Track[]} tracks
   * @param {Site} asking
   */
  const claim = (tracks, asking) => {
    const free = tracks.filter((track) => unclaimed.has(track));
    const same = tracks.find((track) => track.site.stack === asking.stack) ?? free.find((track) => track.site.near === asking.near);
    if (same || !config.changed) return same;
    return free.find((track) => track.site.names === asking.names) ?? free.find((track) => !track.readings);
  };

  return {
    tape,
    looping,
    isCaller: ({ stack }) => stack === site?.stack,
    find(kind) {
      const tracks = byKind.get(kind);
      site = tracks && caller(kind);
      if (!tracks || !site) return undefined;
      const name = `${kind} ${site.stack}`;
      if (!claims.has(name)) claims.set(name, claim(tracks, site));
      const track = claims.get(name);
      if (track) unclaimed.delete(track);
      return track;
    },
  };
}
