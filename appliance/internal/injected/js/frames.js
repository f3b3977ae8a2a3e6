/**
 * Tells the stage when the page needs frames, so that it can jump over the
 * time in which it does not.
 * @param {Kit} kit
 * @param {Clock} clock
 * @param {Timers} timers
 */
function installFrames(kit, clock, timers) {
  const { scope } = kit;
  /** @type {Map<number, {callback: FrameRequestCallback, armed?: boolean}>} */
  const requested = new Map();
  const compositor = kit.config.worker ? undefined : watchCompositor(kit);
  const timelineTime = scope.AnimationTimeline && Object.getOwnPropertyDescriptor(AnimationTimeline.prototype, 'currentTime')?.get;
  const nativeRequest = scope.requestAnimationFrame?.bind(scope);
  const commit = scope === scope.top ? committer(scope) : undefined;
  let hadFrame = false;
  const paints = kit.config.worker ? undefined : timePaints(kit, clock, () => hadFrame);
  const control = {
    // Chromium's animation clock follows reads only while no callback waits for
    // the next frame. So callbacks are kept here until that frame is about to come.
    prepare() {
      timelineTime?.call(document.timeline);
      commit?.();
      for (const [id, request] of requested) {
        if (!request.armed) {
          nativeRequest(() => {
            if (!requested.delete(id)) return;
            kit.activity++;
            request.callback.call(undefined, clock.elapsed());
          });
        }
        request.armed = true;
      }
      if (paints?.awaited()) nativeRequest(paints.frameRuns);
      return { composited: compositor?.hasPart(), mayBeBlocked: control.mayBeBlocked() };
    },
    // A document gets no frame while it waits for its styles, and those hold up its load event too.
    mayBeBlocked: () => !hadFrame && scope === scope.top && document.readyState !== 'complete',
    wanted: () => requested.size > 0 || Boolean(compositor?.moving()),
    tick: () => compositor?.tick(),
    animationEnd: () => (kit.config.worker ? null : nextAnimationEnd(kit, clock)),
  };

  if (kit.config.worker) {
    wrap(scope, 'requestAnimationFrame', (_native, _self, [callback]) => timers.after(() => callback(clock.elapsed()), 16));
    wrap(scope, 'cancelAnimationFrame', (_native, _self, [id]) => timers.cancel(id));
    return control;
  }

  // SMIL starts with the document, whose first moment on the animation clock is a real time.
  requestAnimationFrame(() => {
    hadFrame = true;
    for (const animation of document.querySelectorAll('animate, animateMotion, animateTransform, set')) {
      const svg = /** @type {SVGElement} */ (animation).ownerSVGElement;
      if (svg && !svg.animationsPaused()) svg.setCurrentTime(0);
    }
  });

  let lastID = 0;
  wrap(scope, 'requestAnimationFrame', (native, _self, [callback]) => {
    if (typeof callback !== 'function') return native(callback);
    requested.set(++lastID, { callback });
    kit.changed();
    return lastID;
  });
  wrap(scope, 'cancelAnimationFrame', (_native, _self, [id]) => { if (requested.delete(id)) kit.changed(); });

  for (const name of ['IntersectionObserver', 'ResizeObserver']) countCallbacks(kit, name);
  replaceTimeline(scope, clock);
  return control;
}

/**
 * An observer runs after a frame, and what it changes needs the next one.
 * @param {Kit} kit
 * @param {string} name
 */
function countCallbacks(kit, name) {
  /** @type {ProxyHandler<any>} */
  const counted = {
    apply(callback, self, args) {
      kit.activity++;
      return Reflect.apply(callback, self, args);
    },
  };
  kit.scope[name] = new Proxy(kit.scope[name], {
    construct: (native, [callback, ...rest], target) => (
      Reflect.construct(native, [typeof callback === 'function' ? new Proxy(callback, counted) : callback, ...rest], target)),
  });
}

/**
 * The document's timeline starts at a real time. Libraries mix it with
 * performance.now, so it is shown to them on the script's clock.
 * @param {any} scope
 * @param {Clock} clock
 */
function replaceTimeline(scope, clock) {
  /** @param {Animation} animation */
  const onClock = (animation) => animation.timeline instanceof DocumentTimeline && animation.playbackRate !== 0;
  wrapProperty(scope.AnimationTimeline.prototype, 'currentTime', {
    get: (native, self) => (self instanceof DocumentTimeline ? clock.elapsed() : native.call(self)),
  });
  // The timeline's real start leaves its trace in the last digits.
  const exact = (/** @type {unknown} */ time) => (typeof time === 'number' ? Math.round(time * 1000) / 1000 : time);
  wrapProperty(scope.Animation.prototype, 'currentTime', { get: (native, self) => exact(native.call(self)) });
  wrapProperty(scope.Animation.prototype, 'startTime', {
    get: (native, self) => (onClock(self) && native.call(self) !== null ? clock.elapsed() - self.currentTime / self.playbackRate : native.call(self)),
    set(native, self, value) {
      if (!onClock(self) || typeof value !== 'number') return native.call(self, value);
      if (self.playState !== 'running') self.play();
      self.currentTime = Math.max(0, (clock.elapsed() - value) * self.playbackRate);
    },
  });
}

/**
 * @param {Kit} kit
 * @param {Clock} clock
 * @returns {number | null} page time
 */
function nextAnimationEnd(kit, clock) {
  const animations = document.getAnimations();
  for (const reference of kit.shadowRoots) {
    const root = reference.deref();
    if (root) animations.push(...root.getAnimations());
    else kit.shadowRoots.delete(reference);
  }
  // A refresh runs on one of Chromium's own timers, which no jump may pass by far.
  let soonest = document.querySelector('meta[http-equiv=refresh i]') ? 100 : Infinity;
  for (const { playState, playbackRate, currentTime, effect } of animations) {
    if (playState !== 'running' || typeof currentTime !== 'number' || !playbackRate) continue;
    const end = playbackRate > 0 ? Number(effect?.getComputedTiming().endTime ?? 0) : 0;
    soonest = Math.min(soonest, (end - currentTime) / playbackRate);
  }
  return Number.isFinite(soonest) ? clock.now() + Math.round(soonest) : null;
}
