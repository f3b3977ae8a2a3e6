/**
 * What a document needs in a capture and in a replay alike.
 * @param {Kit} kit
 * @returns {object} its part of the handle
 */
function installDocument(kit) {
  const { scope, config } = kit;
  scope.addEventListener('keyup', (/** @type {KeyboardEvent} */ event) => {
    if (event.code === config.flushKey) event.stopImmediatePropagation();
  }, true);

  /** @type {DragEvent | undefined} */
  let dragStart;
  scope.addEventListener('dragstart', (/** @type {DragEvent} */ event) => { dragStart = event; }, true);

  scope.addEventListener('securitypolicyviolation', (/** @type {SecurityPolicyViolationEvent} */ event) => {
    if (event.isTrusted && event.disposition === 'enforce') kit.tell({ blocked: { url: event.blockedURI, directive: event.effectiveDirective } });
  }, true);

  const told = new Set();
  /**
   * @param {string} code
   * @param {string} detail
   */
  const limited = (code, detail) => {
    if (!told.has(code)) kit.tell({ limitation: { code, detail } });
    told.add(code);
  };
  wrap(Element.prototype, 'attachShadow', (native, host, args) => {
    const root = native.apply(host, args);
    kit.shadowRoots.add(new WeakRef(root));
    if (root.mode === 'closed') limited('closed_shadow_root', `<${host.localName}> has a closed shadow root: steps and saved state cannot reach inside it`);
    return root;
  });
  if (!config.replay) {
    wrapConstructor(scope, 'RTCPeerConnection', () => limited('webrtc', 'the page uses WebRTC, whose traffic is not recorded'));
    wrapConstructor(scope, 'AudioContext', () => limited('web_audio', 'the page uses Web Audio, whose sound is made in real time: what follows from it may come at other moments'));
    wrap(scope.SubtleCrypto?.prototype, 'generateKey', (native, self, args) => {
      if (/^(ECDH|X25519)$/i.test(args[0]?.name ?? args[0])) limited('key_agreement', 'the page makes a key to agree on a secret: a replay agrees on another, because the card has no private key');
      return native.apply(self, args);
    });
    scope.addEventListener('pagereveal', (/** @type {any} */ event) => {
      if (event.viewTransition) limited('view_transition', 'the page has a view transition between documents, which a replay skips');
    }, true);
    wrapConstructor(scope, 'MediaSource', () => limited('media', 'the page feeds a player itself, which gets ready in real time: frames that show it may differ'));
    wrapConstructor(scope, 'WebTransport', () => limited('webtransport', 'the page uses WebTransport, whose traffic is not recorded'));
  }

  return {
    dragBegan() {
      const began = Boolean(dragStart && !dragStart.defaultPrevented);
      dragStart = undefined;
      return began;
    },
  };
}
