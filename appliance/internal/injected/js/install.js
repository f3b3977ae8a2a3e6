/**
 * @typedef {object} RealmConfig
 * @property {string} seed
 * @property {boolean} replay
 * @property {number} startMS the card's start, in ms since 1970
 * @property {number} [shiftMS] how far a real-time clock is set ahead
 * @property {Record<string, number>} [visits] how often each address has been loaded
 * @property {string} [worker] a worker's own part of the seed
 * @property {number} nowMS the page time at which a worker starts
 * @property {string[]} [isolated] the origins that were cross-origin isolated in the capture
 * @property {boolean} [records] whether the realm's readings are kept for a card
 * @property {Record<string, string>} [tapes] for each key, the JSON of the next realm's tape; absent for a card of format 1
 * @property {string} [workerKey] a worker's key
 * @property {boolean} [changed] whether the code or the answers are not those of the capture
 * @property {boolean} [timeline] whether the replay keeps to the times of the capture
 * @property {Slack} [slack]
 * @property {number[]} [inputs] when each step that acts began in the capture
 * @property {Standing} [standing] where Date stood at the latest of those
 * @property {string} binding
 * @property {string} flushKey
 * @property {string} probe
 */

/**
 * What the parts of this script share.
 * @typedef {object} Kit
 * @property {RealmConfig} config
 * @property {any} scope the global object, whose members differ between windows and workers
 * @property {(notice: object) => void} tell
 * @property {(task: () => void) => void} post runs task after those that are queued now
 * @property {number} activity grows whenever the page's own code may have run
 * @property {() => void} changed says that the realm's status may have changed
 * @property {number} storageWrites how many tasks have written to Web Storage in this tick
 * @property {Set<WeakRef<ShadowRoot>>} shadowRoots
 */

/**
 * @param {RealmConfig} config
 */
function install(config) {
  const scope = /** @type {any} */ (globalThis);
  if (scope.__reprobox) return;

  const binding = scope[config.binding];
  delete scope[config.binding];
  const { stringify } = JSON;
  const postTask = scope.scheduler.postTask.bind(scope.scheduler);
  const queueMicrotask = scope.queueMicrotask.bind(scope);
  /** @type {Kit} */
  const kit = {
    config,
    scope,
    tell: (notice) => binding?.(stringify(notice)),
    // From a microtask, an exception is reported as uncaught, with its own stack.
    post: (task) => { postTask(() => queueMicrotask(task)); },
    activity: 0,
    changed: () => {},
    storageWrites: 0,
    shadowRoots: new Set(),
  };

  const mint = installMint(kit);
  const tracks = config.records ? recordTracks(kit) : config.tapes && playTracks(kit);
  const bytes = installRandom(kit, mint, tracks);
  if (tracks) {
    installKeys(kit, tracks, bytes);
    installBlobURLs(kit, mint, tracks);
  }
  const control = config.worker ? {} : installDocument(kit);
  const idle = () => postTask(() => {}, { priority: 'background' });
  if (config.replay) {
    Object.assign(control, installReplay(kit, mint, idle, tracks));
  } else {
    if (tracks) noteTimers(kit, tracks);
    watchClock(kit, mint, tracks);
    watchLimits(kit);
    Object.assign(control, { rest: awaitRest(kit, idle) });
  }
  Object.defineProperty(scope, '__reprobox', { value: control });
}

/**
 * @param {Kit} kit
 * @param {Mint} mint
 * @param {() => Promise<void>} idle
 * @param {Tracks} [tracks]
 */
function installReplay(kit, mint, idle, tracks) {
  const nativeNow = Date.now;
  const { debug } = console;
  if (kit.config.isolated?.includes(origin)) Object.defineProperty(kit.scope, 'crossOriginIsolated', { value: true });
  const clock = installClock(kit, mint, tracks);
  const timers = installTimers(kit, clock);
  const work = installWork(kit);
  const frames = installFrames(kit, clock, timers);
  trackPlatformWork(kit, work);
  trackNetwork(kit, work, mint, timers);
  trackWorkers(kit, work);
  trackAudio(kit, work);
  if (tracks) playMediaOnPageTime(kit, clock, timers, work);
  watchStorageWrites(kit);
  const serviceWorkers = trackServiceWorkers(kit, work);

  const reports = reportStatus(kit, () => {
    // While timers run, the rest changes with each of them and is of no use yet.
    if (timers.running()) return { busy: 'timers', unwatched: false, ready: false, next: null, wantsFrame: false };
    return { ...work.status(), next: timers.next(), wantsFrame: frames.wanted(), ...serviceWorkers() };
  });
  /** @param {number} [expectedMS] */
  const status = (expectedMS) => {
    const drifted = expectedMS !== undefined && Math.abs(nativeNow() - kit.config.startMS - expectedMS) > 3;
    if (drifted) debug(kit.config.probe);
    return { ...reports.answer(), drifted };
  };
  return {
    // A worker's tasks run on their own, so its status waits for them.
    status: kit.config.worker ? () => idle().then(() => status()) : status,
    /** @param {number} pageMS */
    advance(pageMS) {
      kit.storageWrites = 0;
      reports.tick();
      frames.tick();
      timers.advance(Math.floor(pageMS));
    },
    advanceWithinTick: (/** @type {number} */ pageMS) => timers.advance(Math.floor(pageMS)),
    probeClock() {
      debug(kit.config.probe);
      return true;
    },
    input: clock.dials.input,
    standing: clock.dials.standing,
    handOver: work.handOver,
    animationEnd: frames.animationEnd,
    prepareFrame: frames.prepare,
    mayBeBlocked: frames.mayBeBlocked,
  };
}
