// One step on an open page, through each side's MCP server.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { binary, dir, env } from './appliance.js';
import { inTurns } from './measure.js';
import { executablePath } from './rival.js';

async function connect(file, args) {
  const server = spawn(file, args, { env, cwd: dir, stdio: ['pipe', 'pipe', 'ignore'] });
  const waiting = new Map();
  createInterface(server.stdout).on('line', (line) => {
    const message = JSON.parse(line);
    if (!message.method) waiting.get(message.id)(message);
  });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const request = async (method, params) => {
    const id = waiting.size;
    const { result, error } = await new Promise((resolve) => { waiting.set(id, resolve); send({ id, method, params }); });
    if (error || result.isError) throw new Error(`${params.name}: ${JSON.stringify(error ?? result)}`);
    return result;
  };
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } });
  send({ method: 'notifications/initialized' });
  return { call: (name, input) => request('tools/call', { name, arguments: input }), close: () => server.stdin.end() };
}

/** Both sides click the card's one button and describe the page after it. */
export async function stepThroughMCP(rounds, card) {
  const ours = await connect(binary, ['mcp']);
  const theirs = await connect(process.execPath, [
    join(import.meta.dirname, 'node_modules/@playwright/mcp/cli.js'), '--headless', '--isolated', '--no-sandbox', '--executable-path', executablePath]);
  const { stage } = (await ours.call('open_card', { card: card.file })).structuredContent;
  await theirs.call('browser_navigate', { url: card.scenario.url });
  const medians = await inTurns(rounds,
    () => ours.call('act', { stage, steps: [{ action: 'click', selector: 'button' }], observe: 'all' }),
    () => theirs.call('browser_click', { target: 'button' }));
  ours.close();
  theirs.close();
  return medians;
}
