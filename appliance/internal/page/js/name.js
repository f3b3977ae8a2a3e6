// Accessible names, by the W3C's name computation and its mapping for HTML.

/** @typedef {object} NameWalk
 * @property {Set<Element>} seen
 * @property {boolean} [nested] the element is part of another's name
 * @property {boolean} [referenced] the walk has followed aria-labelledby
 * @property {boolean} [withHidden] the walk began at something hidden
 */

const namedByContent = wordSet(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
const neverNamed = wordSet(`caption code definition deletion emphasis generic insertion mark none paragraph strong
  subscript superscript term time`);
const textless = wordSet('script style noscript template head');
const captionTags = new Map([['fieldset', 'legend'], ['figure', 'figcaption'], ['table', 'caption']]);

/** Names worked out during the present call from Go. @type {Map<Element, string>} */
const knownNames = new Map();

/** @param {Element} element */
function accessibleName(element) {
  let known = knownNames.get(element);
  if (known === undefined) {
    known = neverNamed.has(roleOf(element)) ? '' : collapse(textAlternative(element, { seen: new Set(), withHidden: !isExposed(element) }));
    knownNames.set(element, known);
  }
  return known;
}

/** @param {Element} element @param {string} attribute @returns {Element[]} */
function referencedBy(element, attribute) {
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
function labelElements(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return labels instanceof NodeList ? [...labels] : [];
}

/** Each text that labels an element. @param {Element} element */
function labelsOf(element) {
  const references = referencedBy(element, 'aria-labelledby');
  const sources = [...references, ...labelElements(element)];
  /** @param {Element[]} parts */
  const spoken = (parts) => nameFromParts(parts, { seen: new Set([element]), referenced: true });
  return [
    spoken(references),
    element.getAttribute('aria-label') ?? '',
    ...sources.flatMap((source) => [spoken([source]), source.contains(element) ? '' : source.textContent ?? '']),
  ].map(collapse).filter(Boolean);
}

/** @param {Element[]} parts @param {NameWalk} walk */
function nameFromParts(parts, walk) {
  return parts.map((part) => textAlternative(part, { ...walk, nested: true, withHidden: !isExposed(part) })).join(' ');
}

/** @param {Element} element @param {NameWalk} walk @returns {string} */
function textAlternative(element, walk) {
  if (walk.seen.has(element) || textless.has(element.localName)) return '';
  if (walk.nested && !walk.withHidden && (element.getAttribute('aria-hidden') === 'true' || !isShown(element))) return '';

  const references = walk.referenced ? [] : referencedBy(element, 'aria-labelledby');
  const referenced = references.map((part) =>
    // An element that refers to itself gives its own label there, not its value.
    textAlternative(part, { ...walk, referenced: true, nested: part !== element || !matchesCSS(part, 'input, select, textarea'), withHidden: !isExposed(part) })).join(' ');
  if (referenced.trim()) return referenced;
  walk.seen.add(element);

  const role = roleOf(element);
  const value = walk.nested ? embeddedValue(element, role) : null;
  if (value !== null) return value;
  const label = element.getAttribute('aria-label');
  if (label?.trim()) return label;
  const native = role === 'none' ? '' : nativeName(element, walk);
  if (native.trim()) return native;

  const byContent = walk.nested || namedByContent.has(role) || element.localName === 'summary';
  const content = byContent ? nameFromContent(element, walk) : '';
  if (content.trim()) return content;
  const placeholder = element.getAttribute(matchesCSS(element, 'input, textarea') ? 'placeholder' : 'aria-placeholder');
  return (role !== 'none' && element.getAttribute('title')) || placeholder || content;
}

/** What a control adds to the name of something around it; null for other elements.
 * @param {Element} element @param {string} role */
function embeddedValue(element, role) {
  if (isPassword(element)) return '';
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(' ');
  if (/^(slider|spinbutton|progressbar|meter|scrollbar)$/.test(role)) return element.getAttribute('aria-valuetext') ?? valueOf(element) ?? '';
  if (/^(textbox|searchbox|combobox)$/.test(role)) return valueOf(element) ?? element.textContent;
  return role === 'listbox' ? element.querySelector('[aria-selected=true]')?.textContent ?? '' : null;
}

/** The name that HTML or SVG gives. @param {Element} element @param {NameWalk} walk @returns {string} */
function nativeName(element, walk) {
  const labelled = nameFromParts(labelElements(element), walk);
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'image') return element.alt || element.title || 'Submit';
    if (element.type === 'file') return element.title || 'Choose File';
    return buttonCaption(element) ?? '';
  }
  if (matchesCSS(element, 'img, area')) return element.getAttribute('alt') ?? '';
  if (matchesCSS(element, 'option, optgroup')) return element.getAttribute('label') ?? '';
  if (element instanceof SVGElement) return element.querySelector(':scope > title')?.textContent ?? '';
  const captionTag = captionTags.get(element.localName);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? nameFromParts([caption], walk) : '';
}

/** @param {Element} element @param {NameWalk} walk */
function nameFromContent(element, walk) {
  const parts = [...flatChildren(element), ...referencedBy(element, 'aria-owns')].map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : '';
    const text = textAlternative(child, { ...walk, nested: true });
    const { display } = getComputedStyle(child);
    return /^(inline|contents|none)$/.test(display) && child.localName !== 'br' ? text : ` ${text} `;
  });
  return generatedText(element, '::before') + parts.join('') + generatedText(element, '::after');
}

/** The text of a pseudo-element, or its alternative after a slash. @param {Element} element @param {string} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.display === 'none' || style.visibility !== 'visible') return '';
  const tokens = [...style.content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"(?:\\.|[^"\\])*"|\//g)].map(([token]) => token);
  const text = tokens.slice(tokens.indexOf('/') + 1).filter((token) => token.startsWith('"'))
    .map((token) => token.slice(1, -1).replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gi,
      (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)))).join('');
  return style.display === 'inline' ? text : ` ${text} `;
}
