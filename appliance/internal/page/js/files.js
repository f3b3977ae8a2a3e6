// One origin's private file system. See card.StoredFile.

/** @typedef {{path: string, folder?: boolean, text?: string, base64?: string}} StoredFile */

/** Files are part of the card's manifest, so an origin may have only this much. */
const maxFileBytes = 32 << 20;

/** @param {Limitation[]} limitations @returns {Promise<StoredFile[] | undefined>} */
async function saveFiles(limitations) {
  /** @type {StoredFile[]} */
  const files = [];
  let room = maxFileBytes;
  /** @param {any} folder @param {string} prefix */
  const walk = async (folder, prefix) => {
    const entries = /** @type {[string, any][]} */ (await Array.fromAsync(folder.entries()));
    for (const [name, handle] of entries.sort(([a], [b]) => (a < b ? -1 : 1))) {
      const path = prefix + name;
      if (handle.kind === 'directory') {
        files.push({ path, folder: true });
        await walk(handle, `${path}/`);
        continue;
      }
      try {
        const file = await handle.getFile();
        if (file.size > room) throw new Error(`the files of one origin may have ${maxFileBytes >> 20} MiB`);
        room -= file.size;
        files.push({ path, ...encodeBytes(await file.arrayBuffer()) });
      } catch (error) {
        limitations.push({ code: 'unsaved_storage', detail: `the private file ${quote(path)} of ${self.origin} was left out: ${error instanceof Error ? error.message : error}` });
      }
    }
  };
  // Only a secure origin has one.
  if (navigator.storage) await walk(await navigator.storage.getDirectory(), '');
  return files.length ? files : undefined;
}

/** @param {StoredFile} file */
async function restoreFile(file) {
  const names = file.path.split('/');
  const name = file.folder ? undefined : names.pop();
  let folder = await navigator.storage.getDirectory();
  for (const inner of names) folder = await folder.getDirectoryHandle(inner, { create: true });
  if (name === undefined) return;
  const writer = await (await folder.getFileHandle(name, { create: true })).createWritable();
  await writer.write(decodeBytes({ $: 'buffer', ...file }));
  await writer.close();
}
