// Sends with each call the request that caused it, and the values that it may have been made from.
const channels = require('node:diagnostics_channel');
const http = require('node:http');
const { current } = require('./requests.js');
const { wrap } = require('./shared.js');

// The values in a call were drawn shortly before it.
const keep = 48;
/** @type {Record<'clock' | 'random' | 'uuid' | 'bytes', unknown[]>} */
const minted = { clock: [], random: [], uuid: [], bytes: [] };

/**
 * Remembers a value that the server was handed.
 * @template T
 * @param {keyof typeof minted} kind
 * @param {T} value
 */
function mint(kind, value) {
  const values = minted[kind];
  if (values.at(-1) !== value && values.push(value) > keep) values.shift();
  return value;
}

function headers() {
  const served = current();
  return Object.entries({
    'reprobox-cause': served?.cause,
    'reprobox-time': served?.time?.toString(),
    'reprobox-minted': JSON.stringify(minted),
  }).filter(([, value]) => value);
}

channels.subscribe('undici:request:create', (/** @type {any} */ { request }) => {
  for (const [name, value] of headers()) request.addHeader(name, value);
});
wrap(http.ClientRequest.prototype, '_implicitHeader', (native, request, args) => {
  if (!request.headersSent) for (const [name, value] of headers()) request.setHeader(name, value);
  return native.apply(request, args);
});

module.exports = { mint };
