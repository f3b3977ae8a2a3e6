// CSS selectors whose descendant and child combinators cross open shadow roots.

/** @typedef {{combinator: string, compound: string}} SelectorPart */

const selectorToken = /\\[0-9a-f]{1,6}\s?|\\[^]|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\/\*[^]*?\*\/|[^]/gi;

/** Splits a valid selector list at its top-level commas and combinators.
 * @param {string} selector @returns {SelectorPart[][]} */
function parseSelector(selector) {
  /** @type {SelectorPart[][]} */
  const list = [[]];
  let depth = 0, combinator = ' ';
  for (const [token] of selector.matchAll(selectorToken)) {
    const parts = list[list.length - 1];
    if (token.startsWith('/*')) continue;
    if (depth === 0 && token === ',') {
      list.push([]);
      combinator = ' ';
    } else if (depth === 0 && /^[\t\n\f\r >+~]$/.test(token)) {
      combinator = token.trim() || combinator || ' ';
    } else {
      if (combinator) parts.push({ combinator, compound: '' });
      combinator = '';
      parts[parts.length - 1].compound += token;
      if (token === '(' || token === '[') depth++;
      if (token === ')' || token === ']') depth--;
    }
  }
  return list;
}

/** @param {Element} element @param {SelectorPart[]} parts @param {number} index @returns {boolean} */
function matchesParts(element, parts, index) {
  const { combinator, compound } = parts[index];
  if (!matchesCSS(element, compound)) return false;
  if (index === 0) return true;
  /** @param {Element} from */
  const back = (from) => (combinator === ' ' || combinator === '>' ? parentOrHost(from) : from.previousElementSibling);
  for (let other = back(element); other; other = back(other)) {
    if (matchesParts(other, parts, index - 1)) return true;
    if (combinator === '>' || combinator === '+') break;
  }
  return false;
}

/** @param {string} selector @param {Element[]} elements all that the document has @returns {Element[]} */
function queryDeep(selector, elements = allElements()) {
  let light;
  try {
    light = document.querySelectorAll(selector);
  } catch {
    throw new Problem(`${quote(selector)} is not a valid CSS selector; to name an element by its text or role, use a target`, true);
  }
  if (!elements.some((element) => element.shadowRoot)) return [...light];
  const list = parseSelector(selector);
  return elements.filter((element) => list.some((parts) => matchesParts(element, parts, parts.length - 1)));
}
