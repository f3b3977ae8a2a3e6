/**
 * Tells when something goes on in the compositor, which learns only of frames that are drawn.
 * @param {Kit} kit
 */
function watchCompositor(kit) {
  const { scope } = kit;
  let framesOwed = 0;
  let transitions = 0;
  let presents = false;

  // A smooth scroll takes a few frames to move by its first pixel.
  const owe = () => { framesOwed = 5; kit.changed(); };
  watchScrolling(scope, owe);

  // Showing a frame clears a WebGL canvas, and brings in a worker's drawing or a video's next picture.
  const presenting = () => { presents = true; };
  before(HTMLCanvasElement.prototype, 'getContext', (kind) => kind !== '2d' && presenting());
  before(HTMLCanvasElement.prototype, 'transferControlToOffscreen', presenting);

  // These events do not leave a shadow root.
  const listen = (/** @type {EventTarget} */ root) => {
    root.addEventListener('scroll', owe, { capture: true, passive: true });
    root.addEventListener('loadstart', presenting, true);
    return root;
  };
  listen(scope);
  wrap(Element.prototype, 'attachShadow', (native, host, args) => listen(native.apply(host, args)));

  const transitioning = (/** @type {ViewTransition} */ transition) => {
    const ended = () => { transitions--; kit.changed(); };
    transitions++;
    kit.changed();
    transition.finished.then(ended, ended);
    return transition;
  };
  for (const owner of [Document.prototype, Element.prototype]) {
    wrap(owner, 'startViewTransition', (native, self, args) => transitioning(native.apply(self, args)));
  }
  if (scope === scope.top && kit.config.tapes) skipTransitionsBetweenDocuments(scope);

  const moving = () => framesOwed > 0 || transitions > 0;
  return {
    moving,
    hasPart: () => moving() || presents,
    tick() { framesOwed = Math.max(0, framesOwed - 1); },
  };
}

/**
 * Such a transition needs frames of the old document while its tab navigates, when
 * it can be sent none. So a document withdraws its consent as it sets out.
 * @param {any} scope
 */
function skipTransitionsBetweenDocuments({ navigation, document, CSSStyleSheet, getComputedStyle }) {
  const refusal = new CSSStyleSheet();
  navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (event.destination.sameDocument || !document.documentElement || document.adoptedStyleSheets.includes(refusal)) return;
    refusal.replaceSync('@view-transition { navigation: none }');
    document.adoptedStyleSheets.push(refusal);
    // The browser is told when styles are next worked out.
    getComputedStyle(document.documentElement).getPropertyValue('color');
  });
  for (const type of ['navigatesuccess', 'navigateerror']) {
    navigation?.addEventListener(type, () => {
      if (document.adoptedStyleSheets.includes(refusal)) document.adoptedStyleSheets = document.adoptedStyleSheets.filter((/** @type {unknown} */ sheet) => sheet !== refusal);
    });
  }
}

/**
 * Calls scrolling when a scroll may begin.
 * @param {any} scope
 * @param {() => void} scrolling
 */
function watchScrolling(scope, scrolling) {
  // The page may give these names to things of its own.
  const { Element, getComputedStyle } = scope;
  const smooth = (/** @type {EventTarget} */ target) => target instanceof Element && getComputedStyle(target).scrollBehavior === 'smooth';
  scope.addEventListener('wheel', scrolling, { capture: true, passive: true });
  scope.addEventListener('keydown', (/** @type {KeyboardEvent} */ event) => /^(Arrow|Page|Home|End|Space|Tab)/.test(event.code) && scrolling(), true);
  scope.addEventListener('focusin', (/** @type {Event} */ event) => event.composedPath().some(smooth) && scrolling(), true);
  // A fragment that starts with a slash is a router's, and names no element.
  scope.navigation?.addEventListener('navigate', (/** @type {any} */ event) => /#(?!\/)/.test(event.destination.url) && scrolling());
  for (const owner of [scope, Element.prototype]) {
    for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView']) before(owner, name, scrolling);
  }
  for (const name of ['scrollTop', 'scrollLeft']) {
    wrapProperty(Element.prototype, name, {
      set(native, self, value) {
        native.call(self, value);
        if (smooth(self)) scrolling();
      },
    });
  }
}

/**
 * Returns a function that gives the page's thread a frame and, if that is drawn,
 * something to commit. After a drawn frame that stops short, an animated image can
 * deadlock the next; and :hover follows a layout only if that thread gets a frame.
 * The compositor is told which touch listeners exist, and the page cannot see them.
 * @param {Window} scope
 */
function committer(scope) {
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  const ignore = () => {};
  let listening = false;
  return () => {
    listening = !listening;
    for (const type of ['touchstart', 'touchcancel']) (listening ? addEventListener : removeEventListener).call(scope, type, ignore, { capture: true, passive: true });
  };
}
