/**
 * @typedef {object} Timers
 * @property {(task: () => void, delayMS: number) => number} after
 * @property {(id: number) => void} cancel
 * @property {(pageMS: number) => void} advance
 * @property {() => number | null} next
 * @property {() => boolean} running
 */

/**
 * @typedef {object} Timer
 * @property {() => void} task
 * @property {number} due
 * @property {number} order breaks ties between equal due times
 * @property {number} depth how many timers deep it was set
 * @property {number} [everyMS]
 */

/**
 * Timers run on the script's clock, each in a task of its own and at exactly
 * its due time.
 * @param {Kit} kit
 * @param {Clock} clock
 * @returns {Timers}
 */
function installTimers(kit, clock) {
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  let lastID = 0;
  let order = 0;
  let depth = 0;
  let limit = clock.now();
  let running = false;

  const earliest = () => {
    /** @type {[number, Timer] | undefined} */
    let first;
    for (const entry of timers) {
      if (!first || (entry[1].due - first[1].due || entry[1].order - first[1].order) < 0) first = entry;
    }
    return first;
  };

  /**
   * @param {number} id
   * @param {() => void} task
   * @param {number} delayMS
   * @param {number} [everyMS]
   */
  const schedule = (id, task, delayMS, everyMS) => {
    // As in HTML: without the floor, a chain of zero delays would stop the clock.
    const due = clock.now() + Math.max(Math.ceil(delayMS), depth > 5 ? 4 : 0);
    timers.set(id, { task, due, order: order++, depth: depth + 1, everyMS });
    if (due <= limit) wake();
    kit.changed();
    return id;
  };

  const wake = () => {
    if (!running) kit.post(runNext);
    running = true;
  };

  const runNext = () => {
    const [id, timer] = earliest() ?? [];
    // Each write makes the tick longer. If the timers of that time could write too, it would never end.
    const mostWrites = 4;
    if (!id || !timer || timer.due > limit || kit.storageWrites >= mostWrites) {
      [running, depth] = [false, 0];
      kit.changed();
      clock.moveTo(limit);
      return;
    }
    clock.moveTo(timer.due);
    depth = timer.depth;
    timers.delete(id);
    if (timer.everyMS !== undefined) schedule(id, timer.task, Math.max(1, timer.everyMS), timer.everyMS);
    kit.activity++;
    try {
      timer.task();
    } finally {
      // After the timer's microtasks, so that the tasks they post come first.
      Promise.resolve().then(() => kit.post(runNext));
    }
  };

  /** @type {Timers} */
  const control = {
    after: (task, delayMS) => schedule(++lastID, task, delayMS),
    cancel: (id) => { if (timers.delete(id)) kit.changed(); },
    next: () => earliest()?.[1].due ?? null,
    running: () => running,
    advance(pageMS) {
      limit = Math.max(limit, pageMS);
      if ((control.next() ?? Infinity) <= limit) wake();
      else if (!running) clock.moveTo(limit);
    },
  };

  const { scope } = kit;
  const evaluate = scope.eval;
  for (const name of ['setTimeout', 'setInterval']) {
    wrap(scope, name, (_native, _self, [handler, delay, ...args]) => {
      const task = typeof handler === 'function' ? () => handler.apply(scope, args) : () => evaluate(String(handler));
      const delayMS = Math.max(0, delay | 0);
      if (name === 'setInterval') return schedule(++lastID, task, delayMS, delayMS);
      return schedule(++lastID, clock.dials.timed?.(task, delayMS) ?? task, delayMS + (clock.dials.setLater?.(delayMS) ?? 0));
    });
  }
  for (const name of ['clearTimeout', 'clearInterval', 'cancelIdleCallback']) {
    wrap(scope, name, (_native, _self, [id]) => control.cancel(Number(id)));
  }
  replaceOtherDelays(scope, control);
  return control;
}

/**
 * @param {any} scope
 * @param {Timers} timers
 */
function replaceOtherDelays(scope, timers) {
  wrap(scope, 'requestIdleCallback', (_native, _self, [callback]) => timers.after(() => {
    const end = performance.now() + 12;
    callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - performance.now()) });
  }, 16));
  wrap(scope.AbortSignal, 'timeout', (_native, _self, [delayMS]) => {
    const controller = new AbortController();
    timers.after(() => controller.abort(new DOMException('signal timed out', 'TimeoutError')), Number(delayMS));
    return controller.signal;
  });
  wrap(scope.Scheduler.prototype, 'postTask', (native, self, [task, options]) => {
    if (!(options?.delay > 0)) return native.call(self, task, options);
    return new Promise((resolve) => { timers.after(() => resolve(native.call(self, task, { ...options, delay: 0 })), options.delay); });
  });
}
