// Follows each request that the server answers through all the work that it causes.
const { AsyncLocalStorage } = require('node:async_hooks');
const http = require('node:http');
const https = require('node:https');
const { wrap } = require('./shared.js');

/**
 * @typedef {object} Served
 * @property {string} cause the page request's method and path
 * @property {string} key the same for this request in every run
 * @property {number} [time] its clock, in a replay
 * @property {boolean} [over]
 */

const storage = new AsyncLocalStorage();
/** @type {Map<string, number>} */
const seen = new Map();

/**
 * Takes one of reprobox's headers off a request, so that the app never passes it on.
 * @param {any} request
 * @param {string} name
 * @returns {string | undefined}
 */
function take(request, name) {
  const { headers, rawHeaders } = request;
  const value = headers[name];
  delete headers[name];
  // The list keeps its length, which Node has counted.
  const at = rawHeaders.findIndex((/** @type {string} */ text, /** @type {number} */ i) => i % 2 === 0 && text.toLowerCase() === name);
  if (at >= 0) rawHeaders.splice(at, 2, 'X-Reprobox', '1');
  return value;
}

/**
 * @param {any} request
 * @returns {Served}
 */
function describe(request) {
  // A build prefetches pages that a dev server does not, so those are counted apart.
  const purpose = `${/^text\/html/.test(request.headers.accept ?? '')} ${'next-router-prefetch' in request.headers}`;
  const place = `${request.method} ${request.url.split('?')[0]} ${purpose}`;
  seen.set(place, (seen.get(place) ?? 0) + 1);
  take(request, 'reprobox-minted');
  return {
    cause: take(request, 'reprobox-cause') ?? `${request.method} ${request.url}`,
    key: `${place} ${seen.get(place)}`,
    time: Number(take(request, 'reprobox-time')) || undefined,
  };
}

for (const server of [http.Server, https.Server]) {
  wrap(server.prototype, 'emit', (native, self, args) => {
    const [event, request, response] = args;
    if (event !== 'request') return native.apply(self, args);
    const served = describe(request);
    response.once('close', () => (served.over = true));
    // A body arrives in the context of its connection.
    wrap(request, 'emit', (emit, stream, rest) => storage.run(served, () => emit.apply(stream, rest)));
    return storage.run(served, () => native.apply(self, args));
  });
}

module.exports = {
  /** @returns {Served | undefined} */
  current: () => storage.getStore(),
  hasServed: () => seen.size > 0,
};
