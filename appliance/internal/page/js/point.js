// Where a pointer reaches an element, and the scrolling that this takes.

/** @typedef {{x: number, y: number}} Point */

/** Where to try within a box, as shares of its size: the middle first. */
const aimShares = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.1, 0.2], [0.9, 0.2], [0.1, 0.8], [0.9, 0.8]];

/** The innermost element that a pointer at a point would reach. @param {Point} point */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (inner && inner !== hit) {
      hit = inner;
      continue;
    }
    // A hit on slotted text is reported as its host, not as what draws it.
    const text = childrenOf(hit).filter((node) => node instanceof Text)
      .find((node) => textRects(node).some((r) => x >= r.left && x <= r.right && y >= r.top && y <= r.bottom));
    return text?.assignedSlot ?? hit;
  }
  return hit;
}

/** Points of an element that lie in the viewport. @param {Element} element @returns {Point[]} */
function aimPoints(element) {
  return rectsOf(element).slice(0, 4).flatMap((rect) => {
    const x = Math.max(rect.left, 0), y = Math.max(rect.top, 0);
    const width = Math.min(rect.right, innerWidth) - x, height = Math.min(rect.bottom, innerHeight) - y;
    return hasArea({ width, height }) ? aimShares.map(([across, down]) => ({ x: x + width * across, y: y + height * down })) : [];
  });
}

/** Whether input that lands on hit counts as input on element. @param {Element} element @param {Element | null} hit */
function receives(element, hit) {
  if (!hit) return false;
  if (flatContains(element, hit)) return true;
  const control = flatClosest(hit, (e) => matchesCSS(e, `${pressable}, label`));
  if (control instanceof HTMLLabelElement) return control.control === element;
  // The icon or caption of a button often lets the pointer through to it.
  return control === hit && flatContains(hit, element) && getComputedStyle(element).pointerEvents === 'none';
}

/** @param {Element} element */
function freePoint(element) {
  return aimPoints(element).find((point) => receives(element, elementAt(point)));
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
function bringIntoView(element, block) {
  const boxed = getComputedStyle(element).display === 'contents' ? element.firstElementChild ?? flatParent(element) : element;
  boxed?.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
}

/** Returns a function that puts the scrollers around an element back. @param {Element} element */
function rememberScroll(element) {
  /** @type {[Element, ScrollToOptions][]} */
  const offsets = [];
  for (let e = flatParent(element); e; e = flatParent(e)) offsets.push([e, { left: e.scrollLeft, top: e.scrollTop, behavior: 'instant' }]);
  return () => offsets.forEach(([scroller, offset]) => scroller.scrollTo(offset));
}

/** Whether a point is outside the viewport or a scroller around element. @param {Element} element @param {Point} point */
function isScrolledAway(element, { x, y }) {
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) return true;
  return flatClosest(flatParent(element), (e) => {
    if (e === document.documentElement || getComputedStyle(e).overflow === 'visible') return false;
    const r = e.getBoundingClientRect();
    return x < r.left || y < r.top || x >= r.left + e.clientLeft + e.clientWidth || y >= r.top + e.clientTop + e.clientHeight;
  }) !== null;
}

/** Whether hit belongs to a fixed or sticky bar that element could scroll out from under.
 * @param {Element} element @param {Element | null} hit */
function isBarOver(element, hit) {
  const bar = flatClosest(hit, (e) => /fixed|sticky/.test(getComputedStyle(e).position));
  if (!bar || flatContains(bar, element)) return false;
  const { width, height } = bar.getBoundingClientRect();
  return width * height < 0.9 * innerWidth * innerHeight;
}

/** A point where the pointer reaches element, scrolling only if there is none. @param {Element} element @returns {Point} */
function reach(element) {
  let point = freePoint(element);
  if (point) return point;
  let [aim] = aimPoints(element);
  if (!aim || isScrolledAway(element, aim)) {
    bringIntoView(element, 'center');
    point = freePoint(element);
    if (point) return point;
    [aim] = aimPoints(element);
    if (!aim) throw new Problem(`${brief(element)} is outside the viewport, and scrolling does not bring it in`);
  }
  const hit = elementAt(aim);
  if (isBarOver(element, hit)) {
    const scrollBack = rememberScroll(element);
    for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
      bringIntoView(element, block);
      point = freePoint(element);
      if (point) return point;
    }
    scrollBack();
  }
  throw new Problem(obstruction(element, hit));
}

/** @param {Element} element @param {Element | null} hit what the pointer reaches instead */
function obstruction(element, hit) {
  if (hit && !flatContains(hit, element)) return `${brief(element)} is covered by ${brief(hit)}`;
  if (getComputedStyle(element).pointerEvents === 'none') return `${brief(element)} ignores the pointer (pointer-events: none)`;
  if (flatClosest(element, (e) => e.hasAttribute('inert'))) return `${brief(element)} is inert`;
  return `${brief(element)} is clipped or covered${hit ? ` by ${brief(hit)}` : ''}`;
}

/** Where a frame's viewport lies in this one. @param {Element} frame */
function frameGeometry(frame) {
  const rect = frame.getBoundingClientRect(), style = getComputedStyle(frame);
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (frame);
  /** @param {number} drawn @param {number} laidOut rounded to whole pixels */
  const scale = (drawn, laidOut) => (Math.abs(drawn - laidOut) < 1 || !laidOut ? 1 : drawn / laidOut);
  const scaleX = scale(rect.width, offsetWidth), scaleY = scale(rect.height, offsetHeight);
  return {
    x: rect.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: rect.top + (frame.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}

/** Brings a point of a frame's viewport into view. @param {string} selector @param {Point} inner */
function frameOffset(selector, inner) {
  const frame = findOne({ selector });
  if (controlKind(frame) !== 'frame') throw new Problem(`${brief(frame)} is not an iframe`, true);
  if (!isVisible(frame)) throw new Problem(`${brief(frame)} is not visible`);
  const outer = () => {
    const { x, y, scaleX, scaleY } = frameGeometry(frame);
    return { x: x + inner.x * scaleX, y: y + inner.y * scaleY };
  };
  if (isScrolledAway(frame, outer()) || isBarOver(frame, elementAt(outer()))) centrePoint(frame, outer);
  const point = outer(), hit = elementAt(point);
  if (hit !== frame) throw new Problem(obstruction(frame, hit));
  const { x, y } = frameGeometry(frame);
  return { x, y, pointX: point.x, pointY: point.y };
}

/** Scrolls each scroller around element to have a point of it in the middle.
 * @param {Element} element @param {() => Point} where */
function centrePoint(element, where) {
  for (let scroller = flatParent(element); scroller; scroller = flatParent(scroller)) {
    const view = scroller === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
    const { x, y } = where();
    scroller.scrollBy({ left: x - view.x - view.width / 2, top: y - view.y - view.height / 2, behavior: 'instant' });
  }
}
