/**
 * Tells of each task that may have written to Web Storage, because the
 * browser's receipt for a write pushes Chromium's clock.
 * @param {Kit} kit
 */
function watchStorageWrites({ scope, tell }) {
  const postTask = scope.scheduler.postTask.bind(scope.scheduler);
  const queueMicrotask = scope.queueMicrotask.bind(scope);
  /** @type {{event?: Event} | undefined} */
  let toldTask;
  const wrote = () => {
    // Input comes while no posted task runs, so each event counts as a task.
    if (toldTask && toldTask.event === scope.event) return;
    toldTask = { event: scope.event };
    postTask(() => { toldTask = undefined; }, { priority: 'user-blocking' });
    tell({ stored: true });
  };

  // `localStorage.key = value` shows only as a lookup that no method follows.
  let lookups = 0;
  const looked = () => {
    if (lookups++ > 0) return;
    queueMicrotask(() => {
      if (lookups > 0) wrote();
      lookups = 0;
    });
  };
  const called = () => { lookups = Math.max(0, lookups - 1); };

  for (const name of ['localStorage', 'sessionStorage']) {
    wrapProperty(scope, name, {
      get(native, self) {
        looked();
        return native.call(self);
      },
    });
  }
  const storage = scope.Storage?.prototype;
  for (const name of ['getItem', 'key']) before(storage, name, called);
  for (const name of ['setItem', 'removeItem', 'clear']) before(storage, name, wrote);
}
