// Walking through open shadow roots, and what is shown.
// A form's fields hide its properties of the same name (id, children, matches),
// so these scripts reach those that read as plain words in other ways.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** Every element, a host's shadow tree right after the host.
 * @param {Document | ShadowRoot | Element} root @param {Element[]} found */
function allElements(root = document, found = []) {
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    if (element.shadowRoot) allElements(element.shadowRoot, found);
  }
  return found;
}

/** @param {Element} element @param {string} selector @returns {boolean} */
function matchesCSS(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Element} element @param {Tag} tag */
function closestTag(element, tag) {
  return /** @type {HTMLElementTagNameMap[Tag] | null} */ (Element.prototype.closest.call(element, tag));
}

/** @param {Node} node */
function rootOf(node) {
  return /** @type {Document | ShadowRoot} */ (node.getRootNode());
}

/** @param {Node} node @returns {Element | null} */
function parentOrHost(node) {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : node.parentElement;
}

/** The parent as rendered. @param {Element | Text} node @returns {Element | null} */
function flatParent(node) {
  return node.assignedSlot ?? parentOrHost(node);
}

/** @param {Node} parent @returns {Node[]} */
function childrenOf(parent) {
  const nodes = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** The children as rendered. @param {Element} element @returns {Node[]} */
function flatChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : childrenOf(element.shadowRoot ?? element);
}

/** @param {Element | null} element @param {(element: Element) => unknown} fits */
function flatClosest(element, fits) {
  while (element && !fits(element)) element = flatParent(element);
  return element;
}

/** @param {Element} outer @param {Element} inner */
function flatContains(outer, inner) {
  return flatClosest(inner, (element) => element === outer) !== null;
}

/** Whether an element takes part in layout, seen or not. @param {Element} element @returns {boolean} */
function isLaidOut(element) {
  if (element.checkVisibility()) return true;
  const { display } = getComputedStyle(element);
  const boxless = display === 'contents' || (display !== 'none' && matchesCSS(element, 'select option, select optgroup'));
  const parent = flatParent(element);
  return boxless && parent !== null && isLaidOut(parent);
}

/** Whether styles let an element be seen, whatever its size. @param {Element} element */
function isShown(element) {
  return isLaidOut(element) && getComputedStyle(element).visibility === 'visible';
}

/** @param {Text} text */
function textRects(text) {
  const range = new Range();
  range.selectNodeContents(text);
  return [...range.getClientRects()];
}

/** The areas that an element takes up. @param {Element} element @returns {DOMRect[]} */
function rectsOf(element) {
  if (getComputedStyle(element).display !== 'contents') {
    const own = [...element.getClientRects()].filter(hasArea);
    // An inline element around a float or a block may have no area of its own.
    if (own.length || getComputedStyle(element).display !== 'inline') return own;
  }
  return flatChildren(element).flatMap((child) => {
    if (child instanceof Text) return textRects(child).filter(hasArea);
    return child instanceof Element ? rectsOf(child) : [];
  });
}

/** @param {{width: number, height: number}} rect */
function hasArea(rect) {
  return rect.width > 0 && rect.height > 0;
}

/** @param {Element} element */
function isVisible(element) {
  return isShown(element) && rectsOf(element).length > 0;
}

/** Whether assistive technology is told of an element. @param {Element} element */
function isExposed(element) {
  return isShown(element) && !flatClosest(element, (e) => e.getAttribute('aria-hidden') === 'true');
}

/** @param {Element} element @returns {Box} */
function boxOf(element) {
  const rects = rectsOf(element);
  if (!rects.length) rects.push(element.getBoundingClientRect());
  const x = Math.min(...rects.map((r) => r.left)), y = Math.min(...rects.map((r) => r.top));
  const right = Math.max(...rects.map((r) => r.right)), bottom = Math.max(...rects.map((r) => r.bottom));
  return { x: Math.round(x), y: Math.round(y), width: Math.round(right - x), height: Math.round(bottom - y) };
}

/** The focused element, or null when that is just the page. */
function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body && !document.body?.isContentEditable ? null : element;
}
