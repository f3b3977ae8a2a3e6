// One origin's local storage, session storage and IndexedDB. See card.OriginState.

/** @typedef {{code: string, detail: string}} Limitation
 * @typedef {{name: string, value: string, quoted?: boolean}} Item
 * @typedef {{name: string, key_path: string | string[], unique?: boolean, multi_entry?: boolean}} SavedIndex
 * @typedef {{name: string, key_path?: string | string[], auto_increment?: boolean, next_key?: number,
 *   indexes?: SavedIndex[], records?: {key: unknown, value: unknown}[]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[] | null}} SavedDatabase
 * @typedef {{origin: string, local_storage?: Item[], session_storage?: Item[], indexeddb?: SavedDatabase[], files?: StoredFile[]}} OriginState
 */

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function requested(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    if (request instanceof IDBOpenDBRequest) request.onblocked = () => reject(new Error('a page has it open'));
  });
}

async function saveStorage() {
  /** @type {Limitation[]} */
  const limitations = [];
  /** @type {OriginState} */
  const state = { origin: self.origin };
  try {
    state.local_storage = saveItems(localStorage);
    state.session_storage = saveItems(sessionStorage);
  } catch (error) {
    // Sandboxed frames and error pages have no storage.
    if (error instanceof DOMException && error.name === 'SecurityError') return { state, limitations };
    throw error;
  }
  for (const database of (await indexedDB.databases()).map((info) => info.name ?? '').sort()) {
    try {
      (state.indexeddb ??= []).push(await saveDatabase(database, limitations));
    } catch (error) {
      limitations.push({ code: 'unsaved_storage', detail: `IndexedDB ${quote(database)} of ${state.origin} could not be read: ${error}` });
    }
  }
  state.files = await saveFiles(limitations);
  return { state, limitations };
}

/** @param {Storage} storage @returns {Item[] | undefined} */
function saveItems(storage) {
  const keys = Array.from({ length: storage.length }, (_, i) => storage.key(i) ?? '').sort();
  const items = keys.map((key) => {
    const value = storage.getItem(key) ?? '';
    return value.isWellFormed() ? { name: key, value } : { name: key, value: quote(value), quoted: true };
  });
  return items.length ? items : undefined;
}

/** @param {string} database @param {Limitation[]} limitations @returns {Promise<SavedDatabase>} */
async function saveDatabase(database, limitations) {
  const db = await requested(indexedDB.open(database));
  try {
    const names = [...db.objectStoreNames];
    if (!names.length) return { name: database, version: db.version, stores: [] };
    // One transaction, so that the stores agree with each other.
    const transaction = db.transaction(names);
    const stores = await Promise.all(names.map((store) => saveStore(transaction.objectStore(store), limitations)));
    for (const store of stores.filter((saved) => saved.auto_increment)) store.next_key = await peekNextKey(db, store.name);
    return { name: database, version: db.version, stores };
  } finally {
    db.close();
  }
}

/** @param {IDBObjectStore} store @param {Limitation[]} limitations @returns {Promise<SavedStore>} */
async function saveStore(store, limitations) {
  const indexes = [...store.indexNames].map((index) => store.index(index))
    .map((index) => ({ name: index.name, key_path: index.keyPath, unique: index.unique, multi_entry: index.multiEntry }));
  const [keys, values] = await Promise.all([requested(store.getAllKeys()), requested(store.getAll())]);
  /** @type {Promise<unknown>[]} */
  const reads = [];
  const records = [], refused = new Set();
  for (const [i, key] of keys.entries()) {
    try {
      records.push({ key: encodeClone(key, reads), value: encodeClone(values[i], reads) });
    } catch (error) {
      if (!(error instanceof Unsavable)) throw error;
      refused.add(error.message);
    }
  }
  await Promise.all(reads);
  if (refused.size) {
    limitations.push({
      code: 'unsaved_storage',
      detail: `${keys.length - records.length} of ${keys.length} records in IndexedDB ${quote(store.transaction.db.name)}, store ${quote(store.name)}, `
        + `of ${self.origin} were left out: a card cannot hold a ${[...refused].join(' or ')}`,
    });
  }
  return { name: store.name, key_path: store.keyPath ?? undefined, auto_increment: store.autoIncrement, indexes, records };
}

/** A key generator shows its state only by being used; the abort undoes that.
 * @param {IDBDatabase} db @param {string} store */
async function peekNextKey(db, store) {
  const transaction = db.transaction(store, 'readwrite');
  try {
    const key = await requested(transaction.objectStore(store).add({}));
    transaction.abort();
    return Number(key);
  } catch {
    // The generator is used up, which the records show by themselves.
    return undefined;
  }
}

/** @param {OriginState} state */
async function restoreStorage(state) {
  if (state.origin !== self.origin) throw new Problem(`the storage of ${state.origin} cannot be restored in a page of ${self.origin}`, true);
  let place = 'local storage';
  try {
    restoreItems(localStorage, state.local_storage);
    place = 'session storage';
    restoreItems(sessionStorage, state.session_storage);
    for (const database of state.indexeddb ?? []) {
      place = `IndexedDB ${quote(database.name)}`;
      await restoreDatabase(database);
    }
    for (const file of state.files ?? []) {
      place = `the private file ${quote(file.path)}`;
      await restoreFile(file);
    }
  } catch (error) {
    throw new Problem(`${place} of ${state.origin} could not be restored: ${error instanceof Error ? error.message : error}`, true);
  }
}

/** @param {Storage} storage @param {Item[]} items */
function restoreItems(storage, items = []) {
  for (const item of items) storage.setItem(item.name, item.quoted ? JSON.parse(item.value) : item.value);
}

/** @param {SavedDatabase} saved */
async function restoreDatabase(saved) {
  await requested(indexedDB.deleteDatabase(saved.name));
  const opening = indexedDB.open(saved.name, saved.version);
  /** @type {unknown} */
  let cause;
  opening.onupgradeneeded = () => {
    opening.transaction?.addEventListener('error', (event) => { cause ??= /** @type {IDBRequest} */ (event.target).error; });
    try {
      for (const store of saved.stores ?? []) restoreStore(opening.result, store);
    } catch (error) {
      // Left uncaught, it would be reported as an error of the page.
      cause = error;
      opening.transaction?.abort();
    }
  };
  const db = await requested(opening).catch((error) => { throw cause ?? error; });
  db.close();
}

/** @param {IDBDatabase} db @param {SavedStore} saved */
function restoreStore(db, saved) {
  const keyPath = saved.key_path ?? null;
  const store = db.createObjectStore(saved.name, { keyPath, autoIncrement: saved.auto_increment });
  if (saved.auto_increment && saved.next_key && saved.next_key > 1) {
    // Storing a key moves the generator past it for good.
    const last = saved.next_key - 1;
    if (typeof keyPath !== 'string') store.put(null, last);
    else store.put(keyPath.split('.').reduceRight((inner, key) => ({ [key]: inner }), /** @type {unknown} */ (last)));
    store.delete(last);
  }
  for (const index of saved.indexes ?? []) store.createIndex(index.name, index.key_path, { unique: index.unique, multiEntry: index.multi_entry });
  for (const { key, value } of saved.records ?? []) store.put(decodeClone(value), keyPath === null ? decodeClone(key) : undefined);
}
