/**
 * @typedef {object} Work
 * @property {(what: string, unfinished?: () => boolean) => () => void} begin
 *   holds the barrier until the returned function is called, or unfinished turns false
 * @property {<T>(what: string, promise: Promise<T>) => Promise<T>} ordered
 *   holds the barrier until promise settles, and keeps its result for handOver
 * @property {(target: EventTarget, types: string[], swallow?: (event: any) => boolean) => void} holdEvents
 *   keeps a target's events for handOver
 * @property {() => {busy: string, unwatched: boolean, ready: boolean}} status
 * @property {() => void} handOver
 */

/**
 * Work off the realm's thread ends at a real time. So page time waits for it,
 * and the page learns of it in the order it was asked for.
 * @param {Kit} kit
 * @returns {Work}
 */
function installWork(kit) {
  /** @type {Set<{what: string, unfinished?: () => boolean}>} */
  const jobs = new Set();
  /** @type {{place: number, deliver: () => void}[]} */
  let finished = [];
  let places = 0;
  /** @type {WeakSet<Event>} */
  const handed = new WeakSet();
  // A service worker may be answering a navigation, during which nobody calls handOver.
  const holds = !kit.scope.ServiceWorkerGlobalScope;

  /** @type {Work['begin']} */
  const begin = (what, unfinished) => {
    const job = { what, unfinished };
    jobs.add(job);
    kit.changed();
    return () => {
      if (jobs.delete(job)) kit.activity++;
    };
  };

  return {
    begin,
    ordered(what, promise) {
      const end = begin(what);
      const place = places++;
      if (!holds) return promise.finally(end);
      return new Promise((resolve) => {
        const keep = () => {
          finished.push({ place, deliver: () => resolve(promise) });
          end();
        };
        promise.then(keep, keep);
      });
    },
    holdEvents(target, types, swallow) {
      const place = places++;
      /** @param {any} event */
      const hold = (event) => {
        if (handed.has(event) || !event.isTrusted) return;
        event.stopImmediatePropagation();
        kit.activity++;
        if (swallow?.(event)) return;
        const copy = new event.constructor(event.type, event);
        handed.add(copy);
        finished.push({ place, deliver: () => target.dispatchEvent(copy) });
      };
      for (const type of types) target.addEventListener(type, hold, true);
    },
    status() {
      const ready = finished.length > 0;
      for (const job of jobs) {
        if (!job.unfinished || job.unfinished()) return { busy: job.what, unwatched: Boolean(job.unfinished), ready };
        jobs.delete(job);
      }
      return { busy: '', unwatched: false, ready };
    },
    handOver() {
      for (const { deliver } of finished.sort((a, b) => a.place - b.place)) kit.post(deliver);
      finished = [];
      kit.activity++;
    },
  };
}
