// Whether a person can see what is laid out: it is not transparent, and scrolling reaches it.

/** @typedef {{from: number, to: number}} Span */

/** Anything fainter is lost against its background. */
const leastOpacity = 0.05;
const topLayer = ':modal, :popover-open';

/** An element and what is drawn around it. Nothing is around the top layer. @param {Element} element */
function drawnWithin(element) {
  const chain = [];
  for (let e = /** @type {Element | null} */ (element); e; e = matchesCSS(e, topLayer) ? null : flatParent(e)) chain.push(e);
  return chain.filter((e) => getComputedStyle(e).display !== 'contents');
}

/** @param {Element} element */
function isTransparent(element) {
  const opacity = drawnWithin(element).map((e) => getComputedStyle(e))
    .reduce((product, style) => product * Number(style.opacity) * Number(/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1), 1);
  return opacity < leastOpacity;
}

/** Whether an element's letters leave no mark. @param {Element} element */
function hasClearInk(element) {
  const style = getComputedStyle(element);
  const alpha = /^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(style.webkitTextFillColor);
  return alpha !== null && Number(alpha[1] ?? alpha[2]) < leastOpacity && style.textShadow === 'none' && parseFloat(style.webkitTextStrokeWidth) === 0
    && !flatClosest(element, (e) => getComputedStyle(e).backgroundClip.includes('text'));
}

/** Pages fade parts in as they are scrolled to. @param {Element} element */
function awaitsScroll(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return (top >= innerHeight || bottom <= 0) && drawnWithin(element).map((e) => getComputedStyle(e)).some((style) => style.opacity === '0'
    && (style.animationName !== 'none' || (/opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration))));
}

/** Whether a box is laid out in, and so cut off by, an element around it. @param {string} position the box's @param {CSSStyleDeclaration} around */
function isContainedBy(position, around) {
  if (position !== 'fixed' && (position !== 'absolute' || around.position !== 'static')) return true;
  return [around.transform, around.translate, around.scale, around.rotate, around.perspective, around.filter, around.backdropFilter].some((value) => value !== 'none')
    || /paint|layout|strict|content/.test(around.contain) || around.willChange.includes('transform');
}

/**
 * Where along one axis a span can come to show through a window onto it; null if nowhere.
 * @param {Span} span @param {Span} view @param {string} overflow
 * @param {number} offset how far it is scrolled @param {number} extra how far it can be @param {boolean} reversed whether offsets are negative
 * @returns {Span | null}
 */
function throughWindow(span, view, overflow, offset, extra, reversed) {
  if (overflow === 'visible') return span;
  const scrolls = /auto|scroll/.test(overflow);
  const back = !scrolls ? 0 : reversed || offset < 0 ? extra + offset : offset, on = scrolls ? extra - back : 0;
  const from = Math.max(span.from - on, view.from), to = Math.min(span.to + back, view.to);
  // One pixel is what pages leave of text that is meant for screen readers.
  return to - from > Math.min(1, (span.to - span.from) / 2) ? { from, to } : null;
}

/** How the viewport scrolls. A page holds itself still while a dialog is open. @param {'overflowX' | 'overflowY'} axis */
function viewportOverflow(axis) {
  const set = [document.documentElement, document.body].map((e) => e && getComputedStyle(e)[axis]).find((value) => value && value !== 'visible');
  const held = /hidden|clip/.test(set ?? '') && ![...document.querySelectorAll('dialog[open], [role=dialog], [role=alertdialog]')].some(isVisible);
  return held ? 'hidden' : 'auto';
}

