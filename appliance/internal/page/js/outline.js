// The accessibility outline. See page.Outline.

/** @typedef {object} Entry
 * @property {Element} element
 * @property {string} role
 * @property {Entry[]} children
 * @property {string} [text] set on a run of text
 * @property {boolean} [flowing] the text joins what stands beside it
 */
/** @typedef {{max_nodes: number, max_text: number, selector?: string, interactive?: boolean,
 *   in_viewport?: boolean, next_id: number}} OutlineOptions */

const unlistedRoles = wordSet(`none generic document paragraph rowgroup strong emphasis code mark subscript superscript
  time insertion deletion`);
const clickedRoles = wordSet(`button link tab option menuitem menuitemcheckbox menuitemradio treeitem combobox slider
  spinbutton checkbox radio switch`);
const listedOptions = 25;

/** @type {WeakMap<Element, string>} */
const elementIDs = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const identified = new Map();
let nextID = 1;

/** @param {Element} element */
function idFor(element) {
  let id = elementIDs.get(element);
  if (!id) {
    id = `e${nextID++}`;
    elementIDs.set(element, id);
    identified.set(id, new WeakRef(element));
  }
  return id;
}

/** Whether an element looks meant for clicking. @param {Element} element */
function isClickable(element) {
  if (clickedRoles.has(roleOf(element)) || matchesCSS(element, 'summary, [onclick]')) return true;
  if (getComputedStyle(element).cursor !== 'pointer' || closestTag(element, 'label')?.control) return false;
  const parent = flatParent(element);
  return !parent || (getComputedStyle(parent).cursor !== 'pointer' && !flatClosest(parent, (e) => clickedRoles.has(roleOf(e))));
}

/** The steps that make sense on an element. @param {Element} element @returns {string[]} */
function actionsOf(element) {
  const kind = controlKind(element), actions = [];
  const part = isRichText(element) && !isEditingHost(element);
  if (kind === 'frame' || part || matchesCSS(element, 'select option')) return [];
  if (kind === 'text' || kind === 'picker') actions.push(...(isReadOnly(element) ? ['click'] : ['fill', 'press']));
  else if (kind === 'select') actions.push('select');
  else if (kind === 'file') actions.push('upload');
  else if (kind) actions.push(...(checkState(element) !== 'checked' ? ['check'] : kind === 'checkbox' ? ['uncheck'] : []));
  else if (isClickable(element)) actions.push('click');
  if (element.getAttribute('draggable') === 'true') actions.push('drag');
  if (!kind && !matchesCSS(element, 'html, body') && isScroller(element)) actions.push('scroll');
  return actions.length && (isDisabled(element) || flatClosest(element, (e) => e.hasAttribute('inert'))) ? [] : actions;
}

/** @param {Element} element */
function isScroller(element) {
  return /auto|scroll/.test(getComputedStyle(element).overflow)
    && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth);
}

/** @param {Element} element */
function statesOf(element) {
  /** @param {string} state */
  const aria = (state) => element.getAttribute(`aria-${state}`);
  const details = element.localName === 'summary' ? closestTag(element, 'details') : null;
  const expanded = details ? String(details.open) : aria('expanded');
  const level = roleOf(element) === 'heading' && (Number(aria('level')) || element.localName.match(/^h(\d)$/)?.[1]);
  // An icon font's glyph names an element, and tells a reader nothing.
  const title = collapse(element.getAttribute('title') ?? '');
  const explainsIcon = title && !/[\p{L}\p{N}]/u.test(accessibleName(element));
  return Object.entries({
    [`title=${JSON.stringify(shorten(title, longestName))}`]: explainsIcon,
    [checkState(element) ?? '']: checkState(element),
    [`level=${level}`]: level,
    disabled: isDisabled(element),
    readonly: isReadOnly(element),
    required: matchesCSS(element, ':required, [aria-required=true]'),
    invalid: matchesCSS(element, ':user-invalid, [aria-invalid]:not([aria-invalid=false])'),
    selected: matchesCSS(element, 'option:checked, [aria-selected=true]'),
    expanded: expanded === 'true',
    collapsed: expanded === 'false',
    pressed: aria('pressed') === 'true',
    current: (aria('current') ?? 'false') !== 'false',
    busy: aria('busy') === 'true',
    modal: matchesCSS(element, ':modal, [aria-modal=true]'),
    password: isPassword(element),
    filled: isPassword(element) && valueOf(element),
    focused: focusedElement() === element,
  }).filter(([, holds]) => holds).map(([state]) => state);
}

/** The role under which an element is listed; empty to list only what is in it. @param {Element} element */
function listedRole(element) {
  if (controlKind(element) === 'frame') return 'iframe';
  const role = roleOf(element);
  if (element.localName === 'svg' && !explicitRole(element) && !accessibleName(element)) return isClickable(element) ? role : '';
  if (role && !unlistedRoles.has(role)) return role;
  if (isEditingHost(element)) return 'textbox';
  return element.localName === 'summary' || actionsOf(element).length ? 'generic' : '';
}

