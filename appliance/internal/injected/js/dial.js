/**
 * @typedef {object} Reading
 * @property {number} ms
 * @property {number} [weight]
 * @property {boolean} [taken]
 */

/**
 * How far, in ms, a dial may part from page time.
 * @typedef {object} Slack
 * @property {number} wait how long it stands before a reading that the page has not asked for yet
 * @property {number} hold the same for a reading that was sent, and for the next input
 * @property {number} lag how far behind it a reading may be, and still be given
 * @property {number} lead the same for one that is ahead
 * @property {boolean} [repays] whether it also stands for as long as it has jumped ahead since the last input
 */

/**
 * Moves a track on past one of its readings.
 * @param {Track} track
 * @param {number} at
 */
function usePast(track, at) {
  for (const passed of track.readings?.slice(track.used, at + 1) ?? []) passed.taken = true;
  track.used = at + 1;
}

/**
 * What one of the page's clocks shows in a replay. It moves with page time, passes
 * through the readings of the capture as the page asks for them, and never goes back.
 */
class Dial {
  /**
   * @param {object} setup
   * @param {() => number} setup.pageMS
   * @param {number} setup.shown the least that it may show
   * @param {number} setup.ahead how far it is ahead of page time
   * @param {Reading[]} setup.readings all that the capture has of this clock
   * @param {number[]} setup.inputs when each step that acts began in the capture
   * @param {number} setup.until when the realm ended
   * @param {Slack} setup.slack
   * @param {number} setup.mostAhead on a timeline, page time itself makes up for the capture's computing
   */
  constructor({ pageMS, shown, ahead, readings, inputs, until, slack, mostAhead }) {
    this.pageMS = pageMS;
    this.shown = shown;
    this.mostAhead = mostAhead;
    this.ahead = Math.min(Math.max(ahead, shown - slack.wait - pageMS()), mostAhead);
    /** What ahead was at the last input. */
    this.unjumped = this.ahead;
    this.inputs = inputs;
    this.until = until;
    this.slack = slack;
    this.lastInput = -Infinity;
    this.nextInput = Infinity;
    const latestFirst = readings.toSorted((a, b) => b.ms - a.ms);
    /** For each weight, the readings of at least that weight which may still be asked for. */
    this.owed = [0, 1, 2].map((least) => latestFirst.filter(({ weight = 0 }) => weight >= least));
  }

  /** Where the dial would be if it had never waited. */
  line() { return this.pageMS() + this.ahead; }

  /**
   * How far the dial has moved on at the least, however it waits for readings of this weight. It jumps over
   * the time that the captured page spent computing. Timers and answers of that time then take it once more,
   * which must not carry the dial past the next input, or past a reading that no matcher can stand in for.
   * @param {number} weight
   */
  least(weight) {
    const jumped = this.slack.repays && weight > 1 ? Math.max(0, this.ahead - this.unjumped) : 0;
    return this.line() - jumped - this.slack.hold;
  }

  /** @param {number} weight */
  firstOwed(weight) {
    const owed = this.owed[weight] ?? [];
    while (owed.length && (owed[owed.length - 1].taken || owed[owed.length - 1].ms < this.shown)) owed.pop();
    return owed.at(-1)?.ms ?? Infinity;
  }

  /** @param {number} ms */
  reach(ms) {
    this.shown = Math.max(this.shown, ms);
    return this.shown;
  }

  /** @param {number} ms */
  setTo(ms) {
    this.ahead = Math.min(ms - this.pageMS(), this.mostAhead);
    return this.reach(ms);
  }

  /** @param {number} [ms] when the realm began in the capture */
  begin(ms) {
    if (ms !== undefined && ms >= this.line() - this.slack.lag) this.setTo(Math.max(ms, this.shown));
    this.unjumped = this.ahead;
    this.nextInput = this.inputs.find((input) => input > (ms ?? this.line())) ?? Infinity;
  }

  /** @param {number} ms when the step that now acts began in the capture */
  input(ms) {
    this.setTo(Math.max(ms, this.shown - this.slack.wait));
    this.unjumped = this.ahead;
    this.lastInput = ms;
    this.nextInput = this.inputs.find((input) => input > ms) ?? Infinity;
  }

