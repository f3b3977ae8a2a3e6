// What a document shows beyond its storage: route, form values, focus and scroll. See card.State.

/** @typedef {{path: string, type: string, name?: string, value?: string, checked?: boolean, selected?: string[]}} Field
 * @typedef {{path?: string, x: number, y: number}} SavedScroll
 * @typedef {{fields?: Field[], focus?: string, scrolls?: SavedScroll[]}} View
 */

function saveView() {
  /** @type {Limitation[]} */
  const limitations = [];
  const elements = allElements(), focused = focusedElement();
  for (const input of elements.filter((e) => controlKind(e) === 'file' && valueOf(e))) {
    limitations.push({ code: 'unsaved_field', detail: `the file chosen in ${pathOf(input)} is not part of the saved state; the journey uploads it` });
  }
  const scrolled = elements.filter((e) => e !== document.scrollingElement && (e.scrollTop || e.scrollLeft));
  const state = {
    url: location.href,
    history_state: saveHistoryState(limitations),
    fields: elements.filter(mayBeChanged).map((element) => ({
      path: pathOf(element), name: element.getAttribute('name') || element.getAttribute('id') || undefined, ...fieldValue(element),
    })),
    focus: focused ? pathOf(focused) : undefined,
    scrolls: [
      ...scrolled.map((element) => ({ path: pathOf(element), x: element.scrollLeft, y: element.scrollTop })),
      ...(scrollX || scrollY ? [{ x: scrollX, y: scrollY }] : []),
    ],
  };
  return { state, limitations };
}

/** @param {Limitation[]} limitations */
function saveHistoryState(limitations) {
  try {
    return encodeClone(history.state, null) ?? undefined;
  } catch (error) {
    if (!(error instanceof Unsavable)) throw error;
    limitations.push({ code: 'unsaved_history_state', detail: `history.state was left out: it holds a ${error.message}` });
    return undefined;
  }
}

/** React and Vue copy a control's value into its default, so one that equals its
 * default may still have been changed. Restoring skips those that are right already.
 * @param {Element} element */
function mayBeChanged(element) {
  if (isEditingHost(element)) return true;
  if (!matchesCSS(element, 'input, select, textarea') || matchesCSS(element, ':disabled, [readonly]')) return false;
  const kind = controlKind(element), control = /** @type {HTMLInputElement} */ (element);
  if (kind === 'radio') return control.checked;
  if (kind === 'text' || kind === 'picker') return Boolean(control.value || control.defaultValue) || control.hasAttribute('value');
  return kind === 'checkbox' || kind === 'select';
}

/** @param {Element} element @returns {Omit<Field, 'path'>} */
function fieldValue(element) {
  if (element instanceof HTMLSelectElement) return { type: 'select', selected: [...element.selectedOptions].map((option) => option.value) };
  if (element instanceof HTMLInputElement && checkState(element)) return { type: element.type, checked: element.checked };
  const type = isPassword(element) ? 'password' : element instanceof HTMLInputElement ? element.type
    : isRichText(element) ? 'contenteditable' : element.localName;
  return { type, value: valueOf(element) ?? '' };
}

/** @param {Omit<Field, 'path'>} field */
function fieldContent({ value = '', checked = false, selected = [] }) {
  return JSON.stringify([value, checked, selected]);
}

/** @param {View} view */
function restoreView({ fields = [], focus: focusPath, scrolls = [] }) {
  /** @type {string[]} */
  const problems = [];
  /** @param {string} what @param {string} problem */
  const note = (what, problem) => {
    if (problem) problems.push(`${what} ${problem}`);
  };
  const waiting = fields.filter((field) => {
    const problem = restoreField(field);
    // A blank field that is not there has lost nothing, but may yet appear.
    const blank = fieldContent(field) === fieldContent({ type: field.type });
    if (!blank || followPath(field.path)) note(`field ${field.path}`, problem);
    return problem;
  });
  if (focusPath) note(`focus ${focusPath}`, restoreFocus(focusPath));
  for (const offset of scrolls) note(`scroll of ${offset.path || 'the page'}`, restoreScroll(offset));
  // Setting a field later may move the focus and the scroll, so they stay to be done.
  return { problems, rest: problems.length ? { fields: waiting, focus: focusPath, scrolls } : {} };
}

/** @param {Field} field @returns {string} what is wrong, if anything */
function restoreField(field) {
  const element = followPath(field.path);
  if (!element) return 'is not on the page';
  const now = fieldValue(element);
  /** @param {string} type */
  const family = (type) => (type === 'password' ? 'text' : type);
  if (family(now.type) !== family(field.type)) return `is of type ${now.type}, not ${field.type}`;
  if (fieldContent(now) === fieldContent(field)) return '';
  if (matchesCSS(element, ':disabled')) return 'is disabled';

  if (element instanceof HTMLSelectElement) {
    const options = [...element.options], wanted = field.selected ?? [];
    const lacking = wanted.find((value) => !options.some((option) => option.value === value));
    if (lacking !== undefined) return `has no option ${quote(lacking)}`;
    element.selectedIndex = -1;
    for (const option of options.filter((o) => wanted.includes(o.value)).reverse()) option.selected = true;
    announceChange(element);
  } else if (element instanceof HTMLInputElement && checkState(element)) {
    // React hears of a checkbox through click, which also fires input and change.
    element.click();
  } else if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element.type === 'file') return 'takes a file';
    element.value = field.value ?? '';
    announceChange(element);
  } else if (isRichText(element)) {
    element.focus({ preventScroll: true });
    getSelection()?.selectAllChildren(element);
    document.execCommand(field.value ? 'insertText' : 'delete', false, field.value);
    element.dispatchEvent(new Event('change', { bubbles: true }));
    element.blur();
    // Editors lay out line breaks in ways of their own.
    return collapse(valueOf(element) ?? '') === collapse(field.value ?? '') ? '' : 'did not take its value';
  }
  return fieldContent(fieldValue(element)) === fieldContent(field) ? '' : 'did not take its value';
}

/** @param {string} path */
function restoreFocus(path) {
  const element = followPath(path);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return 'is not on the page';
  element.focus({ preventScroll: true });
  return focusedElement() === element ? '' : 'did not take the focus';
}

/** @param {SavedScroll} offset */
function restoreScroll({ path, x, y }) {
  const element = path ? followPath(path) : document.scrollingElement;
  if (!element) return 'is not on the page';
  element.scrollTo({ left: x, top: y, behavior: 'instant' });
  const there = Math.abs(element.scrollLeft - x) <= 1 && Math.abs(element.scrollTop - y) <= 1;
  return there ? '' : `reaches ${element.scrollLeft}, ${element.scrollTop}, not ${x}, ${y}`;
}

/** @param {unknown} state */
function restoreHistoryState(state) {
  history.replaceState(decodeClone(state), '');
}
