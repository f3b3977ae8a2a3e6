/**
 * Chromium stamps these with the real time at which a frame was shown or a task ended,
 * and keeps them back until its virtual clock has come that far. A replay offers none.
 */
const realTimedEntries = [
  'paint', 'largest-contentful-paint', 'interaction-contentful-paint', 'element', 'event', 'first-input', 'longtask', 'long-animation-frame', 'soft-navigation',
];

/**
 * Pages do wait for their first paint, so that is told on page time: after the first frame with content.
 * @param {Kit} kit
 * @param {Clock} clock
 * @param {() => boolean} hadFrame
 */
function timePaints(kit, clock, hadFrame) {
  const { scope } = kit;
  const { document, PerformanceObserver, PerformancePaintTiming } = scope;
  /** @type {WeakMap<PerformanceObserver, Function>} */
  const callbacks = new WeakMap();
  /** @type {Set<PerformanceObserver>} */
  const waiting = new Set();
  /** @type {PerformanceEntry[]} */
  let paints = [];

  // It asks for no layout, which could start a transition.
  const content = '//body//*[self::img or self::canvas or self::video or local-name()="svg"] | //body//text()[normalize-space()][not(parent::script or parent::style or parent::noscript)]';
  const hasContent = () => kit.shadowRoots.size > 0 || document.evaluate(content, document, null, XPathResult.BOOLEAN_TYPE).booleanValue;
  const painted = () => {
    if (paints.length === 0 && hadFrame() && hasContent()) {
      paints = ['first-paint', 'first-contentful-paint'].map((name) => {
        const fields = { name, entryType: 'paint', startTime: clock.elapsed(), duration: 0 };
        return Object.setPrototypeOf({ ...fields, toJSON: () => fields }, PerformancePaintTiming.prototype);
      });
    }
    return paints;
  };
  /** @type {Record<string, (...args: any[]) => PerformanceEntry[]>} */
  const list = {
    getEntries: () => [...painted()],
    getEntriesByType: (type) => (type === 'paint' ? [...painted()] : []),
    getEntriesByName: (name) => (/^first-.*paint$/.test(name) ? painted().filter((entry) => entry.name === name) : []),
  };
  /** @param {PerformanceObserver} observer */
  const deliver = (observer) => kit.post(() => {
    if (!waiting.delete(observer)) return;
    kit.activity++;
    callbacks.get(observer)?.call(observer, list, observer, {});
  });

  scope.PerformanceObserver = new Proxy(PerformanceObserver, {
    construct(native, args, target) {
      const observer = Reflect.construct(native, args, target);
      callbacks.set(observer, args[0]);
      return observer;
    },
  });
  wrapProperty(PerformanceObserver, 'supportedEntryTypes', {
    get: (native, self) => native.call(self).filter((/** @type {string} */ type) => type === 'paint' || !realTimedEntries.includes(type)),
  });
  wrap(PerformanceObserver.prototype, 'observe', (native, observer, [options]) => {
    const asked = [...options?.entryTypes ?? [options?.type]];
    if (asked.includes('paint') && (painted().length === 0 || options.buffered)) {
      waiting.add(observer);
      kit.activity++;
      if (paints.length > 0) deliver(observer);
    }
    const entryTypes = asked.filter((type) => !realTimedEntries.includes(type));
    if (entryTypes.length === asked.length) native.call(observer, options);
    else if (entryTypes.length > 0) native.call(observer, { entryTypes });
  });
  wrap(PerformanceObserver.prototype, 'disconnect', (native, observer) => {
    waiting.delete(observer);
    native.call(observer);
  });
  for (const name of Object.keys(list)) {
    wrap(scope.Performance.prototype, name, (native, self, args) => (
      [...native.apply(self, args).filter((/** @type {PerformanceEntry} */ entry) => !realTimedEntries.includes(entry.entryType)), ...list[name](...args)]));
  }

  return {
    awaited: () => waiting.size > 0,
    frameRuns() { if (painted().length > 0) waiting.forEach(deliver); },
  };
}
