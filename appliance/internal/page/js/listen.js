// The recorder in a person's own browser. Their input is no longer ours to send, so
// this hears it as events, and tells the steps. See tablog.notice for what it tells.

/** @typedef {Step & {to?: Naming & {x?: number, y?: number}, button?: string, modifiers?: string[], dx?: number, dy?: number}} HeardStep */
/** A step that later events may still change. @typedef {{id: string, element: Element | null, step: HeardStep}} Heard */

/** @type {(notice: object) => void} */
let tellExtension = () => {};
/** @type {Heard | null} */
let lastHeard = null;
let heardCount = 0;
/** Set while the person points at what is wrong. @type {HTMLElement | null} */
let markFrame = null;

/** Starts to tell of input through a binding. It comes before the page's own scripts. @param {string} binding */
function listen(binding) {
  const send = Reflect.get(globalThis, binding);
  if (typeof send !== 'function') return;
  const frame = framePath(window);
  tellExtension = (notice) => send(JSON.stringify({ at: Date.now(), frame, ...notice }));
  saveStorage().then(({ state, limitations }) => tellExtension({ storage: state, limitations }));
  listenToMarks();
  listenToPointer();
  listenToKeys();
  listenToScrolls();
  hear('blur', tellFrames);
  hear('load', tellFrames);
  document.addEventListener('load', (e) => e.target instanceof HTMLIFrameElement && tellFrames(), true);
  if (window !== top) return;
  tellEnvironment();
  hear('resize', tellEnvironment);
  Reflect.get(window, 'navigation')?.addEventListener('navigate', (/** @type {any} */ e) => {
    if (e.navigationType === 'traverse' && e.userInitiated) tellStep(null, { action: e.destination.index < e.target.currentEntry.index ? 'back' : 'forward' });
  });
}

/** Hears a person's events before the page does. @template {keyof WindowEventMap} K
 * @param {K} type @param {(event: WindowEventMap[K]) => void} handle */
function hear(type, handle) {
  addEventListener(type, (event) => {
    try {
      if (event.isTrusted) handle(event);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
    } finally {
      knownNames.clear();
    }
  }, { capture: true, passive: type === 'wheel' || type === 'touchmove' });
}

/** A window's place among its parents' frames, which even another origin may ask for. @param {Window} inner @returns {string} */
function framePath(inner) {
  if (inner === inner.top) return '';
  const { parent } = inner;
  return `${framePath(parent)}/${Array.from({ length: parent.length }, (_, i) => parent[i]).indexOf(inner)}`;
}

function tellFrames() {
  const frames = [...document.querySelectorAll('iframe')].flatMap((e) => (e.contentWindow ? [[framePath(e.contentWindow), selectorFor(e)]] : []));
  if (frames.length) tellExtension({ frames: Object.fromEntries(frames) });
}

function tellEnvironment() {
  tellExtension({
    environment: {
      viewport: { width: innerWidth, height: innerHeight },
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      locale: navigator.language,
      color_scheme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
      user_agent: navigator.userAgent,
    },
  });
}

/** @param {Element | null} element @param {HeardStep} step @param {object} [more] */
function tellStep(element, step, more) {
  lastHeard = { id: `${performance.timeOrigin} ${heardCount++}`, element, step };
  amendStep(lastHeard, step, more);
  return lastHeard;
}

/** @param {Heard} heard @param {HeardStep | null} step null takes it back @param {object} [more] */
function amendStep(heard, step, more) {
  heard.step = step ?? {};
  tellExtension({ id: heard.id, step, ...more });
}

/** The last step, if it was one of these on that element. @param {Element} element @param {string[]} actions */
function lastOn(element, ...actions) {
  return lastHeard?.element === element && actions.includes(lastHeard.step.action ?? '') ? lastHeard : null;
}

/** @param {Event} event */
function targetOf(event) {
  const [target] = event.composedPath();
  return target instanceof Element ? target : null;
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return ['Control', 'Alt', 'Meta', 'Shift'].filter((key) => event.getModifierState(key));
}

/** @param {Element} element @param {MouseEvent} event */
function pointIn(element, event) {
  const box = boxOf(element);
  return { x: Math.round(event.clientX - box.x), y: Math.round(event.clientY - box.y) };
}