  /** The time for a reading that the capture does not have. It stops short of those, or its request might pass for theirs. */
  now() {
    const line = this.line();
    const soft = Math.max(this.firstOwed(0) - 1, line - this.slack.wait);
    const firm = Math.max(this.firstOwed(1) - 1, this.least(1));
    const hard = Math.max(Math.min(this.firstOwed(2) - 1, this.nextInput, this.until), this.least(2));
    return this.reach(Math.min(line, soft, firm, hard));
  }

  /**
   * @param {Track | undefined} track
   * @param {boolean} exact whether the track is the caller's own, and not just one like it
   */
  read(track, exact) {
    const readings = track?.readings;
    if (!readings) return this.now();
    const line = this.line();
    const least = Math.max(this.shown, line - this.slack.lag);
    const first = track.used ?? 0;
    let at = first;
    while (at < readings.length && readings[at].ms < least && !this.wasJustSent(readings[at])) at++;
    const reading = readings[at];
    // The caller's own reading has been overtaken. A later one would make its request pass for
    // a later request, or carry the clock past all that lies between.
    if (reading?.ms < least) return this.forgo(track, at);
    if (at > first && !(reading?.ms <= line + this.slack.wait)) return this.forgo(track, first);
    if (!reading || !this.isDue(reading, exact)) return this.now();

    usePast(track, at);
    const wouldOvertake = [1, 2].some((weight) => (
      weight > (reading.weight ?? 0) && this.firstOwed(weight) < reading.ms && this.firstOwed(weight) > this.least(weight)));
    return wouldOvertake ? this.now() : this.setTo(reading.ms);
  }

  /**
   * Whether a reading went into a request since the last input, in a form that the matcher can do without.
   * @param {Reading} reading
   */
  wasJustSent({ ms, weight }) { return weight === 1 && ms >= this.lastInput; }

  /**
   * @param {Track} track
   * @param {number} at the place of the reading that its caller will not get
   */
  forgo(track, at) {
    usePast(track, at);
    return this.now();
  }

  /**
   * @param {Reading} reading
   * @param {boolean} exact
   */
  isDue({ ms, weight }, exact) {
    const lead = ms - this.line();
    // A timer may run just before an input that it followed in the capture.
    if (ms > this.nextInput + 1) return Boolean(weight) && ms <= this.firstOwed(1) && lead <= this.slack.wait;
    return lead <= this.slack.lead || (exact && Boolean(weight));
  }
}

/**
 * The page's two clocks, in ms since the card's start and since the realm's.
 * @typedef {object} Dials
 * @property {() => number} date a reading
 * @property {() => number} elapsed a reading
 * @property {() => number} peekDate for our own use
 * @property {() => number} peekElapsed for our own use
 * @property {number} timeOrigin
 * @property {(ms: number) => void} [input]
 * @property {() => Standing} [standing]
 * @property {(task: () => void, delayMS: number) => () => void} [timed] prepares a timer's task
 * @property {(delayMS: number) => number} [setLater] on a timeline, how much later the capture set the caller's timer
 */

/**
 * Where a document's Date stands, for the realms that come after it.
 * @typedef {{shown: number, ahead: number, now?: number}} Standing
 */

/**
 * @param {Kit} kit
 * @param {Tracks} tracks
 * @param {Standing} from
 * @param {{now: () => number, read: () => number}} page
 * @returns {Dials}
 */
