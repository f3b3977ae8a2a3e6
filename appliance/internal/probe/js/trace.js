// Runs first in every document of a replay that asks where a text came from. It notes which fields of the JSON
// answers the page reads, and what writes each text to the page.

/** @typedef {{url: string, line: number, column: number}} Call */
/** @typedef {{order: number, task: number, calls: Call[]}} Doing when and where the page did something */
/** @typedef {{url: string, pointer: string, reads: Doing[]}} Watched */

(() => {
  const scope = /** @type {any} */ (globalThis);
  const { defineProperty, getOwnPropertyDescriptor, keys } = Object;
  const queueMicrotask = scope.queueMicrotask.bind(scope);
  let order = 0, task = 0, inTask = false;

  /** @param {number} depth how many calls to keep @returns {Doing} */
  const now = (depth) => {
    if (!inTask) {
      inTask = true;
      queueMicrotask(() => { inTask = false; task++; });
    }
    const errors = /** @type {any} */ (Error), holder = /** @type {any} */ ({});
    const { stackTraceLimit, prepareStackTrace } = errors;
    errors.stackTraceLimit = depth;
    errors.prepareStackTrace = (/** @type {unknown} */ _, /** @type {any[]} */ sites) => sites.map((site) => (
      { url: site.getScriptNameOrSourceURL() ?? '', line: site.getLineNumber() - 1, column: site.getColumnNumber() - 1 }));
    errors.captureStackTrace(holder, now);
    const calls = holder.stack;
    Object.assign(errors, { stackTraceLimit, prepareStackTrace });
    return { order: ++order, task, calls };
  };

  /** Calls noticed after a method, a getter or a setter has run.
   * @param {any} owner @param {string} name @param {'value' | 'get' | 'set'} part
   * @param {(self: any, args: any[], result: any) => any} noticed gives the result */
  const after = (owner, name, part, noticed) => {
    const native = getOwnPropertyDescriptor(owner, name);
    if (!native?.[part]) return;
    const apply = (/** @type {Function} */ original, /** @type {any} */ self, /** @type {any[]} */ args) => noticed(self, args, Reflect.apply(original, self, args));
    defineProperty(owner, name, { ...native, [part]: new Proxy(native[part], { apply }) });
  };

  /** @type {Watched[]} */
  const read = [];
  /** @type {Set<string>} */
  const parsed = new Set();
  /** @type {WeakSet<object>} */
  const watched = new WeakSet();
  /** The address of each answer that was taken as text. @type {Map<string, Set<string>>} */
  const addresses = new Map();

  /** Accessors, unlike proxies, can still be cloned and posted. @param {any} value @param {string[]} urls */
  const watch = (value, urls, pointer = '') => {
    if (value === null || typeof value !== 'object' || watched.has(value)) return value;
    watched.add(value);
    if (!pointer) urls.forEach((url) => parsed.add(url));
    for (const key of keys(value)) {
      const mostReads = 8;
      const inner = `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
      let held = watch(value[key], urls, inner);
      /** @type {Doing[]} */
      const reads = [];
      defineProperty(value, key, {
        get() {
          if (!reads.length) urls.forEach((url) => read.push({ url, pointer: inner, reads }));
          if (reads.length < mostReads) reads.push(now(6));
          return held;
        },
        set(fresh) { held = fresh; },
      });
    }
    return value;
  };
  /** @param {string} url @param {unknown} text */
  const took = (url, text) => {
    if (typeof text === 'string') addresses.set(text, (addresses.get(text) ?? new Set()).add(url));
    return text;
  };
  after(Response.prototype, 'json', 'value', (self, _, result) => result.then((/** @type {unknown} */ value) => watch(value, [self.url])));
  after(Response.prototype, 'text', 'value', (self, _, result) => result.then((/** @type {unknown} */ text) => took(self.url, text)));
  after(XMLHttpRequest.prototype, 'responseText', 'get', (self, _, text) => took(self.responseURL, text));
  after(XMLHttpRequest.prototype, 'response', 'get', (self, _, value) => self.responseType === 'json' ? watch(value, [self.responseURL]) : took(self.responseURL, value));
  // A reviver may read fields and give others, so such an answer counts as one that was not watched.
  after(JSON, 'parse', 'value', (_, [text, reviver], value) => addresses.has(text) && !reviver ? watch(value, [...addresses.get(text) ?? []]) : value);

  /** @type {WeakMap<Node, Doing>} */
  const writes = new WeakMap();
  /** Gives a write to a node, or to the texts in it that have none. @param {Node} node @param {boolean} [isNew] */
  const wrote = (node, isNew) => {
    /** @type {Doing | undefined} */
    let event;
    if (isNew) writes.set(node, event = now(30));
    const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) if (!writes.has(texts.currentNode)) writes.set(texts.currentNode, event ??= now(30));
  };
  for (const [owner, names] of /** @type {[any, string[]][]} */ ([
    [Node, ['textContent', 'nodeValue']], [CharacterData, ['data']], [Element, ['innerHTML']], [ShadowRoot, ['innerHTML']], [HTMLElement, ['innerText']],
    [HTMLInputElement, ['value']], [HTMLTextAreaElement, ['value']], [HTMLSelectElement, ['value']], [HTMLOutputElement, ['value']],
  ])) {
    for (const name of names) after(owner.prototype, name, 'set', (self) => wrote(self, true));
  }
  for (const name of ['append', 'prepend', 'replaceChildren', 'insertAdjacentText', 'insertAdjacentHTML']) {
    after(Element.prototype, name, 'value', (self, args, result) => {
      if (args.some((arg) => !(arg instanceof Node))) wrote(self);
      return result;
    });
  }
  after(Document.prototype, 'createTextNode', 'value', (_, __, node) => {
    wrote(node, true);
    return node;
  });

  /** The last write among the texts of an element, and all that was read. @param {Element} element */
  const report = (element) => {
    const found = [writes.get(element)];
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) if (texts.currentNode.nodeValue?.trim()) found.push(writes.get(texts.currentNode));
    const [write] = found.filter((event) => event !== undefined).sort((a, b) => b.order - a.order);
    // What the page has as text, it may also read with a parser of its own.
    for (const urls of addresses.values()) urls.forEach((url) => parsed.delete(url));
    return { write, read, parsed: [...parsed] };
  };
  defineProperty(scope, '__reprobox_trace', { value: report });
})();
