// Uses reprobox through a major version of the official TypeScript SDK, over one transport.
// The SDK validates every answer against the protocol's schemas.
const assert = require("node:assert");

const sdks = {
  1: () => ({
    ...require("@modelcontextprotocol/sdk/client/index.js"),
    ...require("@modelcontextprotocol/sdk/client/stdio.js"),
    ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
  }),
  2: () => ({ ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") }),
};

async function main([major, way, program, card]) {
  const { Client, StdioClientTransport, StreamableHTTPClientTransport } = sdks[major]();
  const { env } = process;
  const transport =
    way === "stdio"
      ? new StdioClientTransport({ command: program, args: ["mcp", "--tools", "all"], env })
      : new StreamableHTTPClientTransport(new URL("/mcp?tools=all", env.REPROBOX_URL), {
          requestInit: { headers: { Authorization: `Bearer ${env.REPROBOX_TOKEN}` } },
        });
  const client = new Client({ name: "typescript", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(transport);
  assert.match(client.getInstructions(), /capture is allowed/);

  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, result.content[0].text);
    const hasPicture = result.content.length > 1;
    assert.deepStrictEqual(hasPicture ? undefined : JSON.parse(result.content[0].text), result.structuredContent);
    return result;
  };
  const { tools } = await client.listTools();
  assert.ok(tools.some((tool) => tool.name === "draw_journey" && tool.annotations.readOnlyHint));
  assert.strictEqual((await call("list_cards", {})).structuredContent.cards[0].id, card);

  const run = (await call("run_card", { card })).structuredContent;
  assert.strictEqual(run.status, "failed");
  assert.strictEqual((await call("screenshot", { run: run.id })).content[1].mimeType, "image/png");

  const refused = await client.callTool({ name: "observe", arguments: { stage: "none" } });
  assert.deepStrictEqual([refused.isError, refused.structuredContent.code], [true, "stage_not_found"]);

  assert.strictEqual((await client.listResourceTemplates()).resourceTemplates.length, 3);
  const { resources } = await client.listResources();
  assert.match((await client.readResource({ uri: resources[0].uri })).contents[0].text, /coupon-total/);
  assert.ok((await client.readResource({ uri: `reprobox://runs/${run.id}/frames/basket` })).contents[0].blob);
  assert.strictEqual((await client.listPrompts()).prompts.length, 3);
  assert.match((await client.getPrompt({ name: "fix_and_verify", arguments: { card } })).messages[0].content.text, /run_card/);

  assert.deepStrictEqual(errors, []);
  await client.close();
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});
