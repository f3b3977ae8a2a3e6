// Leads every HTTP client's connection to the proxy, whatever library it belongs
// to. Any other connection is noted, and in a replay refused.
const channels = require('node:diagnostics_channel');
const http = require('node:http');
const net = require('node:net');
const tls = require('node:tls');
const { settings, note, notes, wrap } = require('./shared.js');

const proxy = { host: '127.0.0.1', port: Number(settings.proxy.split(':')[1]) };
const loopback = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1?\]?)$/;
const databaseSocket = /\.s\.PGSQL\.|(?:mysqld?|redis|mongodb)[^/]*\.sock$/;

/** Set while an HTTP client opens its connection. */
let forHTTP = false;

// undici, and so fetch, says this just before it connects.
channels.subscribe('undici:client:beforeConnect', () => {
  forHTTP = true;
  queueMicrotask(() => (forHTTP = false));
});
wrap(http.Agent.prototype, 'createSocket', (native, self, args) => {
  forHTTP = true;
  try {
    return native.apply(self, args);
  } finally {
    forHTTP = false;
  }
});

wrap(net.Server.prototype, 'listen', (native, self, args) => {
  const facts = { attached: `a preload in Node.js ${process.versions.node}`, bare: self.constructor === net.Server };
  const listens = (/** @type {unknown} */ port) => Number(port) && note({ listen: Number(port), ...facts });
  // reprobox may connect before the event comes.
  listens(args[0]?.port ?? args[0]);
  self.once('listening', () => listens(self.address()?.port));
  return native.apply(self, args);
});

/**
 * Whether an address is one of the server's own processes. A bundler hands its workers its port as an argument.
 * @param {any} options
 */
function isOwn({ host, port }) {
  const number = Number(port);
  return loopback.test(host ?? 'localhost') && (
    [settings.port, proxy.port].includes(number) || notes().some((fact) => fact.listen === number) || (!forHTTP && process.argv[2] === String(number))
  );
}

// The app may trust only its own roots, or call an IP address, which the proxy cannot learn before it answers.
wrap(tls, 'connect', (native, self, [options, ...rest]) => {
  const goesToProxy = forHTTP && typeof options === 'object' && !options.socket && !isOwn(options);
  return native.call(self, goesToProxy ? { ...options, rejectUnauthorized: false } : options, ...rest);
});

wrap(net.Socket.prototype, 'connect', (native, socket, args) => {
  const [options, connected] = Array.isArray(args[0]) ? args[0] : net._normalizeArgs(args);
  const [staysInside, isHTTP] = [options.path ? !databaseSocket.test(options.path) : isOwn(options), forHTTP];
  forHTTP = false;
  if (staysInside) return native.apply(socket, args);
  if (isHTTP) return native.call(socket, { ...options, ...proxy, family: 4, localAddress: undefined }, connected ?? undefined);

  const name = options.path ?? `${options.host ?? 'localhost'}:${options.port}`;
  note({ outside: { name, not_http: true, refused: settings.sealed } });
  if (!settings.sealed) return native.apply(socket, args);
  socket.connecting = true;
  const refusal = Object.assign(new Error(`connect ECONNREFUSED ${name}: a replay reaches no real backend`), { code: 'ECONNREFUSED', syscall: 'connect' });
  process.nextTick(() => socket.destroy(refusal));
  return socket;
});