function listenToPointer() {
  const dwellMS = 60, dragFrom = 8;
  /** @type {{heard: Heard, from: MouseEvent, surface: boolean, naming: Naming} | null} */
  let down = null;
  /** @type {Heard | null} */
  let firstClick = null;
  let dwell = 0;
  hear('pointerover', (event) => {
    clearTimeout(dwell);
    // What shows once the pointer has stayed a moment is the doing of what it is over.
    dwell = setTimeout(() => {
      const under = targetOf(event);
      hovered = under;
      notePointer({ x: -1, y: -1 });
      hovered = under;
    }, dwellMS);
  });
  hear('pointerdown', (event) => {
    const point = { x: event.clientX, y: event.clientY }, hit = targetOf(event);
    clearTimeout(dwell);
    down = null;
    if (!hit || event.button > 2 || onScrollbar(hit, event)) return;
    const found = describeAt(point, false), { hovers, astray, surface } = pressAt(point), element = heldElement;
    const offset = astray && element ? pointIn(element, event) : null;
    // What is chosen in these comes with their change.
    if (['select', 'file', 'picker'].includes(found.control) || matchesCSS(hit, 'option')) return;
    const button = ['', 'middle', 'right'][event.button], modifiers = modifiersOf(event), plain = !button && !modifiers.length;
    firstClick = element && lastOn(element, 'click');
    for (const hover of hovers) tellStep(null, { action: 'hover', ...hover });
    const sets = plain && (found.control === 'checkbox' || (found.control === 'radio' && !found.checked));
    const step = sets ? { action: found.checked ? 'uncheck' : 'check' } : { action: 'click', ...offset, ...(button && { button }), modifiers };
    down = { heard: tellStep(element, { ...step, ...found.element }), from: event, surface, naming: found.element };
  });
  hear('dblclick', () => {
    if (!firstClick || lastHeard?.step.action !== 'click') return;
    amendStep(lastHeard, null);
    amendStep(firstClick, { ...firstClick.step, action: 'dblclick' });
  });
  /** @param {MouseEvent} event */
  const release = (event) => {
    const pressed = down, element = pressed?.heard.element;
    if (!pressed || !element || Math.hypot(event.clientX - pressed.from.clientX, event.clientY - pressed.from.clientY) < dragFrom) return;
    down = null;
    const ended = releaseAt({ x: event.clientX, y: event.clientY }), { heard, naming } = pressed;
    if (controlKind(element) === 'text' || (ended.slipped && !pressed.surface)) return;
    if (ended.selected) amendStep(heard, null);
    else if (ended.to && !pressed.surface) amendStep(heard, { action: 'drag', ...naming, to: ended.to });
    else if (pressed.surface) amendStep(heard, { action: 'drag', ...naming, ...pointIn(element, pressed.from), to: { ...naming, ...pointIn(element, event) } });
    else amendStep(heard, { action: 'drag', ...naming, to: { selector: 'html', ...pointIn(document.documentElement, event) } });
  };
  hear('pointerup', release);
  hear('drop', release);
  hear('dragend', release);
  // A finger that goes on to scroll has clicked nothing.
  hear('pointercancel', (event) => event.pointerType === 'touch' && down && amendStep(down.heard, null));
}

/** @param {Element} hit @param {MouseEvent} event */
function onScrollbar(hit, event) {
  const [x, y] = hit === document.documentElement ? [event.clientX, event.clientY] : [event.offsetX, event.offsetY];
  return (hit.scrollHeight > hit.clientHeight && hit.clientWidth > 0 && x >= hit.clientWidth) || (hit.scrollWidth > hit.clientWidth && hit.clientHeight > 0 && y >= hit.clientHeight);
}

/** Keys that the browser takes for itself, and that no page acts on. */
const browserChords = /^(?:F5|F12|(?:Control|Meta)\+(?:Shift\+)?(?:[rltwnv]|Tab|[0-9=+-])|(?:Control|Meta)\+(?:Alt|Shift)\+[ij]|Alt\+Arrow(?:Left|Right)|(?:\w+\+)*(?:Control|Alt|Meta|Shift|AltGraph|CapsLock|Dead|Process|Unidentified))$/i;
/** Keys that only edit a field or move its caret. */
const editingChords = /^(?:(?:\w+\+)*(?:Arrow(?:Left|Right)|Home|End|Backspace|Delete)|(?:Control|Meta)\+(?:Shift\+)?[acxyz])$/i;

