/**
 * @typedef {object} Crowd
 * @property {() => boolean} full
 * @property {(send: () => void) => void} enter calls send now, or once there is room
 * @property {() => void} leave ends a request that has been sent
 */

/**
 * A replay answers no request until the task that sends them has ended, so a page may have thousands open.
 * Chromium queues those beyond a connection's 256, where a new one can overtake the others, and fails those
 * beyond 1,350. So they wait here, in order. A card of format 1 keeps the timing that it had in Chromium's queue.
 * @param {Kit} kit
 * @returns {Crowd}
 */
function limitOpenRequests({ config }) {
  let room = config.tapes ? 240 : 1200;
  /** @type {(() => void)[]} */
  const waiting = [];
  return {
    full: () => room <= 0,
    enter: (send) => (room-- > 0 ? send() : waiting.push(send)),
    leave() {
      room++;
      waiting.shift()?.();
    },
  };
}

/**
 * Calls fetch in its turn. The caller leaves the crowd when the promise settles.
 * @param {Crowd} crowd
 * @param {(...args: any[]) => Promise<Response>} fetch
 * @param {any[]} args
 * @returns {Promise<Response>}
 */
function fetchInTurn(crowd, fetch, args) {
  if (!crowd.full()) {
    crowd.enter(() => {});
    return fetch(...args);
  }
  // The page may change its arguments meanwhile.
  const request = (async () => new Request(args[0], args[1]))();
  request.catch(() => {});
  return new Promise((resolve) => { crowd.enter(() => resolve(request.then(fetch))); });
}

/**
 * Makes asynchronous XMLHttpRequests take their turns.
 * @param {any} scope
 * @param {Crowd} crowd
 * @param {(request: XMLHttpRequest) => boolean} blocks
 */
function sendInTurn(scope, crowd, blocks) {
  const requests = scope.XMLHttpRequest?.prototype;
  /** @type {WeakMap<XMLHttpRequest, object>} */
  const turns = new WeakMap();
  /** @type {WeakSet<XMLHttpRequest>} */
  const sent = new WeakSet();
  const end = (/** @type {XMLHttpRequest} */ request) => sent.delete(request) && crowd.leave();
  // A handler may have opened the request anew by the time that its last load ends.
  const loadEnded = (/** @type {any} */ { target }) => target.readyState !== XMLHttpRequest.OPENED && end(target);
  wrap(requests, 'send', (native, request, args) => {
    if (blocks(request) || request.readyState !== XMLHttpRequest.OPENED || sent.has(request)) return native.apply(request, args);
    turns.set(request, args);
    return void crowd.enter(() => {
      // It may have been given up, or opened anew, while it waited.
      if (turns.get(request) !== args) return queueMicrotask(crowd.leave);
      sent.add(request);
      request.addEventListener('loadend', loadEnded);
      return native.apply(request, args);
    });
  });
  for (const name of ['open', 'abort']) {
    wrap(requests, name, (native, request, args) => {
      turns.delete(request);
      end(request);
      return native.apply(request, args);
    });
  }
}
