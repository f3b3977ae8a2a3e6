// In a replay the server's clock is the card's. For the work on a request it
// stands at the page's time, and only that request's timers move it, so what is
// rendered does not depend on the machine's speed.
const Module = require('node:module');
const promised = require('node:timers/promises');
const { mint } = require('./calls.js');
const { current } = require('./requests.js');
const { settings, wrap } = require('./shared.js');

const RealDate = Date;
const realNow = Date.now;
const shift = settings.time ? Date.parse(settings.time) - realNow() : 0;
// A loop that waits for the clock must end.
const readsInOneMS = 20_000;
/** @type {WeakMap<object, number>} */
const reads = new WeakMap();

function now() {
  const served = current();
  if (!served?.time || served.over) return mint('clock', realNow() + shift);
  const count = (reads.get(served) ?? 0) + 1;
  reads.set(served, count);
  if (count % readsInOneMS === 0) served.time++;
  return mint('clock', served.time);
}

/**
 * @this {unknown}
 * @param {any[]} args
 */
function CardDate(...args) {
  return new.target ? Reflect.construct(RealDate, args.length ? args : [now()], new.target) : new RealDate(now()).toString();
}
Object.defineProperties(CardDate, Object.getOwnPropertyDescriptors(RealDate));
RealDate.prototype.constructor = CardDate;
Object.assign(globalThis, { Date: Object.assign(CardDate, { now }) });

/**
 * Returns what moves the current request's clock each time that a timer fires.
 * @param {unknown} delay
 */
function advance(delay) {
  const served = current();
  let due = served?.time;
  return () => {
    if (served?.time && due) served.time = Math.max(served.time, (due += Math.ceil(Number(delay)) || 0));
  };
}

if (settings.sealed) {
  for (const name of ['setTimeout', 'setInterval']) {
    wrap(globalThis, name, (native, self, [callback, delay, ...rest]) => {
      if (typeof callback !== 'function' || !current()) return native.call(self, callback, delay, ...rest);
      const fired = advance(delay);
      return native.call(self, new Proxy(callback, { apply: (run, timer, args) => (fired(), run.apply(timer, args)) }), delay, ...rest);
    });
  }
  wrap(promised, 'setTimeout', (native, self, args) => native.apply(self, args).finally(advance(args[0])));
  Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + shift, configurable: true });

  // webpack compares files' times with the clock. On one in the past it would rebuild for ever.
  Object.assign(globalThis, { [Symbol.for('reprobox.Date')]: RealDate });
  wrap(Module.prototype, '_compile', (native, self, [source, file, ...rest]) => {
    const watches = /[\\/]node_modules[\\/](?:.*[\\/]compiled[\\/])?(?:webpack|watchpack)[\\/]/.test(file);
    const onRealTime = (/** @type {string} */ text) => text.replaceAll('Date.now()', 'globalThis[Symbol.for(`reprobox.Date`)].now()');
    return native.call(self, watches ? onRealTime(source) : source, file, ...rest);
  });
}
