// The host's side of the MCP Apps protocol, version 2026-01-26.

/** @typedef {{address: string, csp: object, prefersBorder: boolean, refused?: string[]}} Drawing */
/** @typedef {{tool: Tool, input: object, result: object}} Invocation */

const displayModes = ['inline', 'fullscreen'];
const teardownPatienceMS = 1000;

class Widget {
  /** @type {'silent' | 'greeting' | 'initialized'} */
  phase = 'silent';
  loaded = false;
  mode = 'inline';
  modes = displayModes;
  /** @type {(() => void) | undefined} */
  tornDown;

  /**
   * @param {Drawing} drawing
   * @param {Invocation | undefined} invocation the call that the widget shows
   * @param {() => void} changed
   */
  constructor(drawing, invocation, changed) {
    this.drawing = drawing;
    this.invocation = invocation;
    this.changed = changed;
    for (const entry of drawing.refused ?? []) console.warn(`_meta.ui.csp lists ${JSON.stringify(entry)}, which is not a domain and was left out`);
    this.frame = document.createElement('iframe');
    this.frame.id = 'widget';
    this.frame.title = 'Widget';
    // Its origin is not the host's, so keeping it gives the widget storage and no way out.
    this.frame.sandbox.add('allow-scripts', 'allow-same-origin', 'allow-forms');
    this.frame.classList.toggle('bordered', drawing.prefersBorder);
    this.frame.addEventListener('load', () => {
      this.loaded = true;
      changed();
    });
    this.frame.src = drawing.address;
    document.body.prepend(this.frame);
  }

  /** What the widget has begun and not finished. */
  get busy() {
    if (!this.loaded) return 'the widget to load';
    return this.phase === 'greeting' ? 'the widget to send ui/notifications/initialized' : '';
  }

  async remove() {
    if (this.phase === 'initialized') {
      await new Promise((resolve) => {
        this.tornDown = () => resolve(undefined);
        setTimeout(this.tornDown, teardownPatienceMS);
        this.send({ id: 'teardown', method: 'ui/resource-teardown', params: { reason: 'another widget is drawn' } });
      });
    }
    this.frame.remove();
  }

  /** @param {object} message */
  send(message) {
    this.frame.contentWindow?.postMessage({ jsonrpc: '2.0', ...message }, new URL(this.drawing.address).origin);
  }

  /** @param {MessageEvent} event */
  async hear({ source, data }) {
    if (source !== this.frame.contentWindow || data?.jsonrpc !== '2.0') return;
    const { id, method } = data;
    const params = data.params ?? {};
    if (method === undefined) {
      if (id === 'teardown') this.tornDown?.();
    } else if (id === undefined) {
      this.notice(method, params);
    } else {
      try {
        this.send({ id, result: await this.answer(method, params) });
      } catch (caught) {
        const error = /** @type {Error} */ (caught);
        const { code, data: details } = error instanceof Refusal ? error : { code: -32603, data: undefined };
        this.send({ id, error: { code, message: error.message, ...(details === undefined ? {} : { data: details }) } });
      }
    }
  }

  /** @param {string} method @param {any} params */
  notice(method, params) {
    if (method === 'ui/notifications/initialized' && this.phase === 'greeting') {
      this.phase = 'initialized';
      this.changed();
      if (!this.invocation) return;
      this.send({ method: 'ui/notifications/tool-input', params: { arguments: this.invocation.input } });
      this.send({ method: 'ui/notifications/tool-result', params: this.invocation.result });
    } else if (method === 'ui/notifications/size-changed' && typeof params.height === 'number' && params.height >= 0) {
      const before = this.frame.offsetHeight;
      this.frame.style.height = `${Math.ceil(params.height)}px`;
      if (this.frame.offsetHeight !== before) this.changed();
    } else if (method === 'notifications/message') {
      const log = { debug: console.debug, info: console.info, notice: console.info, warning: console.warn }[String(params.level)] ?? console.error;
      log('%s', typeof params.data === 'string' ? params.data : JSON.stringify(params.data));
    }
  }

  /** @param {string} method @param {any} params @returns {Promise<object>} */
  async answer(method, params) {
    switch (method) {
      case 'ui/initialize':
        return this.greet(params.appCapabilities?.availableDisplayModes);
      case 'ping':
        return {};
      case 'tools/call':
        return this.callTool(params.name, params.arguments ?? {});
      case 'resources/read':
        if (typeof params.uri !== 'string') throw refuse(-32602, 'resources/read needs a uri');
        return (await readResource(params.uri)).result;
      case 'ui/request-display-mode':
        return this.display(params.mode);
      case 'ui/open-link':
      case 'ui/message':
      case 'ui/update-model-context':
        // There is no conversation and no other page, so these are only evidence.
        console.info('%s', `${method} ${JSON.stringify(params)}`);
        return {};
      default:
        throw refuse(-32601, `this host has no method ${method}`);
    }
  }

  /** @param {unknown} modes */
  greet(modes) {
    this.phase = 'greeting';
    if (Array.isArray(modes)) this.modes = displayModes.filter((mode) => modes.includes(mode));
    return {
      protocolVersion: '2026-01-26',
      hostInfo: { name: 'reprobox', version: '1' },
      hostCapabilities: {
        serverTools: {}, serverResources: {}, logging: {}, openLinks: {}, message: { text: {} },
        updateModelContext: { text: {}, structuredContent: {} }, sandbox: { permissions: {}, csp: this.drawing.csp },
      },
      hostContext: {
        ...(this.invocation && { toolInfo: { tool: this.invocation.tool } }),
        ...this.layout(),
        availableDisplayModes: displayModes,
        theme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
        locale: navigator.language,
        timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        userAgent: 'reprobox',
        platform: 'desktop',
        deviceCapabilities: { touch: false, hover: true },
      },
    };
  }

  layout() {
    return { displayMode: this.mode, containerDimensions: { width: innerWidth, [this.mode === 'inline' ? 'maxHeight' : 'height']: innerHeight } };
  }

  /** @param {string} mode */
  display(mode) {
    if (mode !== this.mode && this.modes.includes(mode)) {
      this.mode = mode;
      this.frame.classList.toggle('fullscreen', mode === 'fullscreen');
      this.changed();
      if (this.phase === 'initialized') this.send({ method: 'ui/notifications/host-context-changed', params: this.layout() });
    }
    return { mode: this.mode };
  }

  /** @param {unknown} name @param {unknown} input */
  async callTool(name, input) {
    if (typeof name !== 'string' || typeof input !== 'object' || Array.isArray(input)) throw refuse(-32602, 'tools/call needs a name, and an object as its arguments');
    await findTool(name, 'app').catch((error) => {
      throw refuse(-32602, error.message);
    });
    return (await callTool(name, JSON.stringify(input))).result;
  }
}

/** @param {number} code @param {string} message */
function refuse(code, message) {
  console.error('%s', `The host refused the widget: ${message}`);
  return new Refusal(code, message);
}
