// Structured clones as the tagged JSON of docs/card-format.md. Text stays
// readable, also in blobs and buffers, so that redaction finds secrets in it.

/** @typedef {{$: string, [member: string]: any}} Tagged */

/** A value that tagged JSON cannot hold; the message is its type. */
class Unsavable extends Error {}

const viewTypes = wordSet(`Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float16Array Float32Array Float64Array BigInt64Array BigUint64Array DataView`);
const errorTypes = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @param {unknown} value */
function typeName(value) {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** @param {ArrayBufferLike} buffer @returns {{text: string} | {base64: string}} */
function encodeBytes(buffer) {
  const bytes = new Uint8Array(buffer);
  if (!bytes.some((byte) => byte < 9)) {
    try {
      return { text: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes) };
    } catch {
      // Not UTF-8, so not text.
    }
  }
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return { base64: btoa(binary) };
}

/** @param {Tagged} tagged */
function decodeBytes({ text, base64 }) {
  return base64 ? Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) : new TextEncoder().encode(text ?? '');
}

/** The objects that root holds more than once, numbered. @param {unknown} root */
function sharedObjects(root) {
  const seen = new Set(), pending = [root];
  /** @type {Map<unknown, number>} */
  const shared = new Map();
  while (pending.length) {
    const value = pending.pop();
    if (typeof value !== 'object' || value === null || shared.has(value)) continue;
    if (seen.has(value)) {
      shared.set(value, shared.size + 1);
      continue;
    }
    seen.add(value);
    const inner = value instanceof Map ? [...value].flat() : value instanceof Set ? value
      : ArrayBuffer.isView(value) ? [value.buffer] : value instanceof Error ? [value.cause] : Object.values(value);
    for (const member of inner) pending.push(member);
  }
  return shared;
}

/** @param {unknown} root
 * @param {Promise<unknown>[] | null} reads takes the reading of blobs, which completes the result; null refuses blobs */
function encodeClone(root, reads) {
  const shared = sharedObjects(root), written = new Set();
  /** @param {object} object */
  const members = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, encode(value)]));

  /** @param {any} value @returns {unknown} */
  const encode = (value) => {
    if (value === undefined) return { $: 'undefined' };
    if (typeof value === 'bigint') return { $: 'bigint', value: String(value) };
    if (Object.is(value, -0)) return { $: 'number', value: '-0' };
    if (typeof value === 'number' && !Number.isFinite(value)) return { $: 'number', value: String(value) };
    if (typeof value !== 'object' || value === null) return value;
    const id = shared.get(value);
    if (written.has(value)) return { $: 'ref', to: id };
    if (id) written.add(value);
    const tagged = tag(value);
    if (id) return Object.assign(tagged, { id });
    if (tagged.$ === 'object' && !Object.hasOwn(value, '$')) return tagged.value;
    return tagged.$ === 'array' && Array.isArray(tagged.value) ? tagged.value : tagged;
  };

  /** @param {any} value @returns {Tagged} */
  const tag = (value) => {
    const type = typeName(value);
    switch (type) {
      case 'Object': return { $: 'object', value: members(value) };
      case 'Array': {
        const keys = Object.keys(value), dense = keys.length === value.length && keys.every((key, i) => key === String(i));
        return dense ? { $: 'array', value: value.map(encode) } : { $: 'array', length: value.length, value: members(value) };
      }
      case 'Date': return { $: 'date', value: value.toJSON() };
      case 'RegExp': return { $: 'regexp', value: value.source, flags: value.flags };
      case 'Map': return { $: 'map', value: [...value].map((pair) => pair.map(encode)) };
      case 'Set': return { $: 'set', value: [...value].map(encode) };
      case 'Boolean': case 'Number': case 'String': case 'BigInt': return { $: 'boxed', value: encode(value.valueOf()) };
      case 'Error': return { $: 'error', name: value.name, message: value.message, stack: value.stack, ...('cause' in value && { cause: encode(value.cause) }) };
      case 'ArrayBuffer': return { $: 'buffer', ...encodeBytes(value) };
      case 'ImageData': return { $: 'imagedata', width: value.width, height: value.height, color_space: value.colorSpace, value: encode(value.data) };
      case 'Blob': case 'File': {
        if (!reads) throw new Unsavable(type);
        const blob = { $: type.toLowerCase(), type: value.type, name: value.name, modified: value.lastModified };
        reads.push(value.arrayBuffer().then((/** @type {ArrayBuffer} */ buffer) => Object.assign(blob, encodeBytes(buffer))));
        return blob;
      }
      default: {
        if (!viewTypes.has(type)) throw new Unsavable(type);
        const part = value.byteLength < value.buffer.byteLength && { offset: value.byteOffset, length: value.length ?? value.byteLength };
        return { $: 'view', type, ...part, value: encode(value.buffer) };
      }
    }
  };
  return encode(root);
}

