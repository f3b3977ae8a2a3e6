// Whether a step can act, and the parts of acting that need no real input.

/** @param {Step} step */
function prepare(step) {
  notePasswords();
  if (!step.selector && !step.target) return { x: innerWidth / 2, y: innerHeight / 2 };
  const named = findOne(step);
  const element = subjectOf(step, named);
  const { action = '' } = step;
  if (!/^(hover|scroll|wheel|drag|press)$/.test(action) && isDisabled(element)) throw new Problem(`${brief(element)} is disabled`);
  if (/^(fill|type|paste)$/.test(action) && isReadOnly(element)) throw new Problem(`${brief(element)} is read-only`);
  if (action === 'select') optionFor(element, step.value ?? '');
  const point = action !== 'scroll' && step.x !== undefined ? pointWithin(element, step.x, step.y ?? 0) : pointFor(action, element);
  return {
    ...point,
    box: boxOf(element),
    faded: isFadedLabel(element),
    drawsOwnText: editContextOf(element) !== null,
    checked: checkState(element) === 'checked',
    password: isPassword(element),
    draggable: flatClosest(element, (e) => e instanceof HTMLElement && e.draggable) !== null,
  };
}

/** The element that a step works on, if it is of the right kind. @param {Step} step @param {Element} named */
function subjectOf({ action }, named) {
  if (action === 'upload') return fileInputFor(named);
  const control = controlFor(named), kind = controlKind(control);
  switch (action) {
    case 'fill':
      // An editor may turn editable later, so only other elements are beyond hope.
      if (kind === 'text' || kind === 'picker') return control;
      throw new Problem(`${brief(named)} is not editable: fill needs a text field or a contenteditable element`,
        !matchesCSS(named, '[contenteditable], [role=textbox]'));
    case 'type': case 'paste':
      return control;
    case 'select':
      if (kind === 'select') return control;
      throw new Problem(`${brief(named)} is not a <select>; click it and then its option`, true);
    case 'check': case 'uncheck':
      if (checkState(control) === null) throw new Problem(`${brief(named)} is not a checkbox, radio button or switch`, true);
      if (action === 'uncheck' && kind === 'radio' && checkState(control) === 'checked') {
        throw new Problem(`${brief(control)} is a radio button, which cannot be unchecked; check another`, true);
      }
      return control;
    default:
      return named;
  }
}

/** @param {Element} named */
function fileInputFor(named) {
  const control = controlFor(named);
  if (controlKind(control) === 'file') return control;
  const inner = named.querySelectorAll('input[type=file]');
  if (inner.length === 1) return inner[0];
  throw new Problem(`${brief(named)} is not a file input; name the <input type=file>, which may be hidden`, true);
}

/** @param {string} action @param {Element} element @returns {Point} */
function pointFor(action, element) {
  if (action === 'upload') return { x: 0, y: 0 };
  // An editor that draws its own text hides what takes the typing.
  if (/^(press|scroll|type|paste)$/.test(action) || (action === 'fill' && editContextOf(element))) {
    if (!isShown(element)) throw new Problem(`${brief(element)} is not visible`);
    if (action === 'press' && matchesCSS(element, ':disabled')) throw new Problem(`${brief(element)} is disabled`);
    const { x, y, width, height } = boxOf(element);
    return { x: x + width / 2, y: y + height / 2 };
  }
  // A styled checkbox hides its input, and people click the label.
  const labels = checkState(element) === null ? [] : labelElements(element).filter(isVisible);
  if (!isVisible(element) && !labels.length) throw new Problem(`${brief(element)} is not visible`);
  if (!labels.length) return reach(element);
  const own = () => (isVisible(element) ? freePoint(element) : undefined) ?? labels.map((label) =>
    aimPoints(label).find((point) => receives(element, elementAt(point)))).find(Boolean);
  const point = own();
  if (point) return point;
  const onLabel = reach(labels[0]);
  return own() ?? onLabel;
}

/** The point at an offset from an element's corner. @param {Element} element @param {number} x @param {number} y @returns {Point} */
function pointWithin(element, x, y) {
  if (!isVisible(element) && element !== document.documentElement) throw new Problem(`${brief(element)} is not visible`);
  const where = () => ({ x: boxOf(element).x + x, y: boxOf(element).y + y });
  if (isScrolledAway(element, where())) centrePoint(element, where);
  const point = where(), hit = elementAt(point);
  if (!receives(element, hit)) throw new Problem(`at ${x}, ${y} ${obstruction(element, hit)}`);
  return point;
}

