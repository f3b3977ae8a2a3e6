// Finding the one element that a step names.

const listedMatches = 3;

/** @param {Naming} naming @param {boolean} withHidden @returns {Element[]} */
function findAll({ selector, target }, withHidden = false) {
  if (selector) return queryDeep(selector);
  if (target?.within) {
    const { within, ...anywhere } = target, holders = holdersOf(within);
    return findAll({ target: anywhere }, withHidden).filter((e) => flatClosest(flatParent(e), (around) => holders.has(around)));
  }
  if (target?.testid) return allElements().filter((e) => e.getAttribute('data-testid') === target.testid);
  if (target?.role) {
    const role = canonicalRole(target.role), wanted = collapse(target.name ?? '');
    if (!isKnownRole(role)) throw new Problem(`${quote(target.role)} is not an ARIA role; use one such as button, link, textbox or checkbox`, true);
    return allElements().filter((e) => roleOf(e) === role && (withHidden || isExposed(e)) && (!wanted || accessibleName(e) === wanted));
  }
  if (target?.label) {
    const wanted = collapse(target.label);
    return allElements().filter((e) => (labelElements(e).length || matchesCSS(e, '[aria-label], [aria-labelledby]'))
      && (withHidden || isShown(e)) && labelsOf(e).includes(wanted));
  }
  if (target?.text) return findByText(collapse(target.text));
  throw new Problem('the step names no element; give it a selector or a target', true);
}

/** For each element with a text, the nearest with a role around it. @param {{role: string, text: string}} within */
function holdersOf({ role, text }) {
  const withRole = new Set(findAll({ target: { role } }));
  return new Set(findByText(collapse(text)).map((label) => flatClosest(label, (e) => withRole.has(e))));
}

/** @param {Step} step @returns {Element} */
function findOne(step) {
  let found = findAll(step);
  // Pages hide their file inputs behind a styled label.
  if (!found.length && step.action === 'upload') found = findAll(step, true);
  if (found.length !== 1) throw new Problem(mismatch(step, found));
  return found[0];
}

/** Says why found is not one element. @param {Naming} naming @param {Element[]} found */
function mismatch(naming, found) {
  if (found.length) return `ambiguous: ${found.length} elements match ${namingText(naming)}: ${listSome(found.map(brief))}`;
  return `missing: no element matches ${namingText(naming)}${nearMisses(naming)}`;
}

/** @param {Naming} naming */
function nearMisses(naming) {
  const { role, name: wanted, label } = naming.target ?? {};
  if (!role && !label) return '';
  const hidden = findAll(naming, true).length;
  if (hidden) return hidden === 1 ? ' (a hidden one does)' : ` (${hidden} hidden ones do)`;
  if (!role || !wanted) return '';
  const lower = collapse(wanted).toLowerCase();
  const names = [...new Set(findAll({ target: { role } }).slice(0, 100).map(accessibleName))].filter(Boolean);
  const similar = names.filter((other) => other.toLowerCase().includes(lower) || lower.includes(other.toLowerCase()));
  const offered = (similar.length ? similar : names).map((other) => quote(shorten(other, 60)));
  return offered.length ? ` (with that role the page has ${listSome(offered)})` : '';
}

/** @param {string[]} items */
function listSome(items) {
  const rest = items.length - listedMatches;
  return items.slice(0, listedMatches).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** @param {Naming} naming @returns {string} */
function namingText({ selector, target = {} }) {
  if (selector) return `selector ${quote(selector)}`;
  const { within, ...anywhere } = target;
  if (within) return `${namingText({ target: anywhere })} within ${within.role} ${quote(within.text)}`;
  if (target.testid) return `testid ${quote(target.testid)}`;
  if (target.role) return target.name ? `${target.role} ${quote(target.name)}` : `role ${target.role}`;
  return target.label ? `label ${quote(target.label)}` : `text ${quote(target.text ?? '')}`;
}

/** A few words by which a person knows an element. @param {Element} element */
function brief(element) {
  const id = element.getAttribute('id');
  const marks = id ? `#${id}` : [...element.classList].slice(0, 2).map((word) => `.${word}`).join('');
  const words = collapse(element.getAttribute('aria-label') ?? element.textContent ?? '');
  const telling = words && !matchesCSS(element, 'html, body, textarea') && !element.querySelector('script, style');
  return `<${shorten(element.localName + marks, 60)}>${telling ? ` ${quote(shorten(words, 40))}` : ''}`;
}

/** @param {Step} step */
function locate(step) {
  return boxOf(findOne(step));
}

/** The element itself, for the engine to hold; null unless exactly one matches. @param {Step} step */
function handleFor(step) {
  try {
    const element = findOne(step);
    return step.action === 'upload' ? fileInputFor(element) : element;
  } catch (error) {
    if (error instanceof Problem) return null;
    throw error;
  } finally {
    knownNames.clear();
  }
}
