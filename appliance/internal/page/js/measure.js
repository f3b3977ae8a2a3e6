// Facts about layout and legibility. Their definitions are in measure.go.

const smallestTarget = 24;

/** @param {number} listed how many elements to name for each measurement */
function measure(listed) {
  const elements = allElements(), shown = elements.filter(isShown);
  /** @param {(element: Element) => string | false} find gives the detail of an element that counts */
  const count = (find) => {
    const counted = shown.map((element) => ({ element, detail: find(element) })).filter(({ detail }) => detail);
    const named = counted.slice(0, listed).map(({ element, detail }) => ({ selector: selectorFor(element, elements), detail, box: boxOf(element) }));
    return { count: counted.length, elements: named.length ? named : undefined };
  };
  const scroller = document.scrollingElement;
  const pageIsWide = scroller !== null && scroller.scrollWidth > scroller.clientWidth;
  return {
    horizontal_overflow: count((element) => pageIsWide && overflowDetail(element)),
    broken_images: count(brokenImageDetail),
    missing_alt: count(missingAltDetail),
    small_targets: count(smallTargetDetail),
    clipped_text: count(clippedTextDetail),
    text_contrast: count(contrastDetail),
  };
}

/** The areas of the text directly in an element. @param {Element} element */
function ownTextRects(element) {
  return flatChildren(element).flatMap((node) => (node instanceof Text && node.data.trim() ? textRects(node) : [])).filter(hasArea);
}

/** The nearest of an element and its ancestors that cuts off or scrolls its content.
 * @param {Element} element @param {'overflowX' | 'overflowY'} axis */
function clipperOf(element, axis) {
  let position = 'static';
  for (let e = /** @type {Element | null} */ (element); e && !matchesCSS(e, 'html, body') && position !== 'fixed'; e = flatParent(e)) {
    const style = getComputedStyle(e);
    // What is placed absolutely escapes the ancestors that do not place it.
    if (position === 'absolute' && style.position === 'static' && style.transform === 'none') continue;
    if (style[axis] !== 'visible' && !/^(inline|contents)$/.test(style.display)) return e;
    position = style.position;
  }
  return null;
}

/** How far areas reach past the side of the page towards which it scrolls. @param {DOMRect[]} rects */
function pastPageEdge(rects) {
  const rightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === 'rtl';
  const { clientWidth } = document.documentElement;
  return Math.round(Math.max(0, ...rects.map((r) => (rightToLeft ? -(r.left + scrollX) : r.right + scrollX - clientWidth))));
}

/** @param {Element} element */
function overflowDetail(element) {
  const box = pastPageEdge(rectsOf(element));
  const excess = box || (clipperOf(element, 'overflowX') ? 0 : pastPageEdge(ownTextRects(element)));
  if (!excess || flatClosest(element, (e) => getComputedStyle(e).position === 'fixed')) return false;
  const parent = flatParent(element), placed = getComputedStyle(element).position === 'absolute';
  const clipper = parent && clipperOf(placed && element instanceof HTMLElement ? element.offsetParent ?? parent : parent, 'overflowX');
  if (clipper || (parent && pastPageEdge(rectsOf(parent)))) return false;
  return `${box ? 'reaches' : 'its text reaches'} ${excess} px past the viewport's width of ${document.documentElement.clientWidth} px`;
}

/** @param {Element} element */
function brokenImageDetail(element) {
  return element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0
    && matchesCSS(element, '[src]:not([src=""]), [srcset]') && `${shorten(element.currentSrc || element.src, 200)} did not load or decode`;
}

/** @param {Element} element */
function missingAltDetail(element) {
  const isImage = matchesCSS(element, 'img:not([alt]), input[type=image]:not([alt]), [role=img]') && roleOf(element) !== 'none';
  if (!isImage || !isExposed(element)) return false;
  const named = element.localName === 'input' ? labelsOf(element).length || element.getAttribute('title') : accessibleName(element);
  const source = element.getAttribute('src');
  return !named && `${source ? shorten(source, 200) : brief(element)} has no text alternative`;
}

/** @param {Element} element */
function smallTargetDetail(element) {
  const isTarget = clickedRoles.has(roleOf(element)) || matchesCSS(element, 'input, select, textarea, summary');
  if (!isTarget || matchesCSS(element, 'select option') || !isVisible(element) || isDisabled(element)) return false;
  const boxes = [element, ...labelElements(element).filter(isVisible)].map(boxOf).filter((box) => box.width > 1 && box.height > 1);
  if (!boxes.length || boxes.some((box) => box.width >= smallestTarget && box.height >= smallestTarget)) return false;
  const parent = flatParent(element);
  if (getComputedStyle(element).display === 'inline' && parent && ownTextRects(parent).length) return false;
  return `${boxes[0].width} x ${boxes[0].height} px: ${brief(element)}`;
}

/** @param {Element} element */
function clippedTextDetail(element) {
  const rects = ownTextRects(element);
  if (!rects.length) return false;
  for (const [axis, from, to] of /** @type {const} */ ([['overflowX', 'left', 'right'], ['overflowY', 'top', 'bottom']])) {
    const clipper = clipperOf(element, axis);
    if (!clipper || !/hidden|clip/.test(getComputedStyle(clipper)[axis]) || clipper.clientWidth <= 1 || clipper.clientHeight <= 1) continue;
    const view = clipper.getBoundingClientRect();
    if (!rects.some((r) => r.right > view.left && r.left < view.right && r.bottom > view.top && r.top < view.bottom)) continue;
    const cut = Math.max(...rects.map((r) => Math.max(view[from] - r[from], r[to] - view[to])));
    // A line's box is taller than its letters.
    if (cut <= (axis === 'overflowY' ? rects[0].height / 4 : 1)) continue;
    return `${Math.round(cut)} px of ${quote(shorten(renderedText(element), 60))} are cut off ${axis === 'overflowX' ? 'sideways' : 'vertically'}`;
  }
  return false;
}
