/**
 * A worker in Atomics.wait cannot answer, so it says beforehand that it is parked:
 * idle until another thread wakes it. A short wait is a sleep, and is waited for.
 * @param {Kit} kit
 * @param {() => void} tellNow reports the realm's status without leaving the task
 */
function trackAtomics(kit, tellNow) {
  const longestSleepMS = 10_000;
  // Waits that time out again and again with nothing done between them are a poll.
  const pollTimeouts = 2;
  const pollMS = 1000;
  const { load } = Atomics;
  const state = { parked: false, overslept: false, wakes: 0 };
  let idle = { timeouts: 0, ms: 0, activity: 0 };

  /** @param {boolean} parked */
  const park = (parked) => {
    if (parked === state.parked) return;
    state.parked = parked;
    idle.activity = ++kit.activity;
    tellNow();
  };
  /** @param {string} result */
  const woken = (result) => {
    if (result === 'ok') state.wakes--;
    return result;
  };

  wrap(Atomics, 'notify', (native, self, args) => {
    const count = native.apply(self, args);
    state.wakes += count;
    kit.changed();
    return count;
  });
  wrap(Atomics, 'waitAsync', (native, self, args) => {
    const wait = native.apply(self, args);
    if (wait.async) wait.value.then(woken).then(() => kit.activity++);
    return wait;
  });
  if (kit.config.worker) {
    wrap(Atomics, 'wait', (native, self, args) => {
      const [cells, index, expected, timeout] = args;
      const timeoutMS = Number.isNaN(Number(timeout)) ? Infinity : Number(timeout);
      if (state.parked) tellNow();
      if (idle.activity !== kit.activity) idle = { timeouts: 0, ms: 0, activity: kit.activity };
      const blocks = cells?.buffer?.constructor.name === 'SharedArrayBuffer' && Number(load(cells, index)) === Number(expected);
      if (blocks && (timeoutMS >= longestSleepMS || (idle.timeouts >= pollTimeouts && idle.ms >= pollMS))) park(true);
      let result = '';
      try {
        return (result = woken(native.apply(self, args)));
      } finally {
        if (result === 'timed-out') {
          idle.timeouts++;
          idle.ms += timeoutMS;
        } else {
          idle = { timeouts: 0, ms: 0, activity: kit.activity };
          park(false);
        }
      }
    });
  }

  /** @param {boolean} [answering] set when the realm is back in its event loop */
  return (answering) => {
    // Nobody woke it, so it acts at a real time.
    if (state.parked && (answering || idle.activity !== kit.activity)) [state.parked, state.overslept] = [false, true];
    return state;
  };
}
