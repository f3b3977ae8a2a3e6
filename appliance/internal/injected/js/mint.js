/**
 * @typedef {object} Mint
 * @property {<T>(kind: string, value: T) => T} note remembers a value that the page was handed
 * @property {() => void} flush tells what has been noted, now
 */

/**
 * Reports clock readings and random values, so that a request that carries one
 * can be told from a request for other data.
 * @param {Kit} kit
 * @returns {Mint}
 */
function installMint(kit) {
  // Of a task that draws more, only the latest values are likely to be sent.
  const keep = 512;
  const queueMicrotask = kit.scope.queueMicrotask.bind(kit.scope);
  /** @type {Record<string, any[]> | undefined} */
  let noted;
  /** @type {Record<string, any>} */
  const last = {};

  const flush = () => {
    if (noted) kit.tell({ minted: noted });
    noted = undefined;
  };
  // A navigation is answered before the microtask that would flush.
  kit.scope.navigation?.addEventListener('navigate', flush);

  return {
    flush,
    note(kind, value) {
      if (last[kind] === value) return value;
      last[kind] = value;
      if (!noted) queueMicrotask(flush);
      noted ??= {};
      const values = noted[kind] ??= [];
      if (values.push(value) > 2 * keep) values.splice(0, keep);
      return value;
    },
  };
}
