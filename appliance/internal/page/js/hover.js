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
  survey();
  hovered = hit;
}

/** Notes what has appeared since the last survey. */
function survey() {
  const before = surveyed;
  surveyed = new WeakMap();
  for (const element of allElements()) {
    const shown = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    surveyed.set(element, shown);
    if (!shown) revealers.delete(element);
    else if (hovered && !before.get(element) && mayReveal(hovered, element, before.has(element))) revealers.set(element, hovered);
  }
}

/** How far a tooltip may lie from what it is about, in pixels. */
const tooltipGap = 24;

/** @param {Box} a @param {Box} b @param {number} gap */
function areWithin(a, b, gap) {
  return a.x - gap <= b.x + b.width && b.x - gap <= a.x + a.width && a.y - gap <= b.y + b.height && b.y - gap <= a.y + a.height;
}

/** Much appears while a pointer happens to be somewhere; what it opens is nearby or announced.
 * @param {Element} under @param {Element} element @param {boolean} existed */
function mayReveal(under, element, existed) {
  if (flatClosest(under, (e) => matchesCSS(e, opensOnHover))) return true;
  // Tooltips are often put at the end of the page, and placed beside their element.
  const floating = flatClosest(element, (e) => /absolute|fixed/.test(getComputedStyle(e).position));
  const isSmall = boxOf(under).width * boxOf(under).height < (innerWidth * innerHeight) / 8;
  if (floating && isSmall && !flatContains(floating, under) && areWithin(boxOf(floating), boxOf(under), tooltipGap)) return true;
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

/** What a check at a point would look at, be it a tooltip that lets the pointer through. @param {Point} point */
function aimAt(point) {
  survey();
  const revealed = allElements().filter((e) => revealers.has(e) && isVisible(e));
  /** @param {number} gap */
  const around = (gap) => revealed.filter((e) => areWithin(boxOf(e), { ...point, width: 0, height: 0 }, gap));
  const hit = elementAt(point), under = around(0).at(-1);
  if (!hit) throw new Problem(`no element is at ${point.x}, ${point.y}`);
  const element = meantElement(under && !revealers.has(hit) ? under : textSeenAt(point, hit), true);
  return {
    ...describe(element, true, point),
    hovers: hoversFor(element, element).map((hover) => nameElement(hover, true)),
    nearRevealed: around(tooltipGap).length > 0,
  };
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
