// The conditions of expect and wait_for.

/** @typedef {{holds: boolean, expected: string, actual: string, unseen?: string, gone?: boolean}} Reading */

const concealed = '(a password)';

/** @param {Step} step @returns {Reading} */
function read(step) {
  const found = findAll(step);
  /** @type {Reading[]} */
  const readings = [];
  /** @param {string} expected @param {(element: Element) => Omit<Reading, 'expected'> & {expected?: string}} check */
  const ofOne = (expected, check) => readings.push(found.length === 1
    ? { expected, ...check(found[0]) } : { holds: false, expected, actual: mismatch(step, found), gone: !found.length });
  const { text, contains, value, count, attribute = {}, style = {} } = step;

  if (count !== undefined) {
    const { bound = '' } = step, holds = { at_least: found.length >= count, at_most: found.length <= count }[bound] ?? found.length === count;
    readings.push({ holds, expected: `${bound.replace('_', ' ')} ${count}`.trim(), actual: String(found.length), gone: !found.length });
  }
  if (text !== undefined) ofOne(collapse(text), (element) => readText(element, text, (actual) => actual === collapse(text)));
  if (contains !== undefined) ofOne(collapse(contains), (element) => readText(element, contains, (actual) => actual.includes(collapse(contains))));
  if (value !== undefined) ofOne(value, (element) => readValue(controlFor(element), value));
  for (const [name, wanted] of Object.entries(attribute)) ofOne(`${name}=${quote(wanted)}`, (element) => readAttribute(element, name, wanted));
  for (const [name, wanted] of Object.entries(style)) ofOne(`${name}: ${wanted}`, (element) => readStyle(element, name, wanted));
  const state = step.state || (readings.length ? '' : 'visible');
  if (state === 'absent') {
    const laidOut = found.filter(isVisible), visible = laidOut.length;
    const unseen = laidOut.map(whyUnseen);
    readings.push({ holds: visible === 0, expected: state, actual: [state, 'visible'][visible] ?? `${visible} visible elements`, unseen: unseen.every(Boolean) ? unseen[0] : '' });
  } else if (state) {
    ofOne(state, (element) => {
      const actual = stateLike(state, element);
      return { holds: actual === state, actual, gone: !isVisible(element), unseen: actual === 'visible' ? whyUnseen(element) : '' };
    });
  }
  return readings.find((reading) => !reading.holds) ?? readings[0];
}

/** @param {Element} element @param {string} wanted @param {(text: string) => boolean} fits */
function readText(element, wanted, fits) {
  const actual = renderedText(element), holds = fits(actual), words = collapse(wanted);
  return { holds, actual, gone: !actual, unseen: holds && words && !isForScreenReaders(element) ? whyTextUnseen(element, words) : '' };
}

/** @param {Element} element @param {string} name @param {string} wanted */
function readAttribute(element, name, wanted) {
  if (name.toLowerCase() === 'value' && isPassword(element)) throw new Problem('a password is checked with "value", which never reports it', true);
  const actual = element.getAttribute(name);
  return { holds: actual === wanted, actual: actual === null ? `no ${name}` : `${name}=${quote(actual)}` };
}

/** @param {Element} element @param {string} name @param {string} wanted */
function readStyle(element, name, wanted) {
  if (!CSS.supports(name, 'inherit')) throw new Problem(`${quote(name)} is not a CSS property; write it as a style sheet does, such as background-color`, true);
  const actual = getComputedStyle(element).getPropertyValue(name).trim();
  return { holds: actual === wanted.trim(), actual: `${name}: ${actual}` };
}

/** @param {Element} control @param {string} expected */
function readValue(control, expected) {
  const actual = valueOf(control);
  if (actual === null) return { holds: false, actual: `${brief(control)} has no value` };
  const holds = actual === expected;
  if (!isPassword(control)) return { holds, actual };
  return { holds, expected: expected && concealed, actual: actual && (holds ? concealed : '(another password)') };
}

/** An element's state, on the same scale as wanted. @param {string} wanted @param {Element} element */
function stateLike(wanted, element) {
  switch (wanted) {
    case 'visible':
      return isVisible(element) ? 'visible' : 'hidden';
    case 'enabled': case 'disabled':
      return isDisabled(controlFor(element)) ? 'disabled' : 'enabled';
    case 'checked': case 'unchecked':
      return checkState(controlFor(element)) ?? `${brief(element)} cannot be checked`;
    default:
      throw new Problem(`${quote(wanted)} is not a state; use visible, absent, enabled, disabled, checked or unchecked`, true);
  }
}
