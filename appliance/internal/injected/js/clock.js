/**
 * @typedef {object} Clock
 * @property {() => number} now page time
 * @property {(pageMS: number) => void} moveTo never moves back
 * @property {() => number} elapsed performance.now, for our own use
 * @property {Dials} dials
 */

/**
 * Makes Date read its time from now.
 * @param {any} scope
 * @param {() => number} now
 */
function replaceDate(scope, now) {
  const NativeDate = scope.Date;
  NativeDate.now = now;
  scope.Date = new Proxy(NativeDate, {
    construct: (native, args, target) => Reflect.construct(native, args.length ? args : [now()], target),
    apply: () => new NativeDate(now()).toString(),
  });
  NativeDate.prototype.constructor = scope.Date;
}

/**
 * Marks and measures read performance.now without calling it.
 * @param {any} scope
 * @param {() => number} elapsed
 */
function replaceMarks(scope, elapsed) {
  const performance = scope.Performance.prototype;
  wrap(performance, 'mark', (native, self, [name, options]) => native.call(self, name, { ...options, startTime: options?.startTime ?? elapsed() }));
  wrap(performance, 'measure', (native, self, [name, start, end]) => {
    if (start && typeof start === 'object') return native.call(self, name, 'start' in start && !('duration' in start) ? { end: elapsed(), ...start } : start, end);
    return native.call(self, name, { start: start ?? 0, end: end ?? elapsed() });
  });
}

/**
 * Chromium's own readings jitter even under virtual time, so every way to ask
 * the time is answered from page time and the capture's readings.
 * @param {Kit} kit
 * @param {Mint} mint
 * @param {Tracks} [tracks] absent for a card of format 1
 * @returns {Clock}
 */
function installClock(kit, mint, tracks) {
  const { config, scope } = kit;
  const tickMS = 16.666;
  const jitterMS = 1.7;
  const readsForOneMS = 1000;
  const inherited = tracks && inheritedStanding(kit);
  // Chromium's clock may be behind page time, but not every document has an answer that tells it.
  const ticks = Math.max(0, Math.floor((Date.now() - config.startMS + jitterMS) / tickMS));
  const origin = Math.floor(config.worker ? config.nowMS : Math.max(ticks * tickMS + 0.0005, inherited?.now ?? 0));
  let now = origin;
  let reads = 0;

  // Code that spins until the clock moves would otherwise never return.
  const read = () => {
    if (++reads % readsForOneMS === 0) now++;
    return now;
  };
  /** @type {Dials} */
  const dials = tracks && inherited ? installDials(kit, tracks, inherited, { now: () => now, read }) : {
    date: read, elapsed: () => read() - origin, peekDate: () => now, peekElapsed: () => now - origin, timeOrigin: config.startMS + origin,
  };
  const epoch = () => mint.note('clock', config.startMS + Math.floor(dials.date()));
  const elapsed = () => mint.note('elapsed', dials.elapsed());

  replaceDate(scope, epoch);
  replaceFormatters(scope, epoch);
  wrap(scope.Performance.prototype, 'now', elapsed);
  wrapProperty(scope.Performance.prototype, 'timeOrigin', { get: () => dials.timeOrigin });
  replaceMarks(scope, tracks ? elapsed : dials.peekElapsed);

  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  wrapProperty(scope.Event.prototype, 'timeStamp', {
    get(_, event) {
      if (!stamps.has(event)) stamps.set(event, dials.peekElapsed());
      return stamps.get(event);
    },
  });
  keepCookiesAlive(scope, () => config.startMS + dials.peekDate());

  return {
    dials,
    now: () => now,
    elapsed: dials.peekElapsed,
    moveTo(pageMS) {
      if (pageMS > now) [now, reads] = [pageMS, 0];
    },
  };
}

/**
 * Intl and Temporal read the clock without going through Date.
 * @param {any} scope
 * @param {() => number} epoch
 */
function replaceFormatters(scope, epoch) {
  const formats = Intl.DateTimeFormat.prototype;
  wrapProperty(formats, 'format', {
    get(native, self) {
      const format = native.call(self);
      return (/** @type {any} */ date = epoch()) => format(date);
    },
  });
  wrap(formats, 'formatToParts', (native, self, [date = epoch()]) => native.call(self, date));

  const { Now, Instant } = scope.Temporal ?? {};
  const instant = () => Instant.fromEpochMilliseconds(epoch());
  /** @param {any} zone */
  const zoned = (zone) => instant().toZonedDateTimeISO(zone ?? Now.timeZoneId());
  wrap(Now, 'instant', instant);
  wrap(Now, 'zonedDateTimeISO', (_native, _self, [zone]) => zoned(zone));
  for (const kind of ['DateTime', 'Date', 'Time']) {
    wrap(Now, `plain${kind}ISO`, (_native, _self, [zone]) => zoned(zone)[`toPlain${kind}`]());
  }
}

/**
 * The cookie jar keeps real time, and would take the page's dates for the past.
 * @param {any} scope
 * @param {() => number} epoch
 */
function keepCookiesAlive(scope, epoch) {
  wrapProperty(scope.Document?.prototype, 'cookie', {
    set(native, self, value) {
      const cookie = String(value);
      const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(cookie)?.[1] ?? '');
      const keepsOwnTime = Number.isNaN(expires) || /;\s*max-age=/i.test(cookie);
      native.call(self, keepsOwnTime ? cookie : `${cookie}; max-age=${Math.ceil((expires - epoch()) / 1000)}`);
    },
  });
}
