/**
 * The tracks of a capture. readings.Notice describes what is told of them.
 * @param {Kit} kit
 * @returns {Tracks}
 */
function recordTracks(kit) {
  const { scope, config } = kit;
  const queueMicrotask = scope.queueMicrotask.bind(scope);
  const postTask = scope.scheduler.postTask.bind(scope.scheduler);
  const fill = scope.crypto.getRandomValues.bind(scope.crypto);
  const newSeed = () => toHex(fill(new Uint8Array(16)));
  const { caller, looping } = watchCallers(kit);
  const realm = newSeed();
  /** @type {Map<string, Track>} */
  const tracks = new Map();

  /** @type {object[]} */
  let unsent = [];
  const flush = () => {
    if (unsent.length) kit.tell({ readings: { realm, entries: unsent } });
    unsent = [];
  };
  const add = (/** @type {object} */ entry) => {
    if (unsent.push(entry) === 1) queueMicrotask(flush);
  };
  add({ born: { key: realmKey(config), top: !config.worker && scope === scope.top, at: Date.now(), time_origin: performance.timeOrigin } });
  flush();

  let readInTask = 0;
  watchSending(scope, (weight) => readInTask > 0 && add({ sent: { last: readInTask, weight } }));
  // Whoever has the key of a ciphertext in the card has this text too.
  before(scope.SubtleCrypto?.prototype, 'encrypt', (_algorithm, _key, data) => add({ encrypted: new TextDecoder().decode(bytesOf(data)?.slice(0, 1 << 20)) }));

  return {
    looping,
    find(kind) {
      const site = caller(kind);
      if (!site) return undefined;
      const name = `${kind} ${site.stack}`;
      if (!tracks.has(name)) {
        const track = { kind, site, id: tracks.size, seed: ['random', 'bytes', 'uuid'].includes(kind) ? newSeed() : undefined };
        tracks.set(name, track);
        add({ track: { ...track } });
      }
      return tracks.get(name);
    },
    note({ id }, field, value) {
      add({ id, [field]: value });
      if (field === 'reading' && readInTask++ === 0) postTask(() => { readInTask = 0; }, { priority: 'user-blocking' });
    },
  };
}

/**
 * Calls sending when what the task has read may be on its way into a request, with the weight of card.Reading.
 * @param {any} scope
 * @param {(weight: number) => void} sending
 */
function watchSending(scope, sending) {
  const weigh = (/** @type {unknown} */ body) => sending(body && typeof body === 'object' ? 2 : 1);
  before(scope, 'fetch', (_input, init) => weigh(init?.body));
  before(scope.XMLHttpRequest?.prototype, 'send', weigh);
  before(scope.Navigator?.prototype, 'sendBeacon', (_url, body) => weigh(body));
  before(scope.WebSocket.prototype, 'send', weigh);
  before(scope.Worker?.prototype, 'postMessage', () => sending(1));
  scope.navigation?.addEventListener('navigate', () => sending(1));
  for (const name of ['digest', 'encrypt', 'importKey', 'sign']) before(scope.SubtleCrypto?.prototype, name, () => sending(2));
  wrapConstructor(scope, 'CompressionStream', () => sending(2));
}

/**
 * In a capture the clock is real, and only its readings are noted.
 * @param {Kit} kit
 * @param {Mint} mint
 * @param {Tracks} [tracks]
 */
function watchClock({ config, scope }, mint, tracks) {
  /**
   * @param {string} kind
   * @param {number} ms
   */
  const noted = (kind, ms) => {
    const track = tracks?.note && tracks.find(kind);
    if (track) tracks?.note?.(track, 'reading', ms);
    return ms;
  };
  const nativeNow = Date.now;
  const nativeElapsed = performance.now.bind(performance);
  const epoch = () => mint.note('clock', noted('date', nativeNow() + (config.shiftMS ?? 0)));
  const elapsed = () => mint.note('elapsed', noted('elapsed', nativeElapsed()));
  replaceDate(scope, epoch);
  replaceFormatters(scope, epoch);
  wrap(scope.Performance.prototype, 'now', elapsed);
  replaceMarks(scope, elapsed);
  if (config.shiftMS) keepCookiesAlive(scope, () => nativeNow() + (config.shiftMS ?? 0));
}

/**
 * Returns a function that waits until the thread has no task left. A page that keeps it busy
 * with short tasks for ever is given up on, until it does rest. Long tasks are waited out,
 * so the limit counts pauses of a timer, and grows with the machine's load.
 * @param {Kit} kit
 * @param {() => Promise<void>} idle
 */
function awaitRest({ scope }, idle) {
  const postTask = scope.scheduler.postTask.bind(scope.scheduler);
  const mostPauses = 200;
  let restless = false;
  return () => restless || new Promise((resolve) => {
    let pauses = 0;
    let rested = false;
    const count = () => {
      if (rested) return;
      restless = ++pauses > mostPauses;
      if (restless) resolve(false);
      else postTask(count, { delay: 10 });
    };
    count();
    idle().then(() => {
      [rested, restless] = [true, false];
      resolve(true);
    });
  });
}