/** Finds what refs point to, wherever it stands: an editor may have reordered members.
 * @param {any} node @param {Map<number, Tagged>} found */
function taggedByID(node, found = new Map()) {
  if (typeof node !== 'object' || node === null) return found;
  const tagged = Object.hasOwn(node, '$');
  if (tagged && node.id) found.set(node.id, node);
  const holdsMembers = tagged && (node.$ === 'object' || node.$ === 'array');
  for (const inner of Object.values(holdsMembers ? node.value : node)) taggedByID(inner, found);
  return found;
}

/** @param {unknown} root @returns {any} */
function decodeClone(root) {
  const definitions = taggedByID(root), made = new Map();
  /** @param {object} object @param {object} members */
  const fill = (object, members) => {
    // Plain assignment would treat a member named __proto__ as the prototype.
    for (const [key, member] of Object.entries(members)) {
      Object.defineProperty(object, key, { value: decode(member), enumerable: true, writable: true, configurable: true });
    }
    return object;
  };

  /** @param {any} node @returns {any} */
  const decode = (node) => {
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) return node.map(decode);
    if (!Object.hasOwn(node, '$')) return fill({}, node);
    if (node.$ === 'ref' && definitions.has(node.to)) return decode(definitions.get(node.to));
    if (made.has(node)) return made.get(node);
    const value = create(node);
    made.set(node, value);
    if (node.$ === 'object' || node.$ === 'array') fill(value, node.value);
    if (node.$ === 'map') for (const [key, member] of node.value) value.set(decode(key), decode(member));
    if (node.$ === 'set') for (const member of node.value) value.add(decode(member));
    if (node.$ === 'error' && 'cause' in node) value.cause = decode(node.cause);
    return value;
  };

  /** Containers come empty, so that their members can refer to them. @param {Tagged} node @returns {any} */
  const create = (node) => {
    switch (node.$) {
      case 'undefined': return undefined;
      case 'number': return Number(node.value);
      case 'bigint': return BigInt(node.value);
      case 'object': return {};
      case 'array': return new Array(node.length ?? 0);
      case 'map': return new Map();
      case 'set': return new Set();
      case 'date': return new Date(node.value ?? NaN);
      case 'regexp': return new RegExp(node.value, node.flags);
      case 'boxed': return Object(decode(node.value));
      case 'error': {
        const Type = errorTypes.find((type) => type.name === node.name) ?? Error;
        return Object.assign(new Type(node.message), { stack: node.stack });
      }
      case 'buffer': return decodeBytes(node).buffer;
      case 'blob': return new Blob([decodeBytes(node)], { type: node.type });
      case 'file': return new File([decodeBytes(node)], node.name, { type: node.type, lastModified: node.modified ?? 0 });
      case 'imagedata': return new ImageData(decode(node.value), node.width, node.height, { colorSpace: node.color_space });
      case 'view':
        if (viewTypes.has(node.type)) return new (Reflect.get(globalThis, node.type))(decode(node.value), node.offset, node.length);
    }
    throw new Problem(`the saved state has a value with the unknown tag ${quote(String(node.type ?? node.$))}`, true);
  };
  return decode(root);
}
