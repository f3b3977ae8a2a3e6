/**
 * Chromium names a blob at random, and cannot be told a name. So a replay hands the page the
 * address that it got in the capture, and puts the real one back wherever the page loads it.
 * The card keeps an address only if the capture saw all of its loads begin in those places.
 * @param {Kit} kit
 * @param {Mint} mint
 * @param {Tracks} tracks
 */
function installBlobURLs({ config, scope }, mint, tracks) {
  const { Blob, URL } = scope;
  const later = scope.setTimeout.bind(scope);
  /** @type {Map<string, {real: string, track: Track}>} by the address that the page has */
  const handed = new Map();
  /** @type {Map<string, string>} */
  const byReal = new Map();

  /** @type {[Track, string][]} */
  let unseen = [];
  const noteShown = () => {
    const text = scope.document?.body?.textContent ?? '';
    for (const [track, url] of unseen) if (text.includes(url.slice(-36))) tracks.note?.(track, 'shown', url);
    unseen = [];
  };
  wrap(URL, 'createObjectURL', (native, self, args) => {
    const real = native.apply(self, args);
    const track = args[0] instanceof Blob && !config.changed ? tracks.find('blob_url') : undefined;
    const url = (track && nextResult(track)) || real;
    if (track && (tracks.note || url !== real)) {
      handed.set(url, { real, track });
      byReal.set(real, url);
    }
    if (track && tracks.note) {
      tracks.note(track, 'result', url);
      if (unseen.push([track, url]) === 1) later(noteShown, 50);
    }
    mint.note('uuid', url.slice(-36));
    return url;
  });
  if (!tracks.note && !tracks.tape?.tracks?.some(({ kind }) => kind === 'blob_url')) return;

  /** @param {any} address */
  const toReal = (address) => {
    const [url, ...fragment] = handed.size > 0 && typeof address === 'string' && address.startsWith('blob:') ? address.split('#') : [];
    const known = handed.get(url);
    if (known) tracks.note?.(known.track, 'used', url);
    return known ? [known.real, ...fragment].join('#') : address;
  };
  const toHanded = (/** @type {any} */ address) => byReal.get(address) ?? address;

  /** @type {[any, string, number][]} an owner, its method, and the argument that is an address */
  const loaders = [[scope, 'fetch', 0], [scope, 'open', 0], [scope.XMLHttpRequest?.prototype, 'open', 1], [scope.Worklet?.prototype, 'addModule', 0],
    [scope.Element?.prototype, 'setAttribute', 1]];
  for (const [owner, name, at] of loaders) wrap(owner, name, (native, self, args) => native.apply(self, at < args.length ? args.with(at, toReal(args[at])) : args));
  wrap(URL, 'revokeObjectURL', (native, self, [url]) => native.call(self, handed.get(url)?.real ?? url));
  for (const name of ['Audio', 'Worker', 'SharedWorker', 'Request']) {
    if (!scope[name]) continue;
    scope[name] = new Proxy(scope[name], { construct: (native, args, target) => Reflect.construct(native, args.map(toReal), target) });
    if (name !== 'Audio') scope[name].prototype.constructor = scope[name];
  }
  const addresses = { Image: 'src', Media: 'src', Source: 'src', Script: 'src', IFrame: 'src', Embed: 'src', Track: 'src', Anchor: 'href', Link: 'href', Object: 'data' };
  for (const [element, name] of Object.entries(addresses)) {
    wrapProperty(scope[`HTML${element}Element`]?.prototype, name, {
      get: (native, self) => toHanded(native.call(self)),
      set: (native, self, address) => native.call(self, toReal(address)),
    });
  }
}
