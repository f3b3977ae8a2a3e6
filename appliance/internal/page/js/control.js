// Form controls: their kind, value and state.

const typedInputs = wordSet('text email number password search tel url');
const pickedInputs = wordSet('color date datetime-local month range time week');
const checkableRoles = wordSet('checkbox radio switch menuitemcheckbox menuitemradio');
const pressable = 'button, a[href], summary, [role=button], [role=link]';

/** Fields once seen as passwords, which stay so when the page reveals them. @type {WeakSet<Element>} */
const knownPasswords = new WeakSet();

/** Their ids and names, for when the page puts a new field in their place. @type {Set<string>} */
const passwordMarks = new Set();

/** @param {HTMLInputElement} input */
function marksOf(input) {
  return [input.id && `#${input.id}`, input.name && `=${input.name}`].filter(Boolean);
}

/** Comes before any input, which may be a click on "Show password". */
function notePasswords() {
  for (const element of allElements()) if (element instanceof HTMLInputElement && element.type === 'password') isPassword(element);
}

/** @param {Element} element */
function isPassword(element) {
  if (!(element instanceof HTMLInputElement) || !typedInputs.has(element.type)) return false;
  if (element.type === 'password' || /(current|new)-password/.test(element.autocomplete)
    || /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'))) knownPasswords.add(element);
  if (!knownPasswords.has(element)) return marksOf(element).some((mark) => passwordMarks.has(mark));
  for (const mark of marksOf(element)) passwordMarks.add(mark);
  return true;
}

/** @param {Element} element @returns {element is HTMLElement} */
function isRichText(element) {
  return element instanceof HTMLElement && element.isContentEditable;
}

/** @param {Element} element */
function isEditingHost(element) {
  const parent = flatParent(element);
  return isRichText(element) && !(parent && isRichText(parent));
}

/** What takes the typing for an editor that draws its own text, as Monaco does.
 * @param {Element} element @returns {{text: string, selectionStart: number, selectionEnd: number, updateSelection(start: number, end: number): void} | null} */
function editContextOf(element) {
  return Reflect.get(element, 'editContext') ?? null;
}

/** How a person uses an element. See page.Control. @param {Element} element */
function controlKind(element) {
  if (element instanceof HTMLInputElement) {
    if (typedInputs.has(element.type)) return 'text';
    if (pickedInputs.has(element.type)) return 'picker';
    return /^(checkbox|radio|file)$/.test(element.type) ? element.type : '';
  }
  if (element instanceof HTMLSelectElement) return 'select';
  if (matchesCSS(element, 'iframe, frame')) return 'frame';
  const role = explicitRole(element);
  if (checkableRoles.has(role)) return role.endsWith('radio') ? 'radio' : 'checkbox';
  return element.localName === 'textarea' || isRichText(element) || editContextOf(element) ? 'text' : '';
}

/** The control that an element stands for: its label's, or a component's only one.
 * @param {Element} element @returns {Element} */
function controlFor(element) {
  if (controlKind(element) || matchesCSS(element, pressable)) return element;
  const labelled = closestTag(element, 'label')?.control;
  if (labelled && labelled !== element) return controlFor(labelled);
  const editors = allElements(element).filter(editContextOf);
  if (editors.length === 1) return editors[0];
  const inner = element.shadowRoot ? allElements(element.shadowRoot).filter((e) => matchesCSS(e, 'input, select, textarea')) : [];
  return inner.length === 1 ? inner[0] : element;
}

/** A control's value, a password's too; null for what has none. @param {Element} element @returns {string | null} */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.value).join(', ');
  if (element instanceof HTMLInputElement && element.type === 'file') return [...element.files ?? []].map((file) => file.name).join(', ');
  if (matchesCSS(element, 'input, textarea, output, progress, meter')) return String(/** @type {HTMLInputElement} */ (element).value);
  if (isRichText(element)) return element.textContent ? element.innerText.replace(/\u00a0/g, ' ').replace(/\n$/, '') : '';
  return element.getAttribute('aria-valuenow');
}

/** checked, unchecked or mixed; null for what cannot be checked. @param {Element} element */
function checkState(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    if (element.indeterminate && element.type === 'checkbox') return 'mixed';
    return element.checked ? 'checked' : 'unchecked';
  }
  const state = element.getAttribute('aria-checked');
  if (state === null && !checkableRoles.has(explicitRole(element))) return null;
  if (state === 'mixed') return state;
  return state === 'true' ? 'checked' : 'unchecked';
}

/** @param {Element} element */
function isDisabled(element) {
  if (flatClosest(element, (e) => matchesCSS(e, ':disabled:not(fieldset)')) || matchesCSS(element, ':disabled')) return true;
  return flatClosest(element, (e) => e.hasAttribute('aria-disabled'))?.getAttribute('aria-disabled') === 'true';
}

/** @param {Element} element */
function isReadOnly(element) {
  return matchesCSS(element, 'input[readonly], textarea[readonly], [aria-readonly=true]');
}

/** Tells the page of a new value. Frameworks that watch the value property do so in
 * the page's world, so a value set from this one always looks new to them.
 * @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}
