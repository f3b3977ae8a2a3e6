// The MCP server, as requests that a bridge or a card answers.
'use strict';

/**
 * @typedef {object} Exchange
 * @property {string} url
 * @property {string} request
 * @property {boolean} ended
 * @property {number} status 0 when no answer came
 * @property {string} response
 * @property {string} widget
 */

/** @typedef {{name: string, _meta?: {ui?: {visibility?: string[]}}}} Tool */

/** A JSON-RPC error: the server's own, or the host's to a widget. */
class Refusal extends Error {
  /** @param {number} code @param {string} message @param {unknown} [data] */
  constructor(code, message, data) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** What stops a step. */
class Failure extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {Exchange[]} */
const exchanges = [];

/**
 * @param {string} path
 * @param {string} [body]
 * @returns {Promise<{result: any, widget: string}>}
 */
async function askServer(path, body) {
  const exchange = { url: new URL(path, location.href).href, request: body ?? '', ended: false, status: 0, response: '', widget: '' };
  exchanges.push(exchange);
  try {
    const answer = await fetch(path, body === undefined ? {} : { method: 'POST', body, headers: { 'Content-Type': 'application/json' } });
    exchange.response = await answer.text();
    exchange.status = answer.status;
    exchange.widget = answer.headers.get('Reprobox-Widget') ?? '';
  } catch {
    throw new Failure('mcp_no_answer', 'the card has no answer to this call; see the misses, and add it with `capture --update`');
  } finally {
    exchange.ended = true;
  }
  let value;
  try {
    value = JSON.parse(exchange.response);
  } catch {
    if (exchange.status === 200) throw new Failure('mcp_malformed', 'the answer is not JSON');
  }
  if (exchange.status === 200) return { result: value, widget: decodeURIComponent(exchange.widget) };
  if (typeof value?.code === 'string') throw new Failure(value.code, value.message);
  throw new Refusal(value?.code ?? -32603, value?.message ?? `status ${exchange.status}`, value?.data);
}

/** @type {Promise<Tool[]> | undefined} */
let listing;

/** @returns {Promise<Tool[]>} */
function listTools() {
  listing = askServer('/tools').then(({ result }) => result.tools, (error) => {
    if (error instanceof Refusal) return [];
    throw error;
  });
  return listing;
}

/**
 * Finds a tool that the caller may use.
 * @param {string} name
 * @param {'model' | 'app'} caller
 */
async function findTool(name, caller) {
  let tool = (await listing)?.find((each) => each.name === name);
  // The server may have added it since.
  const tools = tool ? [] : await listTools();
  tool ??= tools.find((each) => each.name === name);
  if (!tool) throw new Failure('mcp_unknown_tool', `the server has no tool ${name}; it has ${tools.map((each) => each.name).join(', ') || 'none'}`);
  const visibility = tool._meta?.ui?.visibility;
  if (Array.isArray(visibility) && !visibility.includes(caller)) {
    throw new Failure('mcp_tool_hidden', `the visibility of the tool ${name} is [${visibility}], so ${caller === 'app' ? 'a widget' : 'a step, which stands for the model,'} may not call it`);
  }
  return tool;
}

/** @param {string} name @param {string} argumentsJSON */
function callTool(name, argumentsJSON) {
  return askServer(`/tools/${encodeURIComponent(name)}`, argumentsJSON);
}

/** @param {string} uri */
function readResource(uri) {
  return askServer(`/resources?uri=${encodeURIComponent(uri)}`);
}
