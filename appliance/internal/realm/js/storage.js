/**
 * The browser's receipt for a write to Web Storage comes at a real time, and
 * pushes Chromium's clock 10 ms past the write. The stage cannot wait for it,
 * so it reckons as if every receipt had come before the next task.
 * @param {Kit} kit
 * @returns {() => number} how many tasks may have written since it was last asked
 */
function countStorageWrites({ scope }) {
  const postTask = scope.scheduler.postTask.bind(scope.scheduler);
  let writers = 0;
  /** @type {{event?: Event, wrote: boolean, lookups: number} | undefined} */
  let task;
  const touched = () => {
    // Input comes while no posted task runs, so each event counts as a task.
    if (task && task.event === scope.event) return task;
    const current = { event: scope.event, wrote: false, lookups: 0 };
    postTask(() => {
      // `localStorage.key = value` shows only as a lookup that no method follows.
      if (current.wrote || current.lookups > 0) writers++;
      task = undefined;
    }, { priority: 'user-blocking' });
    task = current;
    return current;
  };

  for (const name of ['localStorage', 'sessionStorage']) {
    wrapProperty(scope, name, {
      get(native, self) {
        touched().lookups++;
        return native.call(self);
      },
    });
  }
  for (const [name, writes] of Object.entries({ getItem: false, key: false, setItem: true, removeItem: true, clear: true })) {
    wrap(scope.Storage?.prototype, name, (native, self, args) => {
      const current = touched();
      current.lookups--;
      current.wrote ||= writes;
      return native.apply(self, args);
    });
  }
  return () => {
    const count = writers;
    writers = 0;
    return count;
  };
}
