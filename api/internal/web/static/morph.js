// Changes a page into a newer rendering of itself, and leaves alone what has not
// changed: focus, scroll, typed text, open details and loaded pictures. An element
// is replaced when its identity changes. One with data-keep is otherwise left as it is.

/** The attributes that belong to the visitor or to a script. */
const own = new Set(["open", "style", "aria-busy"]);
/** The attributes that tell elements apart. A button that has the focus must not turn into another. */
const identity = ["id", "data-key", "data-call", "data-open"];

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName} ${identity.map((name) => node.getAttribute(name))}` : node.nodeName;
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

  const unclaimed = [...old.childNodes];
  /** @type {[ChildNode, ChildNode | undefined][]} */
  const pairs = [...fresh.childNodes].map((node) => {
    const key = keyOf(node);
    const at = unclaimed.findIndex((other) => keyOf(other) === key);
    return [node, at < 0 ? undefined : unclaimed.splice(at, 1)[0]];
  });
  for (const node of unclaimed) node.remove();

  // Moving an element would cost it its focus, so text moves around the elements.
  /** @type {ChildNode | null} */
  let previous = null;
  for (const [node, match] of pairs) {
    const placed = match ?? node;
    const inOrder = match instanceof Element && (!previous || previous.compareDocumentPosition(match) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (!inOrder && placed !== (previous ? previous.nextSibling : old.firstChild)) {
      if (previous) previous.after(placed);
      else old.prepend(placed);
    }
    if (!(match instanceof Element && node instanceof Element)) {
      if (placed.nodeValue !== node.nodeValue) placed.nodeValue = node.nodeValue;
    } else if (!match.hasAttribute("data-keep")) morph(match, node);
    previous = placed;
  }
}
