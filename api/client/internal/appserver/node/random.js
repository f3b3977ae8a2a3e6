// Each request draws from streams of its own, seeded by the card. A capture keeps
// the system's source for crypto: anyone who holds the card could work out the
// sessions and keys that came from its seed.
const crypto = require('node:crypto');
const { mint } = require('./calls.js');
const { current } = require('./requests.js');
const { settings, wrap } = require('./shared.js');

/** @type {WeakMap<object, Record<string, any>>} */
const streams = new WeakMap();

/**
 * The next bytes of one of the current request's streams. There are none outside
 * a request, where tools name their temporary files.
 * @param {string} stream
 * @param {number} count
 * @returns {any} a Buffer, or undefined
 */
function draw(stream, count) {
  const served = current();
  if (!served || (stream !== 'numbers' && !settings.sealed)) return undefined;
  const own = streams.get(served) ?? {};
  streams.set(served, own);
  own[stream] ??= crypto.createCipheriv('aes-256-ctr', crypto.createHash('sha256').update(`${settings.seed} ${served.key} ${stream}`).digest(), Buffer.alloc(16));
  return own[stream].update(Buffer.alloc(count));
}

/**
 * Takes over bytes that the system has just filled.
 * @param {any} target a buffer or a view
 * @param {number} [offset] in its own elements
 * @param {number} [size]
 */
function refill(target, offset = 0, size = undefined) {
  const longestId = 256;
  const width = target.BYTES_PER_ELEMENT ?? 1;
  const bytes = Buffer.from(target.buffer ?? target, (target.byteOffset ?? 0) + offset * width, size === undefined ? target.byteLength - offset * width : size * width);
  draw('bytes', bytes.length)?.copy(bytes);
  mint('bytes', bytes.toString('hex', 0, longestId));
  return target;
}

wrap(Math, 'random', (native) => {
  const bytes = draw('numbers', 6);
  return mint('random', bytes ? bytes.readUIntBE(0, 6) / 2 ** 48 : native());
});
wrap(crypto, 'randomFillSync', (native, self, args) => refill(native.apply(self, args), args[1], args[2]));
wrap(crypto, 'randomBytes', (native, self, [size, done]) => {
  const bytes = refill(native.call(self, size));
  return done ? process.nextTick(done, null, bytes) : bytes;
});
wrap(crypto, 'randomInt', (native, self, args) => {
  const bytes = typeof args.at(-1) === 'number' && draw('bytes', 6);
  const [low, high] = args.length > 1 ? args : [0, args[0]];
  const drawn = native.apply(self, args);
  return bytes ? low + (bytes.readUIntBE(0, 6) % (high - low)) : drawn;
});

const webCrypto = Object.getPrototypeOf(crypto.webcrypto);
wrap(webCrypto, 'getRandomValues', (native, self, args) => refill(native.apply(self, args)));
for (const owner of [crypto, webCrypto]) {
  wrap(owner, 'randomUUID', (native, self, args) => {
    const bytes = draw('uuids', 16);
    if (!bytes) return mint('uuid', native.apply(self, args));
    bytes[6] = 0x40 | (bytes[6] & 0x0f);
    bytes[8] = 0x80 | (bytes[8] & 0x3f);
    return mint('uuid', bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
  });
}
