/** The methods whose promises another thread or process settles. */
const offThreadMethods = {
  Blob: 'arrayBuffer bytes text',
  SubtleCrypto: 'decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey',
  IDBFactory: 'databases',
  CacheStorage: 'delete has keys match open',
  Cache: 'delete keys match matchAll',
  CookieStore: 'delete get getAll set',
  StorageManager: 'estimate getDirectory persist persisted',
  FileSystemDirectoryHandle: 'getDirectoryHandle getFileHandle removeEntry resolve',
  FileSystemHandle: 'isSameEntry remove',
  FileSystemFileHandle: 'createSyncAccessHandle createWritable getFile move',
  FileSystemWritableFileStream: 'close seek truncate write',
  Permissions: 'query',
  Clipboard: 'read readText write writeText',
  MediaDevices: 'enumerateDevices getUserMedia',
  MediaCapabilities: 'decodingInfo',
  BaseAudioContext: 'decodeAudioData',
  OfflineAudioContext: 'startRendering',
  ImageDecoder: 'decode',
  GPU: 'requestAdapter',
  Navigator: 'getBattery',
};

/**
 * @param {Kit} kit
 * @param {Work} work
 */
function trackPlatformWork(kit, work) {
  const { scope } = kit;
  for (const [name, methods] of Object.entries(offThreadMethods)) orderMethods(work, scope[name]?.prototype, name, methods);
  orderMethods(work, scope, 'window', 'createImageBitmap');
  orderMethods(work, WebAssembly, 'WebAssembly', 'compile instantiate');
  // Its events cannot be kept back, because a transaction ends with its last one. They come before all other finished work.
  watchIndexedDB(scope, () => work.begin('IndexedDB'));
  trackLocks(scope, work);
  trackFolderListings(scope, work);
  trackPictures(kit, work);

  wrapConstructor(scope, 'FileReader', (reader) => work.holdEvents(reader, ['loadstart', 'progress', 'load', 'error', 'loadend']));
  for (const name of ['readAsArrayBuffer', 'readAsBinaryString', 'readAsDataURL', 'readAsText']) {
    wrap(scope.FileReader?.prototype, name, (native, reader, args) => {
      native.apply(reader, args);
      work.begin('FileReader', () => reader.readyState === FileReader.LOADING);
    });
  }
  if (!kit.config.worker) trackHistory(scope, work);
}

/**
 * @param {Work} work
 * @param {any} owner
 * @param {string} ownerName
 * @param {string} methods
 */
function orderMethods(work, owner, ownerName, methods) {
  for (const method of methods.split(' ')) {
    wrap(owner, method, (native, self, args) => work.ordered(`${ownerName}.${method}`, native.apply(self, args)));
  }
}

/**
 * Calls begin when a database is given work, and what that returns when the work is over.
 * @param {any} scope
 * @param {(database: string) => () => void} begin
 */
function watchIndexedDB(scope, begin) {
  /**
   * @param {string[]} endings
   * @returns {(native: Function, self: any, args: any[]) => any}
   */
  const until = (endings) => (native, self, args) => {
    const target = native.apply(self, args);
    const end = begin(self.name ?? String(args[0]));
    for (const type of endings) target.addEventListener(type, end);
    return target;
  };
  for (const name of ['open', 'deleteDatabase']) wrap(scope.IDBFactory.prototype, name, until(['success', 'error', 'blocked']));
  wrap(scope.IDBDatabase.prototype, 'transaction', until(['complete', 'abort']));
}

/**
 * A request for a lock may rightly wait for ever. So the barrier waits for a
 * query in its place, which the browser answers after it has granted what it can.
 * @param {any} scope
 * @param {Work} work
 */
function trackLocks(scope, work) {
  const locks = scope.LockManager?.prototype;
  const query = locks?.query;
  wrap(locks, 'request', (native, self, args) => {
    const callback = args.at(-1);
    const inTurn = (/** @type {unknown} */ lock) => work.ordered('Web Locks', Promise.resolve(lock)).then(callback);
    const granted = native.call(self, ...args.slice(0, -1), typeof callback === 'function' ? inTurn : callback);
    const drain = () => { query.call(self).then(() => query.call(self)).catch(() => {}).then(work.begin('Web Locks')); };
    drain();
    return granted.finally(drain);
  });
  orderMethods(work, locks, 'LockManager', 'query');
}

/**
 * Chromium decodes and encodes pictures in frames and idle periods, which a
 * replay does not give it while it waits.
 * @param {Kit} kit
 * @param {Work} work
 */
function trackPictures({ scope, post }, work) {
  wrap(scope.HTMLImageElement?.prototype, 'decode', (_native, image) => new Promise((resolve, reject) => {
    const settle = (/** @type {boolean} */ loaded) => (
      loaded ? resolve(undefined) : reject(new DOMException('The source image cannot be decoded.', 'EncodingError')));
    image.addEventListener('load', () => settle(true), { once: true });
    image.addEventListener('error', () => settle(false), { once: true });
    post(() => post(() => image.complete && settle(image.naturalWidth > 0)));
  }));

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {string} [type]
   * @param {number} [quality]
   */
  const encode = (canvas, type, quality) => {
    const [, actualType, base64] = /^data:(.+?);base64,(.*)$/.exec(canvas.toDataURL(type, quality)) ?? [];
    return actualType ? new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type: actualType }) : null;
  };
  wrap(scope.HTMLCanvasElement?.prototype, 'toBlob', (_native, canvas, [callback, type, quality]) => {
    const blob = encode(canvas, type, quality);
    post(() => callback(blob));
  });
  wrap(scope.OffscreenCanvas?.prototype, 'convertToBlob', async (native, offscreen, [options]) => {
    if (!scope.document) return work.ordered('convertToBlob', native.call(offscreen, options));
    const canvas = Object.assign(document.createElement('canvas'), { width: offscreen.width, height: offscreen.height });
    canvas.getContext('2d')?.drawImage(offscreen, 0, 0);
    return encode(canvas, options?.type, options?.quality);
  });
}

/**
 * Moving through history is a round trip to the browser process.
 * @param {any} scope
 * @param {Work} work
 */
function trackHistory(scope, work) {
  const { navigation } = scope;
  for (const name of ['back', 'forward', 'go']) {
    wrap(History.prototype, name, (native, self, args) => {
      const delta = { back: -1, forward: 1 }[name] ?? args[0] | 0;
      const from = navigation?.currentEntry;
      if (from && navigation.entries()[from.index + delta]) work.begin('history', () => navigation.currentEntry === from);
      return native.apply(self, args);
    });
  }
}

/**
 * @param {any} scope
 * @param {Work} work
 */
function trackFolderListings(scope, work) {
  for (const name of ['entries', 'keys', 'values', Symbol.asyncIterator]) {
    wrap(scope.FileSystemDirectoryHandle?.prototype, /** @type {string} */ (name), (native, folder) => {
      const listing = native.call(folder);
      orderMethods(work, listing, 'a listing of files', 'next');
      return listing;
    });
  }
}
