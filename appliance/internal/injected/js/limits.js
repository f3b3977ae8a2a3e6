/**
 * Tells of each thing that a captured page does and a replay cannot repeat, once.
 * @param {Kit} kit
 */
function watchLimits({ scope, tell }) {
  const told = new Set();
  /**
   * @param {string} code
   * @param {string} detail
   */
  const limited = (code, detail) => {
    if (!told.has(code)) tell({ limitation: { code, detail } });
    told.add(code);
  };
  wrap(scope.Element?.prototype, 'attachShadow', (native, host, args) => {
    const root = native.apply(host, args);
    if (root.mode === 'closed') limited('closed_shadow_root', `<${host.localName}> has a closed shadow root: steps and saved state cannot reach inside it`);
    return root;
  });
  wrapConstructor(scope, 'RTCPeerConnection', () => limited('webrtc', 'the page uses WebRTC, whose traffic is not recorded'));
  wrapConstructor(scope, 'AudioContext', () => limited('web_audio', 'the page uses Web Audio, whose sound is made in real time: what follows from it may come at other moments'));
  before(scope.SubtleCrypto?.prototype, 'generateKey', (algorithm) => {
    if (/^(ECDH|X25519)$/i.test(algorithm?.name ?? algorithm)) limited('key_agreement', 'the page makes a key to agree on a secret: a replay agrees on another, because the card has no private key');
  });
  scope.addEventListener('pagereveal', (/** @type {any} */ event) => {
    if (event.viewTransition) limited('view_transition', 'the page has a view transition between documents, which a replay skips');
  }, true);
  wrapConstructor(scope, 'MediaSource', () => limited('media', 'the page feeds a player itself, which gets ready in real time: frames that show it may differ'));
  wrapConstructor(scope, 'WebTransport', () => limited('webtransport', 'the page uses WebTransport, whose traffic is not recorded'));

  if (scope.document) {
    const longestTaskMS = 2000;
    new PerformanceObserver((tasks) => {
      if (tasks.getEntries().some(({ duration }) => duration > longestTaskMS)) {
        limited('late_timers', 'the captured page was busy for seconds on end, so its timers and frames ran late and a replay runs them in another order; capture again on a quieter machine');
      }
    }).observe({ type: 'longtask' });
  }

  /** @type {Set<{database: string}>} */
  const working = new Set();
  watchIndexedDB(scope, (database) => {
    if (working.values().some((other) => other.database !== database)) {
      limited('two_databases', 'the page works with two IndexedDB databases at once: their events may come in either order');
    }
    const job = { database };
    working.add(job);
    return () => { working.delete(job); };
  });
}
