/**
 * A worklet's processor is made, and hears its messages, on the audio thread. Adding a module
 * again costs no request and makes a round trip to that thread, so the barrier waits for one.
 * @param {Kit} kit
 * @param {Work} work
 */
function trackAudio({ scope }, work) {
  const addModule = scope.Worklet?.prototype.addModule;
  /** @type {WeakMap<Worklet, unknown[]>} */
  const modules = new WeakMap();
  wrap(scope.Worklet?.prototype, 'addModule', (native, worklet, args) => work.ordered('Worklet.addModule', native.apply(worklet, args).then(() => {
    modules.set(worklet, args);
  })));
  orderMethods(work, scope.AudioContext?.prototype, 'AudioContext', 'close suspend');

  /** @param {AudioWorkletNode} node */
  const awaitProcessor = ({ context: { audioWorklet } }) => {
    const roundTrip = () => addModule.apply(audioWorklet, modules.get(audioWorklet) ?? []).catch(() => {});
    // A message takes another way than a module, and may be a little behind it.
    roundTrip().then(roundTrip).then(work.begin('an audio worklet'));
  };
  wrapConstructor(scope, 'AudioWorkletNode', (node) => {
    awaitProcessor(node);
    node.port.postMessage = new Proxy(node.port.postMessage, {
      apply(native, port, args) {
        native.apply(port, args);
        awaitProcessor(node);
      },
    });
  });
}
