/**
 * A secret key is made from the caller's random bytes, like any other draw.
 * A private key never enters a card. So a replay makes a new pair, and where the page
 * lets something of it out, it gets the public key, signature or ciphertext of the capture.
 * @param {Kit} kit
 * @param {Tracks} tracks
 * @param {() => Source} bytes
 */
function installKeys({ config, scope }, tracks, bytes) {
  const subtle = scope.SubtleCrypto?.prototype;
  if (!subtle) return;
  const { importKey } = subtle;
  const { parse, stringify } = JSON;
  /** @type {WeakSet<CryptoKey>} */
  const generated = new WeakSet();

  wrap(subtle, 'generateKey', (native, self, args) => {
    const { next, note } = bytes();
    const longest = 128;
    const drawn = new Uint8Array(longest).map(next);
    return native.apply(self, args).then((/** @type {any} */ made) => {
      if (made.publicKey) generated.add(made.publicKey);
      const size = made.type === 'secret' ? made.algorithm.length / 8 : NaN;
      if (!Number.isInteger(size) || size > longest) return made;
      note('bytes', toHex(drawn.subarray(0, size)));
      return importKey.call(self, 'raw', drawn.subarray(0, size), made.algorithm, made.extractable, made.usages);
    });
  });

  /** @param {any} value */
  const spell = (value) => (value?.kty ? stringify(value) : bytesOf(value)?.toBase64() ?? '');
  /** @param {string} text */
  const unspell = (text) => (text.startsWith('{') ? parse(text) : Uint8Array.fromBase64(text).buffer);
  /** @param {any} value */
  const identity = (value) => (value?.kty ? `${value.x ?? value.n}` : spell(value));
  /**
   * What this run really made, for each thing of the capture that the page got in its place.
   * @type {Map<string, any>}
   */
  const really = new Map();

  /**
   * @param {string} method
   * @param {string} kind
   * @param {(key: any, data: any) => boolean} concerns
   */
  const repeat = (method, kind, concerns) => wrap(subtle, method, (native, self, args) => {
    const track = concerns(args[1], args[2]) ? tracks.find(kind) : undefined;
    const result = native.apply(self, args);
    if (!track) return result;
    const captured = nextResult(track);
    return result.then((/** @type {any} */ made) => {
      tracks.note?.(track, 'result', spell(made));
      if (captured?.length !== spell(made).length) return made;
      const given = unspell(captured);
      really.set(identity(given), made);
      return given;
    });
  });
  // A card keeps the claims of a JWT, and its signature would make it whole again.
  const isToken = (/** @type {unknown} */ data) => new TextDecoder().decode(bytesOf(data)?.slice(0, 3)) === 'eyJ';
  repeat('exportKey', 'public_key', (key) => generated.has(key) || (key?.type === 'public' && !config.changed));
  // Changed code may sign other data, and must then not pass for the captured code.
  repeat('sign', 'signature', (key, data) => key?.type === 'private' && !config.changed && !isToken(data));
  repeat('encrypt', 'ciphertext', (key) => key?.type === 'public' && !config.changed);

  for (const [method, at] of Object.entries({ importKey: 1, verify: 2, decrypt: 2 })) {
    wrap(subtle, method, (native, self, args) => {
      const real = really.size > 0 && !args[at]?.d && really.get(identity(args[at]));
      return native.apply(self, real ? args.with(at, real) : args);
    });
  }
}

/** @param {Track} track */
function nextResult(track) {
  track.used = (track.used ?? 0) + 1;
  return track.results?.[track.used - 1];
}
