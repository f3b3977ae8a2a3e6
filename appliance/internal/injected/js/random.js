/**
 * A small fast counter generator (sfc32), seeded from text. It serves the draws that no capture made.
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
 * The ChaCha20 key stream of a 128-bit seed. A capture makes real tokens from it, so
 * the draws that stay in a card must not give away the others.
 * @param {string} seed 32 hex digits
 * @returns {() => number} the next 32 bits
 */
function keyStream(seed) {
  const key = [0, 8, 16, 24].map((at) => parseInt(seed.slice(at, at + 8), 16));
  const input = new Uint32Array([0x61707865, 0x3120646e, 0x79622d36, 0x6b206574, ...key, ...key, 0, 0, 0, 0]);
  const x = new Uint32Array(16);
  /** @type {(sum: number, addend: number, mixed: number, by: number) => void} */
  const stir = (sum, addend, mixed, by) => {
    x[sum] += x[addend];
    const bits = x[mixed] ^ x[sum];
    x[mixed] = (bits << by) | (bits >>> (32 - by));
  };
  /** @type {(a: number, b: number, c: number, d: number) => void} */
  const quarter = (a, b, c, d) => {
    stir(a, b, d, 16);
    stir(c, d, b, 12);
    stir(a, b, d, 8);
    stir(c, d, b, 7);
  };
  let used = 16;
  return () => {
    if (used === 16) {
      x.set(input);
      for (let round = 0; round < 20; round++) {
        const slant = round % 2;
        for (let i = 0; i < 4; i++) quarter(i, 4 + ((i + slant) & 3), 8 + ((i + 2 * slant) & 3), 12 + ((i + 3 * slant) & 3));
      }
      for (let i = 0; i < 16; i++) x[i] += input[i];
      input[12]++;
      used = 0;
    }
    return x[used++];
  };
}

/** @param {Uint8Array} data */
function toHex(data) {
  return Array.from(data, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** @param {any} source */
function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return source?.byteLength ? new Uint8Array(source) : undefined;
}

/**
 * Names a document by its address, its visit and its place among the frames.
 * @param {RealmConfig} config
 */
function documentKey(config) {
  const place = location.origin + location.pathname;
  return `${place} ${config.visits?.[place] ?? 0}${placeAmongFrames()}`;
}

/**
 * Random bits for one call.
 * @typedef {object} Source
 * @property {() => number} next
 * @property {<T>(kind: string, value: T) => T} note tells what was made of them
 */

/**
 * @param {Kit} kit
 * @param {Mint} mint
 * @param {Tracks} [tracks]
 * @returns {() => Source} the caller's source of bytes
 */
function installRandom({ config, scope }, mint, tracks) {
  const key = `${config.seed} ${config.worker ?? documentKey(config)}`;
  /** @type {Map<Track, Source>} */
  const sources = new Map();

  /** @param {Track} track */
  const sourceOf = (track) => {
    // The stage needs a track's values only to tell whether a secret came from it.
    let untold = 1024;
    /** @type {Source} */
    const source = sources.get(track) ?? {
      next: keyStream(track.seed ?? ''),
      note(kind, value) {
        if (untold-- > 0) tracks?.note?.(track, 'minted', { [kind]: [value] });
        return mint.note(kind, value);
      },
    };
    sources.set(track, source);
    return source;
  };

  /**
   * @param {string} kind
   * @param {string} name that of its stream in the card's seed
   */
  const caller = (kind, name) => {
    /** @type {Source} */
    const seeded = { next: generator(`${key} ${name}`), note: mint.note };
    let last = seeded;
    return () => {
      const track = tracks?.find(kind);
      if (track?.seed) last = sourceOf(track);
      else if (track || !tracks?.looping(kind)) last = seeded;
      return last;
    };
  };
  const [numbers, bytes, uuids] = [caller('random', 'numbers'), caller('bytes', 'bytes'), caller('uuid', 'uuids')];

  Math.random = function random() {
    const { next, note } = numbers();
    return note('random', ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53);
  };
  wrap(scope.Crypto.prototype, 'getRandomValues', (native, self, args) => {
    const array = native.apply(self, args);
    const { next, note } = bytes();
    const data = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let i = 0; i < data.length; i++) data[i] = next();
    note('bytes', toHex(data.subarray(0, 4096)));
    return array;
  });
  wrap(scope.Crypto.prototype, 'randomUUID', () => {
    const { next, note } = uuids();
    const data = new Uint8Array(16).map(next);
    data[6] = 0x40 | (data[6] & 0x0f);
    data[8] = 0x80 | (data[8] & 0x3f);
    return note('uuid', toHex(data).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
  });
  return bytes;
}
