const fs = require('node:fs');
const path = require('node:path');

/** @type {{ sealed?: boolean, seed: string, time?: string, proxy: string, port: number }} */
const settings = JSON.parse(fs.readFileSync(path.join(__dirname, '../settings.json'), 'utf8'));
const notesFile = path.join(__dirname, '../notes.jsonl');

/**
 * Tells reprobox and the server's other processes something.
 * @param {object} fact
 */
function note(fact) {
  fs.appendFileSync(notesFile, `${JSON.stringify(fact)}\n`);
}

/** @returns {{ listen?: number }[]} */
function notes() {
  return fs.readFileSync(notesFile, 'utf8').split('\n').slice(0, -1).map((/** @type {string} */ line) => JSON.parse(line));
}

/**
 * Replaces a function, and keeps what hangs on it, such as its form for promisify.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} replacement
 */
function wrap(owner, name, replacement) {
  owner[name] = new Proxy(owner[name], { apply: replacement });
}

module.exports = { settings, note, notes, wrap };
