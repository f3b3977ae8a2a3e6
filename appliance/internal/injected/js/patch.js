/**
 * Puts replacement in front of a method. The proxy still looks native to code
 * that checks. A missing owner or method is left alone.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} replacement
 */
function wrap(owner, name, replacement) {
  if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply: replacement });
}

/**
 * Calls notice with a method's arguments, ahead of the method.
 * @param {any} owner
 * @param {string} name
 * @param {(...args: any[]) => unknown} notice
 */
function before(owner, name, notice) {
  wrap(owner, name, (native, self, args) => {
    notice(...args);
    return native.apply(self, args);
  });
}

/**
 * Calls created with each object that a global constructor makes.
 * @param {any} scope
 * @param {string} name
 * @param {(made: any) => void} created
 */
function wrapConstructor(scope, name, created) {
  if (!scope[name]) return;
  scope[name] = new Proxy(scope[name], {
    construct(native, args, target) {
      const made = Reflect.construct(native, args, target);
      created(made);
      return made;
    },
  });
  scope[name].prototype.constructor = scope[name];
}

/**
 * Replaces the getter, the setter or both of a property.
 * @param {any} owner
 * @param {string} name
 * @param {{get?: (native: any, self: any) => any, set?: (native: any, self: any, value: any) => void}} replacement
 */
function wrapProperty(owner, name, { get, set }) {
  const native = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (!native) return;
  Object.defineProperty(owner, name, {
    ...native,
    ...(get && { get() { return get(native.get, this); } }),
    ...(set && { set(/** @type {any} */ value) { set(native.set, this, value); } }),
  });
}