function installDials({ config, scope, tell }, tracks, from, page) {
  const { tape } = tracks;
  const { inputs = [], slack } = /** @type {RealmConfig & {slack: Slack}} */ (config);
  const readingsOf = (/** @type {string} */ kind) => (tape?.tracks ?? []).flatMap((track) => (track.kind === kind && track.readings) || []);

  const top = scope === scope.top;
  // A frame or a worker runs beside the page, not after it.
  const shown = top ? from.shown : Math.min(from.shown, tape?.born_ms ?? Infinity);
  const mostAhead = config.timeline ? 0 : Infinity;
  const date = new Dial({
    pageMS: page.now, shown, ahead: from.ahead, readings: readingsOf('date'), inputs, until: tape?.until_ms ?? Infinity, slack, mostAhead,
  });
  date.begin(tape?.born_ms);
  const timeOrigin = tape && date.line() <= tape.born_ms + slack.hold ? tape.time_origin : config.startMS + Math.floor(date.now());
  // The two clocks are read apart, and Date is rounded down.
  const sinceOrigin = (/** @type {number} */ ms) => Math.max(0, Math.floor(ms + config.startMS - timeOrigin) - 2);
  const born = sinceOrigin(date.line());
  const elapsed = new Dial({
    pageMS: page.now, shown: born, ahead: born - page.now(), readings: readingsOf('elapsed'), inputs: inputs.map(sinceOrigin), until: Infinity,
    // Animations run on this one, so it must not stand for long.
    slack: { ...slack, wait: Math.min(slack.wait, 34), hold: Math.min(slack.hold, 100), repays: false },
    mostAhead: mostAhead + config.startMS - timeOrigin,
  });
  elapsed.begin(born);

  const standing = () => ({ shown: date.shown, ahead: date.ahead });
  const report = top ? reportStanding(scope, tell, standing, page.now) : () => {};
  report();
  /**
   * @param {Dial} dial
   * @param {string} kind
   */
  const read = (dial, kind) => {
    page.read();
    const track = tracks.find(kind);
    return dial.read(track, Boolean(track && tracks.isCaller?.(track.site)));
  };
  return {
    timeOrigin,
    standing,
    setLater: config.timeline ? followTimers(tracks, date) : undefined,
    date() {
      const ms = read(date, 'date');
      report();
      return ms;
    },
    elapsed: () => read(elapsed, 'elapsed'),
    peekDate: () => Math.max(date.shown, date.line()),
    peekElapsed: () => elapsed.now(),
    input(ms) {
      date.input(ms);
      elapsed.input(sinceOrigin(ms));
    },
    // Changed code may wait longer than the captured code did, and must see that it has.
    timed(task, delayMS) {
      if (!config.changed) return task;
      const due = [date.shown + delayMS, elapsed.shown + delayMS];
      return () => {
        date.reach(due[0]);
        elapsed.reach(due[1]);
        task();
      };
    },
  };
}

/**
 * Keeps the stage told where Date stands, so that the next document goes on from there.
 * @param {any} scope
 * @param {(notice: object) => void} tell
 * @param {() => Standing} standing
 * @param {() => number} pageMS
 */
function reportStanding(scope, tell, standing, pageMS) {
  const queueMicrotask = scope.queueMicrotask.bind(scope);
  let queued = false;
  let told = { shown: NaN, ahead: NaN };
  const flush = () => {
    const now = standing();
    if (queued && (now.shown !== told.shown || now.ahead !== told.ahead)) tell({ standing: told = now });
    queued = false;
  };
  // The next document is answered while this task runs on, so what it reads later would count only sometimes.
  let leftAt = -1;
  scope.navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    flush();
    if (!event.destination.sameDocument) leftAt = pageMS();
  });
  return () => {
    if (queued || leftAt === pageMS()) return;
    queued = true;
    queueMicrotask(flush);
  };
}

/**
 * Finds where the clocks stood when a realm began. A document's own answer says so in a
 * Server-Timing header, the one thing that can be read before its scripts run.
 * @param {Kit} kit
 * @returns {Standing}
 */
function inheritedStanding({ config, scope }) {
  const name = 'reprobox';
  const [navigation] = scope.performance.getEntriesByType('navigation');
  const told = navigation?.serverTiming?.find((/** @type {PerformanceServerTiming} */ metric) => metric.name === name);
  wrapProperty(scope.PerformanceResourceTiming.prototype, 'serverTiming', {
    get: (native, self) => native.call(self).filter((/** @type {PerformanceServerTiming} */ metric) => metric.name !== name),
  });
  const atLastInput = config.standing ?? { shown: 0, ahead: 0 };
  const [shown, ahead, now] = told?.description.split(' ').map(Number) ?? [];
  let parents;
  try {
    parents = scope.parent?.__reprobox?.standing?.();
  } catch {
    // A parent of another origin.
  }
  // An answer that a service worker kept tells of an earlier time.
  return { now, ...(parents ?? (shown >= atLastInput.shown ? { shown, ahead } : atLastInput)) };
}
