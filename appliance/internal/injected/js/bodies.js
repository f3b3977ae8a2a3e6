/**
 * Chromium cuts a body into pieces whose sizes depend on the machine. So a page that reads
 * one as a stream gets a stream of ours, with one piece for all that a barrier saw arrive.
 * @param {Kit} kit
 * @param {Work} work
 * @returns {(body: ReadableStream) => void} marks a body that comes from the network
 */
function joinPieces({ scope }, work) {
  const { ReadableStream } = scope;
  const streams = ReadableStream.prototype;
  const { getReader } = streams;
  /** @type {WeakMap<ReadableStream, ReadableStream | undefined>} */
  const joined = new WeakMap();

  /** @param {ReadableStreamDefaultReader<Uint8Array>} reader */
  const join = (reader) => {
    /** @type {Uint8Array[]} */
    const pieces = [];
    let cancelled = false;
    const inTurn = (/** @type {() => void} */ deliver) => work.ordered('a body', Promise.resolve()).then(() => cancelled || deliver());
    /** @param {ReadableByteStreamController} controller */
    const pump = async (controller) => {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        if (pieces.push(read.value) === 1) inTurn(() => controller.enqueue(concatenate(pieces.splice(0))));
      }
    };
    return new ReadableStream({
      type: 'bytes',
      start(/** @type {ReadableByteStreamController} */ controller) {
        const close = () => {
          controller.close();
          controller.byobRequest?.respond(0);
        };
        pump(controller).then(() => inTurn(close), (error) => inTurn(() => controller.error(error)));
      },
      cancel(/** @type {unknown} */ reason) {
        cancelled = true;
        return reader.cancel(reason);
      },
    });
  };

  for (const name of ['getReader', 'pipeThrough', 'pipeTo', 'tee', 'values', Symbol.asyncIterator]) {
    wrap(streams, /** @type {string} */ (name), (native, stream, args) => {
      if (joined.has(stream) && !joined.get(stream) && !stream.locked) joined.set(stream, join(getReader.call(stream)));
      return native.apply(joined.get(stream) ?? stream, args);
    });
  }
  wrap(streams, 'cancel', (native, stream, args) => native.apply(joined.get(stream) ?? stream, args));
  wrapProperty(streams, 'locked', { get: (native, stream) => native.call(joined.get(stream) ?? stream) });
  return (body) => { if (!joined.has(body)) joined.set(body, undefined); };
}

/** @param {Uint8Array[]} pieces */
function concatenate(pieces) {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}
