// What is particular to Next.js, in its server's process.
const fs = require('node:fs');
const Module = require('node:module');
const { hasServed } = require('./requests.js');
const { wrap } = require('./shared.js');

// Its data cache and its prerendered pages hold what a backend once said. They are
// neither read nor written, so each page is rendered from this run's calls, and the
// developer's cache gets nothing of the card. A build, which serves nothing, is left alone.
const cached = /\/cache\/fetch-cache\/|\/server\/route-cache\/|\/server\/app\/.*\.(?:html|rsc|body|meta)\b|\/server\/pages\/.*\.(?:json|meta)\b/;
// A page of the pages router that needs no data is such a file, so it is read.
const page = /\/server\/pages\/.*\.html\b/;

function hideCaches() {
  const fits = (/** @type {RegExp} */ pattern, /** @type {unknown} */ file) => hasServed() && pattern.test(String(file).replaceAll('\\', '/')) && !/manifest\.json$/.test(String(file));
  wrap(fs.promises, 'readFile', (native, self, args) => (
    fits(cached, args[0]) ? Promise.reject(Object.assign(new Error(`ENOENT: ${args[0]}`), { code: 'ENOENT' })) : native.apply(self, args)
  ));
  for (const name of ['writeFile', 'rename']) {
    wrap(fs.promises, name, (native, self, args) => (fits(cached, args[0]) || fits(page, args[0]) ? Promise.resolve() : native.apply(self, args)));
  }
}

wrap(Module.prototype, 'load', (native, loaded, args) => {
  const result = native.apply(loaded, args);
  if (/[\\/]next[\\/]dist[\\/]server[\\/]config-shared\.js$/.test(args[0])) {
    hideCaches();
    // `next dev` would send part of each page over its reload socket, which a replay keeps silent.
    const { experimental } = loaded.exports.defaultConfig;
    if (experimental?.reactDebugChannel) experimental.reactDebugChannel = false;
  }
  return result;
});