/** @param {CSSStyleDeclaration} style */
function isClippedAway(style) {
  const [top, right, bottom, left] = /absolute|fixed/.test(style.position) ? style.getPropertyValue('clip').match(/-?[\d.]+|auto/g)?.map(Number) ?? [] : [];
  return bottom - top <= 1 || right - left <= 1 || /^inset\((50|[6-9]\d|100)%\)$|^inset\(.*\b100%|^circle\(0(px|%)/.test(style.clipPath);
}

/** Whether some scrolling brings a part of an element into view.
 * @param {Element} element @param {DOMRect} rect @param {boolean} isContent whether the element itself may cut rect off */
function isReachable(element, rect, isContent) {
  /** @type {Span | null} */
  let across = { from: rect.left, to: rect.right };
  /** @type {Span | null} */
  let down = { from: rect.top, to: rect.bottom };
  const root = document.documentElement, bodyIsViewport = getComputedStyle(root).overflow === 'visible';
  let position = 'static';
  for (const around of drawnWithin(element)) {
    const style = getComputedStyle(around);
    if (isClippedAway(style)) return false;
    if (!isContainedBy(position, style)) continue;
    position = style.position;
    const cuts = (around !== element || isContent) && around instanceof HTMLElement && style.display !== 'inline'
      && around !== root && (around !== document.body || !bodyIsViewport);
    if (!cuts) continue;
    const box = around.getBoundingClientRect(), flow = style.display.includes('flex') ? style.flexDirection : '';
    const leftwards = (style.direction === 'rtl') !== (flow === 'row-reverse') || style.writingMode.endsWith('-rl');
    across = throughWindow(across, { from: box.left, to: box.right }, style.overflowX, around.scrollLeft, around.scrollWidth - around.clientWidth, leftwards);
    down = throughWindow(down, { from: box.top, to: box.bottom }, style.overflowY, around.scrollTop, around.scrollHeight - around.clientHeight, flow === 'column-reverse');
    if (!across || !down) return false;
  }
  const page = document.scrollingElement ?? root, fixed = position === 'fixed', { direction, writingMode } = getComputedStyle(document.body ?? root);
  return throughWindow(across, { from: 0, to: innerWidth }, fixed ? 'hidden' : viewportOverflow('overflowX'), scrollX, page.scrollWidth - page.clientWidth, direction === 'rtl' || writingMode.endsWith('-rl')) !== null
    && throughWindow(down, { from: 0, to: innerHeight }, fixed ? 'hidden' : viewportOverflow('overflowY'), scrollY, page.scrollHeight - page.clientHeight, false) !== null;
}

/** Why a person cannot see some areas of an element; empty if they can.
 * @param {Element} element @param {DOMRect[]} rects @param {boolean} isContent */
function whyAreasUnseen(element, rects, isContent) {
  if (isTransparent(element) && !awaitsScroll(element)) return 'transparent';
  return rects.some((rect) => isReachable(element, rect, isContent)) ? '' : 'out of view, where no scrolling reaches';
}

/** Why a person cannot see an element that is laid out; empty if they can. @param {Element} element @returns {string} */
function whyUnseen(element) {
  const why = whyAreasUnseen(element, rectsOf(element), false);
  if (!why) return isBareText(element) ? whyTextUnseen(element, '') : '';
  // Pages hide these controls and draw their own in the same place, or in a label.
  if (!matchesCSS(element, 'select, input:is([type=checkbox], [type=radio], [type=file], [type=range])')) return why;
  const wrapper = getComputedStyle(element).position === 'absolute' && why === 'transparent' ? flatParent(element) : null;
  return [...labelElements(element), wrapper].some((standIn) => standIn && isVisible(standIn) && !whyUnseen(standIn)) ? '' : why;
}

/** Whether an element draws nothing but the words directly in it. @param {Element} element */
function isBareText(element) {
  const style = getComputedStyle(element);
  return !element.firstElementChild && style.backgroundColor === 'rgba(0, 0, 0, 0)' && style.backgroundImage === 'none' && style.borderStyle === 'none';
}

/** The text nodes that an element shows, each with what draws it. @param {Element} element @returns {[Text, Element][]} */
function shownTexts(element) {
  if (textless.has(element.localName) || !isLaidOut(element)) return [];
  const own = showsOwnText(element, getComputedStyle(element));
  return flatChildren(element).flatMap((child) => {
    if (child instanceof Element) return shownTexts(child);
    return own && child instanceof Text && collapse(child.data) ? [/** @type {[Text, Element]} */ ([child, element])] : [];
  });
}

/** Why a person can see no part of some words in an element; empty if they can. @param {Element} element @param {string} words all for none */
function whyTextUnseen(element, words) {
  const wanted = words.toLowerCase(), texts = shownTexts(element);
  /** @param {(text: string) => boolean} fits */
  const where = (fits) => texts.filter(([node]) => fits(collapse(node.data).toLowerCase()));
  const whole = where((text) => text.includes(wanted));
  const parts = whole.length ? whole : where((text) => wanted.includes(text) || wanted.split(' ').some((word) => text.includes(word)));
  let why = '';
  for (const [node, parent] of parts) {
    const list = closestTag(parent, 'select');
    why = list ? whyUnseen(list) : hasClearInk(parent) ? 'transparent' : whyAreasUnseen(parent, textRects(node).filter(hasArea), true);
    if (!why) break;
  }
  return why;
}

/** Whether an element is shrunk to a pixel, which is how pages speak to screen readers alone. @param {Element} element */
function isForScreenReaders(element) {
  return flatClosest(element, (e) => {
    const { width, height } = e.getBoundingClientRect();
    return width === 1 && height === 1;
  }) !== null;
}

/** Whether an element has words that cannot be seen. What is transparent and has none is a hit area. @param {Element} element */
function isFadedLabel(element) {
  return !controlKind(element) && isTransparent(element) && renderedText(element) !== '';
}
