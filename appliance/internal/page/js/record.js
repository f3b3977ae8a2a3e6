// What a person's pointer and keys mean, for the steps that record them.

/** The element that was last pressed or typed in. @type {Element | null} */
let heldElement = null;
/** Where it was when it was pressed. */
let heldBox = '';

/** @param {Element} element */
function holdElement(element) {
  heldElement = element;
}

/** @param {Point} point */
function pointerAt(point) {
  notePointer(point);
  const hit = elementAt(point);
  return hit && controlKind(hit) === 'frame' ? describe(hit, false, point) : null;
}

/** @param {Point} point */
function pressAt(point) {
  notePointer(point);
  const hit = elementAt(point);
  if (!hit) throw new Problem(`no element is at ${point.x}, ${point.y}`);
  const element = meantElement(hit, false), hovers = hoversFor(element, hit);
  holdElement(element);
  restPointerOn(hit);
  const box = boxOf(element), surface = matchesCSS(element, 'canvas, object, embed');
  heldBox = JSON.stringify(box);
  // A step aims at the middle, which in a backdrop or a page is something else.
  const middle = freePoint(element), there = middle && elementAt(middle);
  const astray = surface || (isVisible(element) && !controlKind(element) && (!there || meantElement(there, false) !== element));
  return { hovers: hovers.map((hover) => nameElement(hover, false)), surface, astray, root: boxOf(document.documentElement) };
}

/** What the held element was dragged to. @param {Point} point */
function releaseAt(point) {
  const source = heldElement;
  if (!source) return {};
  const selection = getSelection();
  if (selection && !selection.isCollapsed && selection.containsNode(source, true)) return { selected: true };
  if (receives(source, elementAt(point)) && JSON.stringify(boxOf(source)) === heldBox) return { slipped: true };
  // What follows the pointer is the element itself, or a copy made during the drag.
  const under = [elementAt(point), ...document.elementsFromPoint(point.x, point.y)]
    .find((e) => e && !flatContains(source, e) && wasSurveyed(e));
  const onto = under && meantElement(under, false);
  return onto && !flatContains(onto, source) ? { to: nameElement(onto, false) } : {};
}

function holdFocused() {
  heldElement = focusedElement();
  forgetHovered();
  return heldValue();
}

/** The held element's value, even a password's. */
function heldValue() {
  const value = heldElement?.isConnected ? valueOf(heldElement) : null;
  const multiline = heldElement !== null && !(heldElement instanceof HTMLInputElement);
  if (!heldElement || !value) return { value, multiline, caret: 'end' };
  return { value, multiline, caret: caretIn(heldElement, value) };
}

/** Where typing would go in a field that holds some text. See page.Caret. @param {Element} field @param {string} value */
function caretIn(field, value) {
  const selection = getSelection(), selected = collapse(selection?.toString() ?? '');
  // A password's selection reads as dots.
  if (selected) return selected.length === collapse(value).length ? 'all' : '';
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return (field.selectionStart ?? value.length) === value.length ? 'end' : '';
  if (!selection?.focusNode) return '';
  const after = new Range();
  after.selectNodeContents(field);
  after.setStart(selection.focusNode, selection.focusOffset);
  return after.toString() ? '' : 'end';
}

function nameHeld() {
  return heldElement?.isConnected && heldElement.ownerDocument === document ? nameElement(heldElement, false) : null;
}

/** What the browser would draw in a window of its own for a control. @param {Naming} naming */
function popupOf(naming) {
  const control = findOne(naming);
  if (isDisabled(control) || isReadOnly(control)) return null;
  if (control instanceof HTMLSelectElement) {
    const options = [...control.options].filter((option) => !option.hidden)
      .map((option) => ({ value: option.value, label: option.label, selected: option.selected, disabled: option.matches(':disabled') }));
    return { type: 'select', options };
  }
  if (!(control instanceof HTMLInputElement) || control.type === 'range') return null;
  const { type, value, min, max, step } = control;
  return { type, value, min, max, step };
}

function selectedText() {
  const field = focusedElement();
  if (field && isPassword(field)) return '';
  return getSelection()?.toString() ?? '';
}

/** The scrollers under a wheel, and where they stood. @type {Map<Element, string>} */
const watchedScrollers = new Map();

/** @param {Element} scroller */
function scrollPlace(scroller) {
  return `${Math.round(scroller.scrollLeft)} ${Math.round(scroller.scrollTop)}`;
}

/** @type {WheelEvent | null} */
let lastWheel = null;

/** @param {WheelEvent} event */
function noteWheel(event) {
  lastWheel = event;
}

/** @param {Point} point */
function watchScrollers(point) {
  lastWheel = null;
  addEventListener('wheel', noteWheel, { capture: true, passive: true });
  for (let e = elementAt(point); e; e = flatParent(e)) {
    if (!watchedScrollers.has(e)) watchedScrollers.set(e, scrollPlace(e));
  }
}

/** Whether the page has used the last turn of the wheel itself, as a map does. */
function wheelTaken() {
  return lastWheel !== null && (lastWheel.defaultPrevented || lastWheel.target instanceof HTMLCanvasElement);
}

/** The watched scrollers that have moved since the last call. @param {boolean} last */
function takeScrolls(last) {
  const moved = [...watchedScrollers].filter(([e, place]) => e.isConnected && scrollPlace(e) !== place).map(([e]) => e);
  for (const e of moved) watchedScrollers.set(e, scrollPlace(e));
  if (last) watchedScrollers.clear();
  if (moved.length) forgetHovered();
  return moved.map((e) => ({
    step: { ...(e !== document.scrollingElement && nameElement(e, true)), x: Math.round(e.scrollLeft), y: Math.round(e.scrollTop) },
    extent: e.scrollWidth + e.scrollHeight,
  }));
}
