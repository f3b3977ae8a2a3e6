// Selectors for an element that are likely to name it again in another load or build.

const treeSeparator = ' >> ';

/** Counters, hashes and the ids that frameworks make up. */
const generatedWord = /[:«»]|^_r_|\d{3}|^(?:ember|mui|radix|headlessui|react-aria|react-select|downshift|cdk|mat|rc|el-id|ng|v)[-_]?.*\d|^(?:css|sc|jsx|svelte|emotion)-|(?:^|[-_])(?=[a-z]*\d+[a-z])[a-z\d]{5,}(?:$|[-_])|__[\w-]{5}$/i;
/** Classes that come and go with the state of the page. */
const stateWord = /^(?:is|has|ng)-|(?:^|[-_])(?:active|selected|checked|open|closed|focus|focused|hover|disabled|hidden|visible|show|loading|invalid|valid|dirty|completed|done|current|expanded|collapsed)$/i;

/** @param {Element} element @param {string} attribute */
function attributeSelector(element, attribute) {
  const value = element.getAttribute(attribute);
  if (!value) return '';
  // An escaped > cannot be taken for the separator of trees or frames.
  return `[${attribute}="${value.replace(/["\\>]|\p{Cc}/gu, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"]`;
}

/** Compound selectors that fit an element, the most lasting first. @param {Element} element */
function hooksOf(element) {
  const tagName = CSS.escape(element.localName), id = element.getAttribute('id');
  const named = attributeSelector(element, 'name');
  const classes = [...element.classList].filter((word) => /^[a-z][\w-]*$/i.test(word) && !generatedWord.test(word) && !stateWord.test(word));
  return [
    attributeSelector(element, 'data-testid'),
    id && !generatedWord.test(id) ? `#${CSS.escape(id)}` : '',
    named && tagName + named,
    named && matchesCSS(element, '[type=radio], [type=checkbox]') ? tagName + named + attributeSelector(element, 'value') : '',
    ...classes.slice(0, 3).map((word) => `${tagName}.${word}`),
    tagName === 'div' || tagName === 'span' ? '' : tagName,
  ].filter(Boolean);
}

/** @param {Element} element */
function positionOf(element) {
  let position = 1;
  for (let e = element.previousElementSibling; e; e = e.previousElementSibling) if (e.localName === element.localName) position++;
  return `${CSS.escape(element.localName)}:nth-of-type(${position})`;
}

/** A selector in pieces, each of which leads to one element further in.
 * @param {Element} element
 * @param {(selector: string) => ArrayLike<Element>} query
 * @param {(element: Element) => Element | null} parentOf @returns {string[]} */
function selectorPieces(element, query, parentOf) {
  /** @param {string[]} pieces */
  const unique = (pieces) => {
    const found = query(pieces.join(''));
    return found.length === 1 && found[0] === element;
  };
  const hooks = hooksOf(element), own = hooks.find((hook) => unique([hook]));
  if (own) return [own];
  if (element === document.documentElement) return [':root'];
  const parent = parentOf(element), position = positionOf(element);
  const above = parent ? selectorPieces(parent, query, parentOf) : [':host'];
  // The fewer ancestors a selector names, the more changes of layout it survives.
  const choices = [
    ...above.flatMap((_, last) => hooks.map((hook) => [...above.slice(0, last + 1), ` ${hook}`])),
    ...[...hooks, position].map((hook) => [...above, ` > ${hook}`]),
  ];
  // A host's own children and those of its shadow root differ in having a parent element.
  return choices.find(unique) ?? [...above, ` > ${position}${element.parentElement ? ':is(* > *)' : ':not(* > *)'}`];
}

/** A selector for a step. @param {Element} element @param {Element[]} elements all that the document has */
function selectorFor(element, elements = allElements()) {
  return selectorPieces(element, (selector) => queryDeep(selector, elements), parentOrHost).join('');
}

/** A path for saved state: a selector for each tree. @param {Element} element @returns {string} */
function pathOf(element) {
  const root = rootOf(element);
  const selector = selectorPieces(element, (candidate) => root.querySelectorAll(candidate), (e) => e.parentElement).join('');
  return root instanceof ShadowRoot ? pathOf(root.host) + treeSeparator + selector : selector;
}

/** The element at a path; null unless there is exactly one. @param {string} path */
function followPath(path) {
  /** @type {Element | null} */
  let element = null;
  for (const selector of path.split(treeSeparator)) {
    /** @type {Document | ShadowRoot | null} */
    const root = element ? element.shadowRoot : document;
    try {
      /** @type {NodeListOf<Element> | undefined} */
      const found = root?.querySelectorAll(selector);
      if (found?.length !== 1) return null;
      element = found[0];
    } catch {
      return null;
    }
  }
  return element;
}
