/**
 * Runs in every document and worker of a recorded tab. Chrome shows an extension nothing of a shared worker,
 * so there it is a worker of the page's own. A replay starts a real one, for the same tab alone.
 * @param {any} scope
 */
export function unshareWorkers(scope) {
  const mark = 'reprobox:shared ';
  if (scope.SharedWorker) {
    const { Worker, MessageChannel, URL } = scope;
    /** @type {Map<string, Worker>} */
    const started = new Map();
    scope.SharedWorker = class SharedWorker extends EventTarget {
      /** @type {((event: Event) => void) | null} */
      onerror = null;

      /** @param {string | URL} url @param {string | WorkerOptions} [options] */
      constructor(url, options = {}) {
        super();
        const { name = '', ...rest } = typeof options === 'string' ? { name: options } : options;
        const key = `${new URL(url, scope.document.baseURI)} ${name}`, { port1, port2 } = new MessageChannel();
        const worker = started.get(key) ?? new Worker(url, { ...rest, name: mark + name });
        started.set(key, worker);
        this.port = port1;
        this.addEventListener('error', (event) => this.onerror?.(event));
        // What a shared worker's script throws never reaches the page.
        worker.addEventListener('error', (/** @type {Event} */ event) => (event instanceof ErrorEvent ? event.preventDefault() : this.dispatchEvent(new Event('error'))));
        worker.postMessage(null, [port2]);
      }
    };
  } else if (scope.DedicatedWorkerGlobalScope && scope.name.startsWith(mark)) {
    Object.defineProperty(scope, 'name', { value: scope.name.slice(mark.length) });
    Object.assign(scope, { onconnect: null, SharedWorkerGlobalScope: scope.DedicatedWorkerGlobalScope });
    delete scope.DedicatedWorkerGlobalScope;
    scope.addEventListener('connect', (/** @type {Event} */ event) => scope.onconnect?.(event));
    scope.addEventListener('message', (/** @type {MessageEvent} */ event) => {
      event.stopImmediatePropagation();
      scope.dispatchEvent(new MessageEvent('connect', { ports: [...event.ports], source: event.ports[0] }));
    });
  }
}
