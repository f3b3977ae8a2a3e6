/**
 * A worker holds the barrier until its first script has run, which it says with
 * a message that the page never sees.
 * @param {Kit} kit
 * @param {Work} work
 */
function trackWorkers(kit, work) {
  const { scope } = kit;
  const greeting = 'reprobox:started';

  /**
   * @param {any} worker
   * @param {any} mailbox where its messages arrive
   */
  const awaitGreeting = (worker, mailbox) => {
    const started = work.begin('a starting worker');
    worker.addEventListener('error', started);
    work.holdEvents(mailbox, ['message'], ({ data }) => {
      if (data === greeting) started();
      return data === greeting;
    });
    return started;
  };

  /** @type {WeakMap<Worker, () => void>} */
  const starts = new WeakMap();
  wrapConstructor(scope, 'Worker', (worker) => starts.set(worker, awaitGreeting(worker, worker)));
  wrap(scope.Worker?.prototype, 'terminate', (native, worker) => {
    starts.get(worker)?.();
    return native.call(worker);
  });
  wrapConstructor(scope, 'SharedWorker', (worker) => {
    awaitGreeting(worker, worker.port);
    worker.port.start();
  });

  if (scope.DedicatedWorkerGlobalScope) scope.postMessage(greeting);
  if (scope.SharedWorkerGlobalScope) scope.addEventListener('connect', (/** @type {MessageEvent} */ event) => event.ports[0].postMessage(greeting));

  // A message in either direction means that another round of the barrier is needed.
  const active = () => { kit.activity++; };
  if (kit.config.worker) scope.addEventListener('message', active);
  const sendsActively = (/** @type {Function} */ native, /** @type {any} */ self, /** @type {any[]} */ args) => {
    active();
    return native.apply(self, args);
  };
  wrap(scope.Worker?.prototype, 'postMessage', sendsActively);
  wrap(scope.MessagePort.prototype, 'postMessage', sendsActively);
  trackBroadcasts(scope, work);
}

/**
 * A broadcast goes through the browser process. Once a second channel of our
 * own has heard it, it has been passed on to all.
 * @param {any} scope
 * @param {Work} work
 */
function trackBroadcasts(scope, work) {
  /** @type {Map<string, (() => void)[]>} */
  const unheard = new Map();
  /** @type {BroadcastChannel[]} */
  const listeners = [];
  wrap(scope.BroadcastChannel?.prototype, 'postMessage', (native, channel, args) => {
    if (!unheard.has(channel.name)) {
      unheard.set(channel.name, []);
      listeners.push(Object.assign(new BroadcastChannel(channel.name), { onmessage: () => unheard.get(channel.name)?.shift()?.() }));
    }
    native.apply(channel, args);
    unheard.get(channel.name)?.push(work.begin('BroadcastChannel'));
  });
}