function listenToKeys() {
  /** The step of the key that is down, unless that turns out to edit a field. @type {Heard | null} */
  let key = null;
  /** @type {Heard | null} */
  let beforeKey = null;
  /** Whether the text of the field's last step was typed from nothing, a key at a time. */
  let typed = false;
  hear('keydown', (event) => {
    const element = focusedElement(), control = element ? controlKind(element) : '', isCharacter = [...event.key].length === 1;
    const modifiers = modifiersOf(event).filter((held) => held !== 'Shift' || !isCharacter || event.ctrlKey || event.metaKey);
    const chord = [...modifiers, event.key === ' ' ? 'Space' : event.key].join('+'), writes = isCharacter && (!modifiers.length || event.getModifierState('AltGraph'));
    key = null;
    notePasswords();
    forgetHovered();
    if (event.isComposing || browserChords.test(chord) || (control === 'text' && editingChords.test(chord))) return;
    // A part of a password must not be kept as a key, nor a part of a date or an option as a step.
    if (element && ((writes && isPassword(element)) || (['picker', 'select'].includes(control) && !['Tab', 'Enter', 'Escape'].includes(event.key)))) return;
    const press = () => tellStep(element, { action: 'press', value: chord, ...(element && nameElement(element, false)) });
    if (control === 'text' && writes) {
      // The page may take it as a command, as a tag's comma is.
      setTimeout(() => event.defaultPrevented && press());
    } else {
      beforeKey = lastHeard;
      key = press();
    }
  });
  hear('keyup', () => { key = null; });
  hear('paste', (event) => {
    const element = focusedElement(), text = event.clipboardData?.getData('text/plain');
    if (!text || (element && controlKind(element) && valueOf(element))) return;
    tellStep(element, { action: 'paste', value: text, ...nameElement(element ?? document.body, false) }, { password: Boolean(element && isPassword(element)) });
  });
  hear('input', (event) => {
    const element = targetOf(event), control = element && controlKind(element), value = element && valueOf(element);
    if (!element || value === null || !['text', 'picker', 'select'].includes(control ?? '')) return;
    const { inputType, data } = event instanceof InputEvent ? event : { inputType: '', data: null };
    if (inputType === 'insertFromPaste' && lastOn(element, 'paste')?.step.value === value) return;
    if (key && key === lastHeard && key.element === element) {
      amendStep(key, null);
      lastHeard = beforeKey;
    }
    const earlier = lastOn(element, 'type', 'fill', 'select'), password = isPassword(element);
    typed = !password && inputType === 'insertText' && (typed || !earlier) && value === (earlier?.step.value ?? '') + data;
    const action = control === 'select' ? 'select' : typed ? 'type' : 'fill';
    // The field keeps the name that it had when it was first typed in.
    if (earlier) amendStep(earlier, { ...earlier.step, action, value }, { password });
    else tellStep(element, { action, value, ...nameElement(element, false) }, { password });
  });
  hear('change', (event) => {
    const input = targetOf(event);
    if (!(input instanceof HTMLInputElement) || !input.files) return;
    for (const file of input.files) {
      const step = { action: 'upload', value: file.name, ...nameElement(input, false) }, heard = tellStep(input, step), reader = new FileReader();
      reader.onload = () => amendStep(heard, step, { file: String(reader.result).replace(/^.*,/, '') });
      reader.readAsDataURL(file);
    }
  });
}

function listenToScrolls() {
  const glideMS = 1000;
  // A page also scrolls by itself, and will in a replay.
  let byHandUntil = 0, extent = 0;
  const byHand = () => { byHandUntil = Date.now() + glideMS; };
  hear('touchmove', byHand);
  hear('pointerdown', (event) => {
    const hit = targetOf(event);
    byHandUntil = hit && onScrollbar(hit, event) ? Infinity : 0;
  });
  hear('keydown', () => { byHandUntil = 0; });
  hear('wheel', (event) => {
    const hit = targetOf(event);
    if (hit?.localName !== 'canvas') return byHand();
    const earlier = lastOn(hit, 'wheel'), dx = Math.round(event.deltaX + (earlier?.step.dx ?? 0)), dy = Math.round(event.deltaY + (earlier?.step.dy ?? 0));
    if (earlier) return amendStep(earlier, dx || dy ? { ...earlier.step, dx, dy } : null);
    return (dx || dy) && tellStep(hit, { action: 'wheel', ...nameElement(hit, false), ...pointIn(hit, event), dx, dy, modifiers: modifiersOf(event) });
  });
  hear('scroll', (event) => {
    const scroller = targetOf(event) ?? document.scrollingElement;
    if (!scroller || Date.now() > byHandUntil) return;
    const place = { x: Math.round(scroller.scrollLeft), y: Math.round(scroller.scrollTop) }, earlier = lastOn(scroller, 'scroll');
    // A list that grows as it is scrolled can be replayed only in the same stages.
    if (earlier && extent === scroller.scrollWidth + scroller.scrollHeight) amendStep(earlier, { ...earlier.step, ...place });
    else tellStep(scroller, { action: 'scroll', ...(scroller !== document.scrollingElement && nameElement(scroller, true)), ...place });
    extent = scroller.scrollWidth + scroller.scrollHeight;
    forgetHovered();
  });
}

/** Has the next click mark an element, in place of reaching the page. @param {boolean} on */
function pointAtMark(on) {
  markFrame?.remove();
  markFrame = on ? document.createElement('reprobox-mark') : null;
  if (!markFrame) return;
  markFrame.style.cssText = 'all: initial; position: fixed; z-index: 2147483647; pointer-events: none; outline: 3px solid #d92d20; background: #d92d2018';
  document.documentElement.append(markFrame);
}

function listenToMarks() {
  /** Takes an event from the page, and from the listeners for steps. @param {Event} event */
  const take = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  hear('pointermove', (event) => {
    if (!markFrame) return;
    const { x, y, width, height } = describeAt({ x: event.clientX, y: event.clientY }, true).box;
    Object.assign(markFrame.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  });
  for (const type of /** @type {const} */ (['pointerdown', 'mousedown', 'pointerup', 'mouseup'])) hear(type, (event) => markFrame && take(event));
  hear('keydown', (event) => {
    if (!markFrame || event.key !== 'Escape') return;
    take(event);
    pointAtMark(false);
    tellExtension({ marked: null });
  });
  hear('click', (event) => {
    if (!markFrame) return;
    take(event);
    pointAtMark(false);
    const { element, text, value, control, password } = describeAt({ x: event.clientX, y: event.clientY }, true), isField = ['text', 'picker', 'select'].includes(control);
    tellExtension({ marked: password ? null : { ...element, ...(isField ? { value: value ?? '' } : { text }) } });
  });
}
