export default { experimental: { cpus: 1 }, turbopack: { root: new URL('..', import.meta.url).pathname } };
