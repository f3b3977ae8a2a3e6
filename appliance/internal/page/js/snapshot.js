// The DOM as HTML that runs nothing. See page.Snapshot.

const voidTags = wordSet('area br col hr img input link meta param source track wbr');
const omittedTags = wordSet('script noscript template base embed');

/** @param {string} text */
function escapeHTML(text) {
  return text.replace(/[&<>"]/g, (c) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[c] ?? '&quot;');
}

function snapshot() {
  return (document.doctype ? '<!doctype html>' : '') + (document.documentElement ? nodeHTML(document.documentElement) : '');
}

/** @param {Node} node @returns {string} */
function nodeHTML(node) {
  if (node instanceof Text) return escapeHTML(node.data);
  if (!(node instanceof Element) || omittedTags.has(node.localName) || matchesCSS(node, 'meta[http-equiv], meta[charset]')) return '';
  if (node instanceof HTMLStyleElement || node instanceof SVGStyleElement || node instanceof HTMLLinkElement) return sheetHTML(node.sheet);
  const tagName = node.localName.replace(/[^\w:.-]/g, '-');
  const start = `<${tagName}${[...attributesOf(node)].map(([key, value]) => ` ${key}="${escapeHTML(value)}"`).join('')}>`;
  return voidTags.has(tagName) ? start : `${start}${contentHTML(node)}</${tagName}>`;
}

/** @param {Element} element */
function contentHTML(element) {
  // A parser drops the first line break in these two.
  if (element instanceof HTMLTextAreaElement) return `\n${escapeHTML(element.value)}`;
  if (controlKind(element) === 'frame') return '';
  const root = element.shadowRoot;
  return [
    element.localName === 'pre' ? '\n' : '',
    element === document.head ? '<meta charset="utf-8">' : '',
    root ? `<template shadowrootmode="open">${childrenOf(root).map(nodeHTML).join('')}${root.adoptedStyleSheets.map(sheetHTML).join('')}</template>` : '',
    ...childrenOf(element).map(nodeHTML),
    ...(element === document.body ? document.adoptedStyleSheets.map(sheetHTML) : []),
  ].join('');
}

/** Rules come from the object model, where CSS-in-JS keeps them, and linked sheets
 * are written in so that the snapshot needs no network.
 * @param {CSSStyleSheet | null} sheet */
function sheetHTML(sheet) {
  if (!sheet || sheet.disabled) return '';
  const media = sheet.media.length ? ` media="${escapeHTML(sheet.media.mediaText)}"` : '';
  try {
    // Written rules keep what the object model loses, such as a shorthand with a variable.
    const written = sheet.ownerNode?.textContent?.trim();
    const rules = written || [...sheet.cssRules].map((rule) => rule.cssText).join('\n');
    return `<style${media}>${rules.replace(/<(?=[a-z/!])/gi, '\\3c ')}</style>`;
  } catch {
    // Another origin's rules cannot be read.
    return `<link rel="stylesheet" href="${escapeHTML(sheet.href ?? '')}"${media}>`;
  }
}

/** @param {Element} element @returns {Map<string, string>} */
function attributesOf(element) {
  const loads = matchesCSS(element, 'iframe, frame, object') ? /^(src|srcdoc|data)$/i : null;
  const attributes = new Map(element.getAttributeNames()
    .map((key) => /** @type {const} */ ([key, element.getAttribute(key) ?? '']))
    .filter(([key, value]) => /^[\w:.@-]+$/.test(key) && !/^on/i.test(key) && !loads?.test(key)
      && !/(^|;)javascript:/i.test(value.replace(/[\s\p{Cc}]/gu, ''))));
  /** @param {string} key @param {boolean} present */
  const flag = (key, present) => (present ? attributes.set(key, '') : attributes.delete(key));
  if (element instanceof HTMLOptionElement) flag('selected', element.selected);
  if (element instanceof HTMLInputElement) {
    if (checkState(element)) flag('checked', element.checked);
    else if (/^(text|picker)$/.test(controlKind(element))) attributes.set('value', element.value);
  }
  // A component around a password field may mirror its value too.
  const inner = element.shadowRoot ? allElements(element.shadowRoot) : [];
  if ([element, ...inner].some(isPassword)) attributes.delete('value');
  return attributes;
}
