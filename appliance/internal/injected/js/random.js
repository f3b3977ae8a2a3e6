/**
 * A small fast counter generator (sfc32), seeded from text.
 * @param {string} text
 * @returns {() => number} the next 32 bits
 */
function generator(text) {
  const state = new Int32Array([0x243f6a88, 0x13198a2e, 0x299f31d0, 1]);
  const next = () => {
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return sum >>> 0;
  };
  for (let i = 0; i < text.length; i++) {
    state[i % 3] ^= text.charCodeAt(i);
    next();
  }
  for (let i = 0; i < 16; i++) next();
  return next;
}

/**
 * Names a document by its address, its visit and its place among the frames.
 * @param {RealmConfig} config
 */
function documentKey(config) {
  const place = location.origin + location.pathname;
  let key = `${place} ${config.visits?.[place] ?? 0}`;
  for (let frame = /** @type {Window} */ (window); frame !== frame.parent; frame = frame.parent) {
    let index = 0;
    while (index < frame.parent.length && frame.parent[index] !== frame) index++;
    key += ` ${index}`;
  }
  return key;
}

/**
 * Each source has a stream of its own, so an animation that draws more numbers
 * in one run than in another does not change the page's ids.
 * @param {Kit} kit
 * @param {Mint} mint
 */
function installRandom({ config, scope }, mint) {
  const key = `${config.seed} ${config.worker ?? documentKey(config)}`;
  const [numbers, bytes, uuids] = ['numbers', 'bytes', 'uuids'].map((stream) => generator(`${key} ${stream}`));
  /** @param {Uint8Array} data */
  const hex = (data) => Array.from(data, (byte) => byte.toString(16).padStart(2, '0')).join('');

  Math.random = function random() {
    return mint.note('random', ((numbers() >>> 5) * 2 ** 26 + (numbers() >>> 6)) / 2 ** 53);
  };
  wrap(scope.Crypto.prototype, 'getRandomValues', (native, self, args) => {
    const array = native.apply(self, args);
    const data = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let i = 0; i < data.length; i++) data[i] = bytes();
    mint.note('bytes', hex(data.subarray(0, 4096)));
    return array;
  });
  wrap(scope.Crypto.prototype, 'randomUUID', () => {
    const data = new Uint8Array(16).map(uuids);
    data[6] = 0x40 | (data[6] & 0x0f);
    data[8] = 0x80 | (data[8] & 0x3f);
    return mint.note('uuid', hex(data).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
  });
}
