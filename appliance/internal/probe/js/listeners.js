/**
 * What may hear an element's events, for browser.Element.Listeners. Frameworks listen once, at the top, and keep the
 * app's handlers on the elements.
 * @param {Element} element
 */
function listenersOf(element) {
  /** @type {Record<string, unknown>} */
  const found = Object.create(null);
  /** @type {any} */
  let node = element;
  for (; node; node = node.parentNode ?? node.host ?? node.defaultView) {
    const marks = node.id ? `#${node.id}` : [...node.classList ?? []].slice(0, 2).map((name) => `.${name}`).join('');
    const tag = node.nodeType ? node.localName ?? node.nodeName.slice(1) : 'window';
    const on = node === element ? '' : `<${tag}${marks}>`;
    found[on] ??= node;
    for (const key of node instanceof Element ? Reflect.ownKeys(node) : []) {
      const name = String(typeof key === 'symbol' ? key.description : key), value = node[key];
      // React's props and Vue's invokers; Svelte and Solid name a property for the event.
      const handlers = /^__reactProps|^_vei$/.test(name) ? Object.entries(value ?? {}) : [[name.replace(/^(?:__|\$\$)(?=[a-z]+$)/, 'on'), value]];
      for (const [event, handler] of handlers) {
        const called = [handler?.value ?? handler].flat()[0];
        if (event.startsWith('on') && typeof called === 'function') found[`${event.slice(2).toLowerCase()} ${on}`] ??= called;
      }
    }
  }
  return found;
}