/** @param {Element} element @returns {Entry[]} */
function entriesOf(element) {
  if (textless.has(element.localName) || element.getAttribute('aria-hidden') === 'true') return [];
  if (!isLaidOut(element)) {
    // What a label works for can be used, however well it is hidden.
    const usable = /^(checkbox|radio|file)$/.test(controlKind(element)) && labelElements(element).some(isVisible);
    return usable ? [{ element, role: roleOf(element), children: [] }] : [];
  }
  const style = getComputedStyle(element);
  const role = style.visibility === 'visible' ? listedRole(element) : '';
  const ownText = showsOwnText(element, style) && !repeatsName(element);
  const children = isEditingHost(element) ? [] : joinText(element, flatChildren(element).flatMap((child) => {
    if (child instanceof Element) return entriesOf(child);
    if (!ownText || !(child instanceof Text)) return [];
    return [{ element, role: 'text', children: [], text: transformed(child.data, style.textTransform), flowing: true }];
  }));
  if (element.localName === 'br') return [{ element, role: 'text', children: [], text: ' ', flowing: true }];
  if (!role && /^(inline|contents)$/.test(style.display) && !matchesCSS(element, '[id], [data-testid]')) return children;
  const kept = children.filter((child) => child.text?.trim() !== '').map((child) => ({ ...child, flowing: false }));
  const wrapsControl = role === 'generic' && kept.length === 1 && clickedRoles.has(kept[0].role) && actionsOf(element).join() === 'click';
  if (!role || wrapsControl) return kept;
  return [{ element, role, children: element.localName === 'select' ? kept.slice(0, listedOptions) : kept }];
}

/** Whether the text in an element is listed already, as the name of a control. @param {Element} element */
function repeatsName(element) {
  const control = closestTag(element, 'label')?.control;
  return Boolean(control && isExposed(control) && !control.matches('[aria-label], [aria-labelledby]') && !control.contains(element));
}

/** Joins neighbouring runs of text, which then belong to their common parent.
 * @param {Element} parent @param {Entry[]} entries */
function joinText(parent, entries) {
  /** @type {Entry[]} */
  const joined = [];
  for (const next of entries) {
    const last = joined.at(-1);
    if (!last?.flowing || !next.flowing) {
      joined.push(next);
      continue;
    }
    if (next.text?.trim()) last.element = last.text?.trim() ? parent : next.element;
    last.text += next.text ?? '';
  }
  return joined;
}

/** The name, value and children to list, with nothing said twice. @param {Entry} listed */
function contentOf({ element, role, children, text }) {
  if (text !== undefined) return { label: collapse(text), value: '', children };
  const plain = children.every((child) => child.text !== undefined || (child.role === 'img' && !actionsOf(child.element).length));
  const container = /^(row|cell|gridcell)$/.test(role) && !plain && !matchesCSS(element, '[aria-label], [aria-labelledby]');
  let label = container ? '' : accessibleName(element);
  if (!label && role === 'generic' && plain) label = renderedText(element);
  const hasValue = !isPassword(element) && checkState(element) === null && buttonCaption(element) === null;
  const value = element instanceof HTMLSelectElement ? [...element.selectedOptions].map((o) => o.label).join(', ') : hasValue && valueOf(element);
  const said = `${label} ${value || ''}`.toLowerCase();
  const rest = children.filter((child) => !(plain && said.includes(collapse(child.text ?? accessibleName(child.element)).toLowerCase())));
  const [only] = rest;
  if (!label && !value && rest.length === 1 && only.text && only.element === element) return { label, value: collapse(only.text), children: [] };
  return { label, value: value || '', children: rest };
}

/** @param {Element} element */
function isInViewport(element) {
  const { x, y, width, height } = boxOf(closestTag(element, 'select') ?? element);
  return x <= innerWidth && y <= innerHeight && x + width >= 0 && y + height >= 0;
}

/** @param {OutlineOptions} options */
function outline(options) {
  nextID = Math.max(nextID, options.next_id);
  const elements = allElements();
  // A modal dialog makes the rest of the page unusable.
  const modals = elements.filter((element) => matchesCSS(element, 'dialog:modal'));
  const roots = options.selector ? [findOne(options)] : modals.length ? modals : [document.documentElement].filter(Boolean);
  /** @type {object[]} */
  const nodes = [];
  /** @param {Entry[]} entries @param {number} depth @returns {boolean} whether all found room */
  const list = (entries, depth) => entries.every((listed) => {
    const { element, role } = listed, isText = listed.text !== undefined;
    const actions = isText ? [] : actionsOf(element);
    const wanted = (!options.interactive || actions.length || role === 'iframe') && (!options.in_viewport || isInViewport(element));
    if (!wanted) return list(listed.children, depth);
    if (nodes.length >= options.max_nodes) return false;
    const { label, value, children } = contentOf(listed), states = isText ? [] : statesOf(element);
    nodes.push({
      id: idFor(element),
      depth,
      role,
      name: shorten(label, options.max_text),
      value: shorten(controlKind(element) ? value : collapse(value), options.max_text),
      states: states.length ? states : undefined,
      actions: actions.length ? actions : undefined,
      frame: role === 'iframe' ? selectorFor(element, elements) : undefined,
    });
    return list(children, depth + 1);
  });
  const truncated = !list(roots.flatMap(entriesOf), 0);
  return { url: location.href, title: shorten(document.title, options.max_text), nodes, truncated, nextID };
}
