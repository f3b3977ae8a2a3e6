/**
 * A service worker stands between a page and the network. Both sides say what
 * they wait for, so that the stage can tell waiting on page time from work in flight.
 * @param {Kit} kit
 * @param {Work} work
 * @returns {() => object} this realm's part of the status
 */
function trackServiceWorkers(kit, work) {
  const { scope } = kit;
  let letters = 0;
  const received = () => { letters--; kit.activity++; };
  for (const owner of [scope.ServiceWorker?.prototype, scope.Client?.prototype]) {
    wrap(owner, 'postMessage', (native, self, args) => {
      native.apply(self, args);
      letters++;
      kit.changed();
    });
  }
  orderMethods(work, scope.ServiceWorkerRegistration?.prototype, 'ServiceWorkerRegistration', 'unregister update');
  orderMethods(work, scope.PushManager?.prototype, 'PushManager', 'getSubscription permissionState');

  if (scope.ServiceWorkerGlobalScope) {
    scope.addEventListener('message', received);
    const inside = trackOwnEvents(kit, work);
    return () => ({ letters, ...inside() });
  }

  /** @type {Set<ServiceWorkerRegistration>} */
  const registrations = new Set();
  const container = scope.ServiceWorkerContainer?.prototype;
  wrap(container, 'register', (native, self, args) => native.apply(self, args).then((/** @type {ServiceWorkerRegistration} */ registration) => {
    registrations.add(registration);
    return registration;
  }));
  orderMethods(work, container, 'serviceWorker', 'getRegistration getRegistrations register');
  try {
    scope.navigator.serviceWorker?.addEventListener('message', received);
  } catch {
    // A sandboxed frame may not ask.
  }
  return () => ({
    letters,
    installing: [...registrations].some(({ installing, waiting, active }) => installing || (waiting && !active) || active?.state === 'activating'),
  });
}

/**
 * @param {Kit} kit
 * @param {Work} work
 */
function trackOwnEvents(kit, work) {
  const { scope } = kit;
  /** @type {Set<any>} */
  const answering = new Set();
  let extending = 0;
  /**
   * @param {any} value
   * @param {() => void} settled
   */
  const once = (value, settled) => {
    const done = () => { settled(); kit.activity++; };
    Promise.resolve(value).then(done, done);
  };

  wrap(scope.FetchEvent.prototype, 'respondWith', (native, event, [response]) => {
    native.call(event, response);
    answering.add(event);
    kit.changed();
    once(response, () => answering.delete(event));
  });
  wrap(scope.ExtendableEvent.prototype, 'waitUntil', (native, event, [promise]) => {
    native.call(event, promise);
    if (event.type !== 'install' && event.type !== 'activate') return;
    extending++;
    kit.changed();
    once(promise, () => { extending--; });
  });
  orderMethods(work, scope.Clients.prototype, 'clients', 'claim get matchAll');
  orderMethods(work, scope, 'self', 'skipWaiting');
  orderMethods(work, scope.NavigationPreloadManager?.prototype, 'navigationPreload', 'disable enable getState');
  return () => ({ extending: extending > 0, answering: [...answering].map(({ request }) => request.url.split('#')[0]) });
}
