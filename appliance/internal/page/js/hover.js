// Which elements showed only because the pointer was over another.

const opensOnHover = '[aria-haspopup], [aria-expanded], [aria-controls], [aria-describedby]';

/** Whether each element was shown at the last survey. @type {WeakMap<Element, boolean>} */
let surveyed = new WeakMap();
/** What the pointer was over while each element appeared. @type {WeakMap<Element, Element>} */
let revealers = new WeakMap();
/** @type {Element | null} */
let hovered = null;
/** Where a replay's pointer is, which knows only the recorded steps. @type {Element | null} */
let resting = null;

/** Must be called before the pointer moves to point. @param {Point} point */
function notePointer(point) {
  const hit = elementAt(point);
  if (hit === hovered) return;
  const before = surveyed;
  surveyed = new WeakMap();
  for (const element of allElements()) {
    const shown = element.checkVisibility({ visibilityProperty: true });
    surveyed.set(element, shown);
    if (!shown) revealers.delete(element);
    else if (hovered && !before.get(element) && mayReveal(hovered, element, before.has(element))) revealers.set(element, hovered);
  }
  hovered = hit;
}

/** Much appears while a pointer happens to be somewhere; what it opens is nearby or announced.
 * @param {Element} under @param {Element} element @param {boolean} existed */
function mayReveal(under, element, existed) {
  if (flatClosest(under, (e) => matchesCSS(e, opensOnHover))) return true;
  let around = /** @type {Element | null} */ (under);
  for (let level = 0; around && level < (existed ? 4 : 2) && !matchesCSS(around, 'html, body, main'); level++) {
    if (flatContains(around, element)) return true;
    around = flatParent(around);
  }
  return false;
}

/** What must be hovered, in order, for an element to show. @param {Element} element @param {Element} hit */
function hoversFor(element, hit) {
  /** @type {Element[]} */
  const chain = [];
  for (let under = revealers.get(element) ?? revealers.get(hit); under && under !== resting; under = revealers.get(under)) {
    if (chain.includes(under) || !under.isConnected || !isVisible(under)) break;
    chain.unshift(under);
  }
  return chain.map((under) => meantElement(under, false)).filter((under) => under !== element);
}

/** @param {Element} hit */
function restPointerOn(hit) {
  resting = hit;
  revealers = new WeakMap();
  forgetHovered();
}

/** What appears next is the effect of something else than the pointer. */
function forgetHovered() {
  hovered = null;
}

/** @param {Element} element */
function wasSurveyed(element) {
  return surveyed.has(element);
}
