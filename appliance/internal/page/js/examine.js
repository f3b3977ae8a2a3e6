// What a question about an element asks of the page.

/** The elements of the last examination, for the engine to hold. @type {Record<string, Element | null>} */
const examined = /** @type {any} */ (globalThis).reproboxExamined = {};

/** @param {Step} step */
function examine(step) {
  const element = findOne(step);
  const hider = flatClosest(flatParent(element), (e) => {
    const style = getComputedStyle(e);
    return style.display === 'none' || style.opacity === '0';
  });
  Object.assign(examined, { element, hider, cover: coverOf(element), clipper: cutterOf(element) });
  const parts = Object.entries(examined).flatMap(([part, e]) => e
    ? [[part, { name: brief(e), tag: e.localName, attributes: [...e.attributes].map((attribute) => attribute.value).filter(Boolean) }]] : []);
  const value = matchesCSS(element, 'input, select, textarea') && !isPassword(element) ? valueOf(element) : null;
  return { html: shortHTML(element), box: boxOf(element), text: value ?? renderedText(element), parts: Object.fromEntries(parts) };
}

/** @param {Element} element */
function shortHTML(element) {
  const longest = 800;
  const { outerHTML } = element;
  return shorten(isPassword(element) ? outerHTML.replace(/ value="[^"]*"/, '') : outerHTML, longest);
}

/** What a pointer meets in the element's place. @param {Element} element */
function coverOf(element) {
  const hit = aimPoints(element).filter((point) => !isScrolledAway(element, point)).map(elementAt)
    .find((other) => other && !receives(element, other) && !flatContains(other, element));
  // The part that is met is often the content of a box that was put there.
  const placed = flatClosest(hit ?? null, (e) => getComputedStyle(e).position !== 'static');
  return placed && !flatContains(placed, element) ? placed : hit ?? null;
}

/** The nearest element around that cuts part of this one off. @param {Element} element */
function cutterOf(element) {
  const inner = element.getBoundingClientRect();
  let { position } = getComputedStyle(element);
  return flatClosest(flatParent(element), (e) => {
    const style = getComputedStyle(e);
    // A box is clipped only by those that it is placed against.
    const transformed = style.transform !== 'none';
    if ((position === 'fixed' && !transformed) || (position === 'absolute' && style.position === 'static' && !transformed)) return false;
    position = style.position;
    if (matchesCSS(e, 'html, body') || !hasArea(inner)) return false;
    const outer = e.getBoundingClientRect();
    const left = outer.left + e.clientLeft, top = outer.top + e.clientTop;
    return (style.overflowX !== 'visible' && (inner.left < left - 1 || inner.right > left + e.clientWidth + 1))
      || (style.overflowY !== 'visible' && (inner.top < top - 1 || inner.bottom > top + e.clientHeight + 1));
  });
}

/** The selectors of ids, test ids and classes that the page has. */
function knownSelectors() {
  const most = 5000;
  const selectors = allElements().flatMap((e) => [
    ...e.id ? [`#${CSS.escape(e.getAttribute('id') ?? '')}`] : [],
    ...e.hasAttribute('data-testid') ? [`[data-testid=${JSON.stringify(e.getAttribute('data-testid'))}]`] : [],
    ...[...e.classList].map((name) => `.${CSS.escape(name)}`),
  ]);
  return [...new Set(selectors)].slice(0, most);
}