/** @param {Element} select @param {string} wanted a value, or else a label */
function optionFor(select, wanted) {
  const options = [.../** @type {HTMLSelectElement} */ (select).options];
  const option = options.find((o) => o.value === wanted) ?? options.find((o) => collapse(o.label) === collapse(wanted));
  if (!option) {
    const offered = options.length ? listSome(options.map((o) => quote(shorten(o.label, 40)))) : 'none';
    throw new Problem(`the <select> has no option ${quote(wanted)}; it has ${offered}`);
  }
  if (option.matches(':disabled')) throw new Problem(`option ${quote(wanted)} is disabled`);
  return option;
}

/** @param {Element} element */
function takeFocus(element) {
  const host = isRichText(element) ? flatClosest(element, isEditingHost) : element;
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus();
  const focused = focusedElement();
  return host !== null && focused !== null && flatContains(host, focused);
}

/** @param {Step} step */
function focusTarget(step) {
  const element = controlFor(findOne(step));
  const before = focusedElement();
  if (matchesCSS(element, 'html, body') || (before && flatContains(element, before))) return;
  const holder = flatClosest(element, (e) => isRichText(e) || matchesCSS(e, focusable)) ?? element;
  if (!takeFocus(holder) && focusedElement() === before) {
    throw new Problem(`${brief(element)} cannot take the focus; leave the element out to press the key on the page`);
  }
  // Typing goes on at the end of a field, where a person would have left off.
  if ((holder instanceof HTMLInputElement || holder instanceof HTMLTextAreaElement) && holder.selectionEnd === 0) {
    holder.setSelectionRange(holder.value.length, holder.value.length);
  } else if (step.action !== 'press' && focusedElement() === holder) {
    // Rich text, and fields such as type=email, whose caret a script cannot place.
    getSelection()?.modify('move', 'forward', 'documentboundary');
  }
}

/** @param {Step} step @returns {boolean} whether the value is set already */
function beginFill(step) {
  const element = subjectOf({ action: 'fill' }, findOne(step)), value = step.value ?? '';
  if (element instanceof HTMLInputElement) refuseMalformed(element, value);
  const before = focusedElement();
  // A field may hand the focus on, as a search box that opens a dialog does.
  if (!takeFocus(element) && focusedElement() === before) throw new Problem(`${brief(element)} cannot take the focus`);
  if (element instanceof HTMLInputElement && controlKind(element) === 'picker') {
    element.value = value.trim();
    announceChange(element);
    return true;
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (focusedElement() === element) element.select();
  } else if (!editContextOf(element)) {
    getSelection()?.selectAllChildren(element);
  }
  return false;
}

/** Selects all in the focused editor, unless it has done that itself for Control+A. */
function selectEditorText() {
  const focused = focusedElement(), context = focused && editContextOf(focused);
  if (context && context.selectionStart === context.selectionEnd) context.updateSelection(0, context.text.length);
}

/** @param {string} text @returns {boolean} whether the page leaves it to the browser to insert the text */
function announcePaste(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const target = focusedElement() ?? document.body ?? document.documentElement, context = editContextOf(target), before = context?.text;
  const unprevented = target.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  // The browser inserts nothing in an EditContext, so its editor need not prevent that.
  return unprevented && context?.text === before;
}

/** @param {Step} step */
function isFaded(step) {
  return isFadedLabel(findOne(step));
}

/** @param {HTMLInputElement} input @param {string} value */
function refuseMalformed(input, value) {
  if (input.type !== 'number' && !pickedInputs.has(input.type)) return;
  const trial = document.createElement('input');
  for (const attribute of ['type', 'min', 'max', 'step']) {
    const setting = input.getAttribute(attribute);
    if (setting !== null) trial.setAttribute(attribute, setting);
  }
  const wanted = value.trim();
  trial.value = wanted;
  const kept = input.type === 'range' ? wanted !== '' && Number(trial.value) === Number(wanted)
    : input.type === 'color' ? trial.value === wanted.toLowerCase() : trial.value !== '' || wanted === '';
  if (!kept) throw new Problem(`${quote(value)} is not a value that this <input type=${input.type}> takes`, true);
}

/** @param {Step} step */
function selectOption(step) {
  const select = /** @type {HTMLSelectElement} */ (subjectOf({ action: 'select' }, findOne(step)));
  const option = optionFor(select, step.value ?? '');
  select.focus({ preventScroll: true });
  option.selected = true;
  announceChange(select);
}

/** @param {Step} step */
function scrollStep(step) {
  const element = step.selector || step.target ? findOne(step) : null;
  if (element && step.x === undefined && step.y === undefined) bringIntoView(element, 'center');
  else (element ?? window).scrollTo({ left: step.x, top: step.y, behavior: 'instant' });
}
