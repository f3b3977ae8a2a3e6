// ARIA roles, by WAI-ARIA 1.2 and its mapping for HTML.

/** @param {string} list */
function wordSet(list) {
  return new Set(list.split(/\s+/));
}

const ariaRoles = wordSet(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure form
  generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar
  menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region
  row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript switch
  tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`);

const roleSynonyms = new Map([['image', 'img'], ['presentation', 'none']]);

const tagRoles = new Map(Object.entries({
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption', code: 'code',
  datalist: 'listbox', dd: 'definition', del: 'deletion', details: 'group', dfn: 'term', dialog: 'dialog', dt: 'term',
  em: 'emphasis', fieldset: 'group', figure: 'figure', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading',
  h5: 'heading', h6: 'heading', hr: 'separator', html: 'document', ins: 'insertion', li: 'listitem', main: 'main',
  mark: 'mark', math: 'math', menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', optgroup: 'group',
  option: 'option', output: 'status', p: 'paragraph', progress: 'progressbar', search: 'search', strong: 'strong',
  sub: 'subscript', sup: 'superscript', svg: 'img', table: 'table', tbody: 'rowgroup', textarea: 'textbox',
  tfoot: 'rowgroup', thead: 'rowgroup', time: 'time', tr: 'row', ul: 'list',
}));

const inputRoles = new Map(Object.entries({
  button: 'button', checkbox: 'checkbox', file: 'button', hidden: '', image: 'button', number: 'spinbutton',
  radio: 'radio', range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
}));

const sectioning = 'article, aside, main, nav, section, [role=article], [role=complementary], [role=main], [role=navigation], [role=region]';
const focusable = 'a[href], area[href], button:enabled, input:enabled, select:enabled, textarea:enabled, summary, [tabindex]';
const globalAria = '[aria-label], [aria-labelledby], [aria-describedby], [aria-live], [aria-owns], [aria-controls], [aria-current]';

/** @param {string} role */
function canonicalRole(role) {
  const lower = role.toLowerCase();
  return roleSynonyms.get(lower) ?? lower;
}

/** @param {string} role */
function isKnownRole(role) {
  return ariaRoles.has(role) || /^(doc|graphics)-[a-z]+$/.test(role);
}

/** @param {Element} element */
function explicitRole(element) {
  return element.getAttribute('role')?.split(/\s+/).map(canonicalRole).find(isKnownRole) ?? '';
}

/** An element's role; empty when it has none. @param {Element} element @returns {string} */
function roleOf(element) {
  const explicit = explicitRole(element);
  if (explicit && explicit !== 'none') return explicit;
  const implicit = implicitRole(element);
  const presentational = explicit === 'none' || (implicit !== '' && inheritsPresentation(element));
  return presentational && !matchesCSS(element, `${focusable}, ${globalAria}`) ? 'none' : implicit;
}

/** The parts of a presentational list or table are presentational too. @param {Element} element */
function inheritsPresentation(element) {
  const owner = element.localName === 'li' ? element.parentElement
    : /^(t[dhr]|tbody|thead|tfoot)$/.test(element.localName) ? closestTag(element, 'table') : null;
  return owner !== null && roleOf(owner) === 'none';
}

/** @param {Element} element @returns {string} */
function implicitRole(element) {
  if (element instanceof HTMLInputElement) {
    const suggests = element.list && /^(email|search|tel|text|url)$/.test(element.type);
    return suggests ? 'combobox' : inputRoles.get(element.type) ?? 'textbox';
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  switch (element.localName) {
    case 'a': case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'header': case 'footer':
      if (flatClosest(flatParent(element), (e) => matchesCSS(e, sectioning))) return '';
      return element.localName === 'header' ? 'banner' : 'contentinfo';
    case 'form': case 'section':
      if (!matchesCSS(element, '[aria-label], [aria-labelledby], [title]')) return '';
      return element.localName === 'form' ? 'form' : 'region';
    case 'img':
      return element.getAttribute('alt') === '' && !matchesCSS(element, `[title], [tabindex], ${globalAria}`) ? 'none' : 'img';
    case 'td':
      return closestTag(element, 'table')?.matches('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th':
      return headerRole(element);
    default:
      return tagRoles.get(element.localName) ?? '';
  }
}

/** @param {Element} header */
function headerRole(header) {
  const scope = header.getAttribute('scope') ?? '';
  if (scope.startsWith('col')) return 'columnheader';
  if (scope.startsWith('row')) return 'rowheader';
  const besideData = !header.closest('thead') && header.parentElement?.querySelector(':scope > td:not(:empty)');
  return besideData ? 'rowheader' : 'columnheader';
}
