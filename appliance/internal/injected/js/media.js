/**
 * A player's place on page time.
 * @typedef {object} Playback
 * @property {number} position in seconds, at since
 * @property {number} [since] the page time from which it has been playing
 * @property {number} rate
 * @property {number} defaultRate
 * @property {number} [timer]
 * @property {boolean} [ended]
 * @property {boolean} [behind] whether the picture has yet to follow the position
 * @property {boolean} [catchingUp] whether Chromium's player is seeking for us
 * @property {boolean} [quiet] whether its events follow from that
 */

const mediaEvents = `loadstart loadedmetadata loadeddata canplay canplaythrough play playing pause waiting seeking seeked
  timeupdate ratechange ended emptied error`.split(/\s+/);

/**
 * Audio and video play on page time. Chromium's player keeps its state and its events,
 * but its rate is 0; it is made to seek for the picture, as often as the page hears timeupdate.
 * @param {Kit} kit
 * @param {Clock} clock
 * @param {Timers} timers
 * @param {Work} work
 */
function playMediaOnPageTime(kit, clock, timers, work) {
  const { scope } = kit;
  const owner = scope.HTMLMediaElement?.prototype;
  if (!owner) return;
  const { Event, HTMLMediaElement, MediaSource } = scope;
  const described = Object.getOwnPropertyDescriptors(owner);
  const real = (/** @type {HTMLMediaElement} */ media, /** @type {string} */ name) => described[name].get?.call(media);
  const setReal = (/** @type {HTMLMediaElement} */ media, /** @type {string} */ name, /** @type {number} */ value) => described[name].set?.call(media, value);
  const { pause } = owner;
  const updateMS = 250;
  /** @type {WeakMap<HTMLMediaElement, Playback>} */
  const playbacks = new WeakMap();
  /** The addresses of media that the page feeds itself, and that may so stay empty for good. */
  const fed = new Set();

  /** @type {(media: HTMLMediaElement, p: Playback) => number} */
  const positionOf = (media, p) => Math.min(p.position + (p.since === undefined ? 0 : ((clock.now() - p.since) * p.rate) / 1000), media.duration || Infinity);

  /** @type {(media: HTMLMediaElement, p: Playback) => void} */
  const follow = (media, p) => {
    p.position = positionOf(media, p);
    timers.cancel(p.timer ?? 0);
    const plays = !media.paused && !p.ended && p.rate > 0 && (p.catchingUp || real(media, 'readyState') >= media.HAVE_FUTURE_DATA);
    p.since = plays ? clock.now() : undefined;
    if (plays) p.timer = timers.after(() => update(media, p), Math.max(1, Math.min(updateMS, ((media.duration - p.position) * 1000) / p.rate)));
  };

  /** @type {(media: HTMLMediaElement, p: Playback) => void} */
  const update = (media, p) => {
    const over = positionOf(media, p) >= media.duration;
    if (over) Object.assign(p, { position: media.loop ? 0 : media.duration, since: undefined, ended: !media.loop });
    follow(media, p);
    // The page answers these events first: a seek of its own would cut ours short at a real time.
    p.behind = true;
    work.ordered('a video', Promise.resolve()).then(() => p.behind && showPicture(media, p));
    media.dispatchEvent(new Event('timeupdate'));
    if (!p.ended) return;
    media.addEventListener('pause', () => kit.post(() => media.dispatchEvent(new Event('ended'))), { once: true });
    pause.call(media);
  };

  /** @type {(media: any, p: Playback) => void} */
  const showPicture = (media, p) => {
    // At the very end Chromium's player would end on its own.
    const at = Math.min(p.position, media.duration - 0.001);
    const holds = (/** @type {TimeRanges} */ ranges) => Array.from({ length: ranges.length }).some((_, i) => ranges.start(i) <= at && at < ranges.end(i));
    if (!media.videoWidth || real(media, 'seeking') || !holds(media.seekable) || !holds(media.buffered)) return;
    p.catchingUp = p.quiet = true;
    setReal(media, 'currentTime', at);
    work.begin('a video', () => Boolean(p.catchingUp) && !media.error);
  };

  /** @param {HTMLMediaElement} media */
  const playbackOf = (media) => {
    if (media.srcObject) return undefined;
    if (!playbacks.has(media)) {
      playbacks.set(media, { position: 0, rate: real(media, 'playbackRate'), defaultRate: real(media, 'defaultPlaybackRate') });
      for (const name of ['defaultPlaybackRate', 'playbackRate']) setReal(media, name, 0);
      listen(media);
    }
    return playbacks.get(media);
  };

  /** @type {WeakSet<Event>} */
  const heard = new WeakSet();
  /** @param {any} event */
  const hear = (event) => {
    const { target: media, type } = event;
    const p = event.isTrusted && media instanceof HTMLMediaElement && !heard.has(event) && playbackOf(media);
    if (!p) return;
    heard.add(event);
    const ours = /^(timeupdate|ratechange|ended)$/.test(type) || (p.quiet && /^(seek|waiting|canplay|playing)/.test(type));
    if (type === 'seeked' && !real(media, 'seeking')) {
      if (!p.catchingUp) Object.assign(p, { position: real(media, 'currentTime'), since: undefined });
      p.catchingUp = false;
      kit.changed();
      if (!p.quiet) media.dispatchEvent(new Event('timeupdate'));
    }
    if (ours) return event.stopImmediatePropagation();
    kit.activity++;
    if (type === 'emptied') Object.assign(p, { position: 0, since: undefined, rate: p.defaultRate, ended: false, behind: false, catchingUp: false, quiet: false });
    if (type === 'loadstart' && !fed.has(media.currentSrc || media.src)) awaitData(media);
    if (type === 'play') {
      p.quiet = p.catchingUp;
      if (!fed.has(media.currentSrc)) awaitData(media);
    }
    follow(media, p);
  };
  const listen = (/** @type {EventTarget} */ target) => {
    for (const type of mediaEvents) target.addEventListener(type, hear, true);
    return target;
  };

  /**
   * A player's request is answered at once, so whatever it does with the answer takes no page time.
   * @param {HTMLMediaElement} media
   */
  const awaitData = (media) => work.begin('a media file', () => {
    const idle = media.networkState === media.NETWORK_IDLE && media.paused;
    const enough = real(media, 'readyState') >= media.HAVE_FUTURE_DATA || (idle && media.preload === 'none');
    return !enough && !media.error && media.networkState !== media.NETWORK_NO_SOURCE && media.networkState !== media.NETWORK_EMPTY;
  });

  listen(scope);
  wrap(Element.prototype, 'attachShadow', (native, host, args) => listen(native.apply(host, args)));
  // The events of a player that is in no document reach no other listener.
  wrapConstructor(scope, 'Audio', listen);
  wrap(Document.prototype, 'createElement', (native, self, args) => {
    const element = native.apply(self, args);
    return element instanceof HTMLMediaElement ? listen(element) : element;
  });
  wrap(URL, 'createObjectURL', (native, self, args) => {
    const url = native.apply(self, args);
    if (args[0] instanceof MediaSource) fed.add(url);
    return url;
  });
  for (const name of ['appendBuffer', 'remove']) {
    wrap(scope.SourceBuffer.prototype, name, (native, buffer, args) => {
      native.apply(buffer, args);
      work.begin('a media source', () => buffer.updating);
    });
  }

  /**
   * @param {string} name
   * @param {(media: HTMLMediaElement, p: Playback) => any} get
   * @param {(media: HTMLMediaElement, p: Playback, value: number) => void} [set]
   */
  const replace = (name, get, set) => wrapProperty(owner, name, {
    get(native, media) {
      const p = playbackOf(media);
      return p ? get(media, p) : native.call(media);
    },
    set: set && ((native, media, value) => {
      const p = playbackOf(media);
      if (p && Number.isFinite(Number(value))) set(media, p, Number(value));
      else native.call(media, value);
    }),
  });
  replace('ended', (_media, p) => Boolean(p.ended));
  replace('seeking', (media, p) => !p.catchingUp && real(media, 'seeking'));
  replace('readyState', (media, p) => (p.catchingUp ? media.HAVE_ENOUGH_DATA : real(media, 'readyState')));
  replace('currentTime', positionOf, (media, p, position) => {
    Object.assign(p, { position: Math.max(0, position), since: undefined, ended: false, behind: false, catchingUp: false, quiet: false });
    setReal(media, 'currentTime', position);
    if (!fed.has(media.currentSrc)) work.begin('a media file', () => real(media, 'seeking') && !media.error);
    follow(media, p);
  });
  for (const [name, field] of /** @type {const} */ ([['playbackRate', 'rate'], ['defaultPlaybackRate', 'defaultRate']])) {
    replace(name, (_media, p) => p[field], (media, p, rate) => {
      if (rate === p[field]) return;
      follow(media, p);
      p[field] = rate;
      follow(media, p);
      kit.post(() => media.dispatchEvent(new Event('ratechange')));
    });
  }
  wrap(owner, 'play', (native, media) => {
    if (playbackOf(media)?.ended) media.currentTime = 0;
    return native.call(media);
  });
  // A stream from a camera or a peer has no position to move.
  wrapProperty(owner, 'srcObject', {
    set(native, media, stream) {
      if (stream && playbacks.delete(media)) for (const name of ['defaultPlaybackRate', 'playbackRate']) setReal(media, name, 1);
      native.call(media, stream);
    },
  });
}
