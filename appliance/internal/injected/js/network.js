/**
 * The stage sees loads through DevTools. This covers what it cannot see there.
 * @param {Kit} kit
 * @param {Work} work
 * @param {Mint} mint
 * @param {Timers} timers
 */
function trackNetwork(kit, work, mint, timers) {
  const { scope } = kit;
  /** @param {any} input */
  const absolute = (input) => URL.parse(input?.url ?? input, scope.document?.baseURI ?? scope.location.href)?.href.split('#')[0];

  const crowd = limitOpenRequests(kit);
  trackBodies(kit, work, absolute, crowd);

  /** @type {WeakMap<XMLHttpRequest, string | undefined>} */
  const blocking = new WeakMap();
  wrap(scope.XMLHttpRequest?.prototype, 'open', (native, request, args) => {
    blocking.set(request, args.length > 2 && !args[2] ? absolute(args[1]) : undefined);
    return native.apply(request, args);
  });
  wrap(scope.XMLHttpRequest?.prototype, 'send', (native, request, args) => {
    if (blocking.get(request)) {
      mint.flush();
      kit.tell({ blocking: blocking.get(request) });
    }
    // Chromium's own timer ends the request; this one keeps a jump from passing it.
    if (request.timeout > 0) {
      const reminder = timers.after(() => {}, request.timeout + 16);
      request.addEventListener('loadend', () => timers.cancel(reminder), { once: true });
    }
    return native.apply(request, args);
  });

  sendInTurn(scope, crowd, (request) => Boolean(blocking.get(request)));

  wrap(scope.WebSocket.prototype, 'send', (native, socket, args) => {
    native.apply(socket, args);
    if (args[0] instanceof Blob) work.begin('WebSocket.send', () => socket.readyState === WebSocket.OPEN && socket.bufferedAmount > 0);
  });
  wrap(scope.WebSocket.prototype, 'close', (native, socket, args) => {
    native.apply(socket, args);
    work.begin('WebSocket.close', () => socket.readyState === WebSocket.CLOSING);
  });

  // An EventSource reconnects on one of Chromium's own timers.
  wrapConstructor(scope, 'EventSource', (source) => {
    let reminder = 0;
    const remind = () => {
      timers.cancel(reminder);
      if (source.readyState === EventSource.CONNECTING) reminder = timers.after(remind, 96);
    };
    source.addEventListener('error', remind);
  });
}

/**
 * Chromium reports a fetch's progress only while its body is being read. So a
 * copy of every body is read, whatever the page does with its own.
 * @param {Kit} kit
 * @param {Work} work
 * @param {(input: any) => string | undefined} absolute
 * @param {Crowd} crowd
 */
function trackBodies(kit, work, absolute, crowd) {
  const { scope, tell } = kit;
  const { clone, arrayBuffer } = Response.prototype;
  /** @type {WeakMap<Response, Promise<unknown>>} */
  const arrivals = new WeakMap();
  /** @type {WeakSet<Response>} */
  const stored = new WeakSet();

  wrap(scope, 'fetch', (native, _self, args) => {
    const url = absolute(args[0]);
    const answered = fetchInTurn(crowd, native.bind(scope), args).then((response) => {
      crowd.leave();
      if (response.body) arrivals.set(response, arrayBuffer.call(clone.call(response)).then(() => {}, () => {}));
      else tell({ bodiless: url });
      return response;
    }, (error) => {
      crowd.leave();
      throw error;
    });
    // No tick orders what needs no network, and each such load moves Chromium's clock as it ends.
    return /^(data|blob):/.test(url ?? '') ? work.ordered('fetch', answered) : answered;
  });
  // A service worker's finished work is not kept back, and a card of format 1 replays as it did.
  if (kit.config.tapes && !scope.ServiceWorkerGlobalScope) {
    const fromNetwork = joinPieces(kit, work);
    wrapProperty(Response.prototype, 'body', {
      get(native, response) {
        const body = native.call(response);
        if (body && arrivals.has(response)) fromNetwork(body);
        return body;
      },
    });
  }
  wrap(Response.prototype, 'clone', (native, response) => {
    const copy = native.call(response);
    const arrival = arrivals.get(response);
    if (arrival) arrivals.set(copy, arrival);
    if (stored.has(response)) stored.add(copy);
    return copy;
  });

  /**
   * Work on a body begins only once the body is there, which takes page time.
   * @param {string} what
   * @param {any} response
   * @param {Promise<any>} result
   */
  const afterArrival = (what, response, result) => {
    const arrival = arrivals.get(response);
    if (!arrival) return stored.has(response) ? work.ordered(what, result) : result;
    result.catch(() => {});
    return arrival.then(() => work.ordered(what, result));
  };
  for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']) {
    wrap(Response.prototype, name, (native, response) => (
      name === 'blob' || stored.has(response) ? afterArrival(`Response.${name}`, response, native.call(response)) : native.call(response)));
  }
  for (const name of ['compileStreaming', 'instantiateStreaming']) {
    wrap(WebAssembly, name, async (native, self, [source, ...rest]) => {
      const response = await source;
      return afterArrival(`WebAssembly.${name}`, response, native.call(self, response, ...rest));
    });
  }

  for (const owner of [scope.Cache?.prototype, scope.CacheStorage?.prototype]) {
    wrap(owner, 'match', (native, self, args) => native.apply(self, args).then((/** @type {Response} */ response) => {
      if (response) stored.add(response);
      return response;
    }));
  }
  wrap(scope.Cache?.prototype, 'put', (native, cache, [request, response]) => {
    if (!arrivals.has(response) && response instanceof Response) stored.add(response);
    return afterArrival('Cache.put', response, native.call(cache, request, response));
  });
  // Spelt out as fetch and put, so that the barrier can tell the network's part from the cache's.
  wrap(scope.Cache?.prototype, 'addAll', async (_native, cache, [list]) => {
    const requests = [...list];
    const responses = await Promise.all(requests.map((request) => fetch(request)));
    if (responses.some((response) => !response.ok)) throw new TypeError("Failed to execute 'addAll' on 'Cache': Request failed");
    await Promise.all(requests.map((request, i) => cache.put(request, responses[i])));
  });
  wrap(scope.Cache?.prototype, 'add', (_native, cache, [request]) => cache.addAll([request]));
}
