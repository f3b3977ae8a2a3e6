// Text as a person reads it.

/** @typedef {{shown: string, written: string}} Wording as rendered, and as the DOM has it */

/** @param {string} text */
function collapse(text) {
  return text.replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim();
}

/** @param {string} text @param {number} length */
function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** @param {string} text */
function quote(text) {
  return JSON.stringify(text);
}

/** The words on an input that is a button; null for anything else. @param {Element} element */
function buttonCaption(element) {
  if (!(element instanceof HTMLInputElement) || !/^(button|submit|reset)$/.test(element.type)) return null;
  if (element.hasAttribute('value') || element.type === 'button') return element.value;
  return element.type === 'submit' ? 'Submit' : 'Reset';
}

/** @param {string} text @param {string} transform a value of text-transform */
function transformed(text, transform) {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize' ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase()) : text;
}

/** Whether an element draws the text nodes directly in it. @param {Element} element @param {CSSStyleDeclaration} style */
function showsOwnText(element, style) {
  return style.visibility === 'visible' && style.contentVisibility !== 'hidden'
    && !matchesCSS(element, 'textarea, iframe, canvas, video, audio, progress, meter, details:not([open])');
}

/** Gathers the text of the rendered tree, telling visit of each element after its children.
 * @param {Element} element @param {(element: Element, wording: Wording) => void} [visit] @returns {Wording} */
function gatherText(element, visit) {
  const wording = { shown: '', written: '' };
  if (textless.has(element.localName) || !isLaidOut(element)) return wording;
  const style = getComputedStyle(element);
  const ownText = showsOwnText(element, style);
  for (const child of flatChildren(element)) {
    if (child instanceof Element) {
      const inner = gatherText(child, visit);
      // As with innerText, a button's caption is no part of the text around it.
      if (child.localName === 'input') continue;
      wording.shown += inner.shown;
      wording.written += inner.written;
    } else if (ownText && child instanceof Text) {
      wording.shown += transformed(child.data, style.textTransform);
      wording.written += child.data;
    }
  }
  const caption = ownText && buttonCaption(element);
  if (caption) Object.assign(wording, { shown: transformed(caption, style.textTransform), written: caption });
  visit?.(element, wording);
  if (element.localName === 'br' || !/^(inline|contents|ruby)/.test(style.display)) wording.shown = ` ${wording.shown} `;
  return wording;
}

/** The rendered text, collapsed and trimmed. What is hidden has none. @param {Element} element */
function renderedText(element) {
  if (element instanceof HTMLTitleElement) return collapse(element.text);
  return collapse(gatherText(element).shown);
}

/** The innermost shown elements whose whole text is wanted. @param {string} wanted */
function findByText(wanted) {
  /** @type {Element[]} */
  const found = [];
  if (!document.documentElement) return found;
  gatherText(document.documentElement, (element, { shown, written }) => {
    if (shown.length < wanted.length && written.length < wanted.length) return;
    if (element.localName === 'slot' || (collapse(shown) !== wanted && collapse(written) !== wanted)) return;
    const last = found.at(-1);
    if (!last || !flatContains(element, last)) found.push(element);
  });
  return found;
}
