// The best way for a step to name an element that someone pointed at.

const longestName = 80;

/** @param {Element} element @param {boolean} forCheck @returns {Naming} */
function nameElement(element, forCheck) {
  const role = roleOf(element), text = renderedText(element);
  const label = accessibleName(element), testid = element.getAttribute('data-testid');
  const tested = [text, isPassword(element) || checkState(element) ? '' : valueOf(element) ?? ''].map((s) => s.toLowerCase()).filter(Boolean);
  const fromContent = Boolean(text) && !matchesCSS(element, '[aria-label], [aria-labelledby]') && namedByContent.has(role) && !labelElements(element).length;
  /** A name that changes with the text under test would make a failed check look like a missing element.
   * @param {string} words */
  const usable = (words) => words !== '' && words.length <= longestName && !/\p{Co}/u.test(words)
    && !(forCheck && tested.some((own) => words.toLowerCase().includes(own) || (own.includes(words.toLowerCase()) && !controlKind(element))));
  /** @type {(Target | false | "" | null)[]} */
  const targets = [
    testid && { testid },
    role && !unlistedRoles.has(role) && usable(label) && !(forCheck && fromContent) && { role, name: label },
    ...labelsOf(element).filter(usable).map((words) => ({ label: words })),
    !forCheck && !controlKind(element) && usable(text) && { text },
  ];
  /** @param {Target} target */
  const namesIt = (target) => {
    const found = findAll({ target });
    return found.length === 1 && found[0] === element;
  };
  const plain = targets.flatMap((target) => target || []);
  const alone = plain.find(namesIt);
  if (alone) return { target: alone };
  const selector = selectorFor(element);
  // An id or a field's name is as lasting as the text of a row, and shorter.
  if (!selector.includes(':nth-of-type(')) return { selector };
  if (role && !unlistedRoles.has(role)) plain.push({ role });
  const scoped = scopesOf(element).flatMap((within) => plain.map((target) => ({ ...target, within }))).find(namesIt);
  return scoped ? { target: scoped } : { selector };
}

const repeatedRoles = new Set(['row', 'listitem', 'article', 'treeitem', 'option', 'group']);

/** Ways to name the row, item or the like that holds an element, by the first few other texts in it. @param {Element} element */
function scopesOf(element) {
  const holder = flatClosest(flatParent(element), (e) => repeatedRoles.has(roleOf(e)));
  if (!holder) return [];
  const texts = allElements(holder).filter((e) => !flatContains(element, e) && !flatContains(e, element) && childrenOf(e).some((node) => node instanceof Text))
    .map(renderedText).filter((text) => text && text.length <= longestName);
  // A number may be no more than the row's position.
  const worded = texts.filter((text) => /\p{L}/u.test(text));
  return [...new Set([...worded, ...texts])].slice(0, 4).map((text) => ({ role: roleOf(holder), text }));
}

/** @param {string} id @param {boolean} forCheck */
function resolveID(id, forCheck) {
  const element = identified.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? nameElement(element, forCheck) : null;
}

/** @param {Point} point @param {boolean} forCheck */
function describeAt(point, forCheck) {
  const hit = elementAt(point);
  if (!hit) throw new Problem(`no element is at ${point.x}, ${point.y}`);
  return describe(meantElement(forCheck ? textSeenAt(point, hit) : hit, forCheck), forCheck, point);
}

/** The element whose text shows at a point, also through transparent ones above it; or else hit.
 * @param {Point} point @param {Element} hit */
function textSeenAt({ x, y }, hit) {
  for (const element of [hit, ...document.elementsFromPoint(x, y)]) {
    const rects = childrenOf(element).flatMap((node) => (node instanceof Text ? textRects(node) : []));
    if (rects.some((r) => x >= r.left && x <= r.right && y >= r.top && y <= r.bottom)) return element;
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    if (backgroundColor !== 'rgba(0, 0, 0, 0)' || backgroundImage !== 'none' || controlKind(element) || matchesCSS(element, 'img, svg, canvas, video')) break;
  }
  return hit;
}

/** What a person means by pointing at an element: the button, not its icon.
 * @param {Element} hit @param {boolean} forCheck */
function meantElement(hit, forCheck) {
  const drawn = flatClosest(hit, (e) => e.localName !== 'slot' && !(e instanceof SVGElement && e.ownerSVGElement && !isClickable(e))) ?? hit;
  if (forCheck && renderedText(drawn)) return drawn;
  const owner = flatClosest(drawn, (e) => (isRichText(e) ? isEditingHost(e) || matchesCSS(e, pressable)
    : controlKind(e) || e.localName === 'label' || e.getAttribute('draggable') === 'true' || clickedRoles.has(roleOf(e)) || e.localName === 'summary'));
  if (!(owner instanceof HTMLLabelElement)) return owner ?? drawn;
  return owner.control && (checkState(owner.control) || controlKind(owner.control) === 'file') ? owner.control : drawn;
}

/** @param {boolean} forCheck */
function describeFocused(forCheck) {
  const element = focusedElement();
  return element && describe(element, forCheck, { x: 0, y: 0 });
}

/** @param {Element} element @param {boolean} forCheck @param {Point} point */
function describe(element, forCheck, point) {
  notePasswords();
  const control = controlKind(element), password = isPassword(element);
  const geometry = control === 'frame' && frameGeometry(element);
  return {
    element: nameElement(element, forCheck),
    selector: selectorFor(element),
    box: boxOf(element),
    role: roleOf(element),
    name: accessibleName(element),
    text: renderedText(element),
    value: password ? '' : valueOf(element),
    control,
    password,
    checked: checkState(element) === 'checked',
    draggable: element instanceof HTMLElement && element.draggable,
    ...(geometry && { innerX: (point.x - geometry.x) / geometry.scaleX, innerY: (point.y - geometry.y) / geometry.scaleY }),
  };
}
