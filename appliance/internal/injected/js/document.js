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

  wrap(Element.prototype, 'attachShadow', (native, host, args) => {
    const root = native.apply(host, args);
    kit.shadowRoots.add(new WeakRef(root));
    return root;
  });

  return {
    dragBegan() {
      const began = Boolean(dragStart && !dragStart.defaultPrevented);
      dragStart = undefined;
      return began;
    },
  };
}
