// Changes a page into a newer rendering of itself, and leaves alone what has not
// changed: focus, scroll, typed text, open details and loaded pictures.

/** The attributes that belong to the visitor or to a script. */
const own = new Set(["open", "style", "aria-busy"]);

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.id} ${node.getAttribute("data-keep")}` : node.nodeName;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
export function morph(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!own.has(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (!own.has(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }

  const wanted = [...fresh.children];
  const keys = new Set(wanted.map(keyOf));
  for (const child of [...old.children]) {
    if (!keys.has(keyOf(child)) && !child.hasAttribute("data-local")) child.remove();
  }
  const unclaimed = [...old.childNodes].filter((node) => !(node instanceof Element && node.hasAttribute("data-local")));
  /** @type {[ChildNode, ChildNode | undefined][]} */
  const pairs = [...fresh.childNodes].map((node) => {
    const at = node instanceof Element ? unclaimed.findIndex((other) => keyOf(other) === keyOf(node)) : -1;
    return [node, at < 0 ? undefined : unclaimed.splice(at, 1)[0]];
  });
  if (!old.firstElementChild && !wanted.length && old.textContent === fresh.textContent) return;
  for (const node of unclaimed) node.remove();

  let next = old.firstChild;
  for (const [node, match] of pairs) {
    if (match === next) next = next.nextSibling;
    else old.insertBefore(match ?? node, next);
    if (match instanceof Element && node instanceof Element && !match.hasAttribute("data-keep")) morph(match, node);
  }
}
