/**
 * How a realm stands. schedule.Report describes the fields.
 * @typedef {object} Status
 * @property {string} busy
 * @property {boolean} unwatched
 * @property {boolean} ready
 * @property {number | null} next
 * @property {boolean} wantsFrame
 */

/**
 * A realm tells how it stands at the end of each task that changed that, so the
 * scheduler need not ask. Whatever changes what readOwn gives must call kit.changed.
 * @param {Kit} kit
 * @param {() => Status} readOwn
 */
function reportStatus(kit, readOwn) {
  const { stringify } = JSON;
  const queueMicrotask = kit.scope.queueMicrotask.bind(kit.scope);
  let { activity } = kit;
  let serial = 0;
  let queued = false;
  let told = '';
  let toldActivity = activity;
  // The scheduler asks only whether the page's code ran in a tick, so the first time is enough.
  let activityIsNews = true;
  let leaving = false;

  const atomics = trackAtomics(kit, () => tellIfChanged());
  /** @param {boolean} [answering] */
  const read = (answering) => {
    const waits = atomics(answering);
    // A parked worker can run no timer and finish no work.
    return { ...(waits.parked ? { busy: '', unwatched: false, ready: false, next: null, wantsFrame: false } : readOwn()), ...waits };
  };

  /** @param {Status} status */
  const stamp = (status) => {
    [told, toldActivity] = [stringify(status), activity];
    const report = { ...status, unwatched: status.unwatched || leaving, activity, serial: ++serial };
    leaving = false;
    return report;
  };
  const tellIfChanged = () => {
    queued = false;
    const status = read();
    const active = activityIsNews && activity !== toldActivity && !status.busy;
    if (!active && !leaving && stringify(status) === told) return;
    if (activity !== toldActivity) activityIsNews = false;
    kit.tell({ report: stamp(status) });
  };

  kit.changed = () => {
    if (!queued) queueMicrotask(tellIfChanged);
    queued = true;
  };
  Object.defineProperty(kit, 'activity', {
    get: () => activity,
    set(count) {
      activity = count;
      kit.changed();
    },
  });
  // The browser tells of a navigation a moment after the page has asked for it.
  kit.scope.navigation?.addEventListener('navigate', () => {
    leaving = true;
    kit.changed();
  });

  return {
    answer: () => stamp(read(true)),
    tick() {
      activityIsNews = true;
      kit.changed();
    },
  };
}
