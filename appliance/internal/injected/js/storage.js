/**
 * Tells of each task that writes to Web Storage, because the browser's receipt
 * for a write pushes Chromium's clock.
 * @param {Kit} kit
 */
function watchStorageWrites(kit) {
  const { scope, tell } = kit;
  if (!scope.Storage) return;
  const postTask = scope.scheduler.postTask.bind(scope.scheduler);
  /** @type {{event?: Event} | undefined} */
  let toldTask;
  const wrote = () => {
    // Input comes while no posted task runs, so each event counts as a task.
    if (toldTask && toldTask.event === scope.event) return;
    toldTask = { event: scope.event };
    postTask(() => { toldTask = undefined; }, { priority: 'user-blocking' });
    kit.storageWrites++;
    tell({ stored: true });
  };
  for (const name of ['setItem', 'removeItem', 'clear']) before(scope.Storage.prototype, name, wrote);
  watchStorageProperties(scope, wrote);
}

/**
 * Only a proxy sees `storage.key = value`. So the page gets one in place of each
 * storage, and whatever needs the real one is given that.
 * @param {any} scope
 * @param {() => void} wrote
 */
function watchStorageProperties(scope, wrote) {
  // The key is the same in every frame, since a storage may be handed to another.
  const realKey = Symbol.for('reprobox.storage');
  const real = (/** @type {any} */ storage) => storage?.[realKey] ?? storage;
  /** @type {ProxyHandler<Storage>} */
  const traps = {
    get: (storage, key) => (key === realKey ? storage : Reflect.get(storage, key)),
    set: (storage, key, value) => (wrote(), Reflect.set(storage, key, value)),
    deleteProperty: (storage, key) => (wrote(), Reflect.deleteProperty(storage, key)),
  };
  /** @type {WeakMap<Storage, Storage>} */
  const proxies = new WeakMap();
  /** @param {any} native @param {any} self */
  const get = (native, self) => {
    const storage = native.call(self);
    if (storage && !proxies.has(storage)) proxies.set(storage, new Proxy(storage, traps));
    return proxies.get(storage) ?? storage;
  };
  for (const name of ['localStorage', 'sessionStorage']) wrapProperty(scope, name, { get });
  for (const name of ['getItem', 'key', 'setItem', 'removeItem', 'clear']) {
    wrap(scope.Storage.prototype, name, (native, self, args) => native.apply(real(self), args));
  }
  wrapProperty(scope.Storage.prototype, 'length', { get: (native, self) => native.call(real(self)) });

  const events = scope.StorageEvent.prototype;
  wrapProperty(events, 'storageArea', { get });
  wrap(events, 'initStorageEvent', (native, self, args) => native.apply(self, args.map(real)));
  scope.StorageEvent = new Proxy(scope.StorageEvent, {
    construct(native, [type, init], target) {
      // The original may be an event, whose fields are not its own.
      const fields = init && new Proxy({}, { get: (_, key) => (key === 'storageArea' ? real(init[key]) : init[key]) });
      return Reflect.construct(native, [type, fields], target);
    },
  });
  events.constructor = scope.StorageEvent;
}
