// The conditions of expect and wait_for.

/** @typedef {{holds: boolean, expected: string, actual: string}} Reading */

const concealed = '(a password)';

/** @param {Step} step @returns {Reading} */
function read(step) {
  const found = findAll(step);
  /** @type {Reading[]} */
  const readings = [];
  /** @param {string} expected @param {(element: Element) => Omit<Reading, 'expected'> & {expected?: string}} check */
  const ofOne = (expected, check) => readings.push(found.length === 1
    ? { expected, ...check(found[0]) } : { holds: false, expected, actual: mismatch(step, found) });
  const { text, contains, value, count } = step;

  if (count !== undefined) readings.push({ holds: found.length === count, expected: String(count), actual: String(found.length) });
  if (text !== undefined) ofOne(collapse(text), (element) => readText(element, (actual) => actual === collapse(text)));
  if (contains !== undefined) ofOne(collapse(contains), (element) => readText(element, (actual) => actual.includes(collapse(contains))));
  if (value !== undefined) ofOne(value, (element) => readValue(controlFor(element), value));
  const state = step.state || (readings.length ? '' : 'visible');
  if (state === 'absent') {
    const visible = found.filter(isVisible).length;
    readings.push({ holds: visible === 0, expected: state, actual: [state, 'visible'][visible] ?? `${visible} visible elements` });
  } else if (state) {
    ofOne(state, (element) => {
      const actual = stateLike(state, element);
      return { holds: actual === state, actual };
    });
  }
  return readings.find((reading) => !reading.holds) ?? readings[0];
}

/** @param {Element} element @param {(text: string) => boolean} fits */
function readText(element, fits) {
  const actual = renderedText(element);
  return { holds: fits(actual), actual };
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
