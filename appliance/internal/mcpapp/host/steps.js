// The steps that a stage asks for, and the state that it reads. A card keeps
// this script, so later versions of page.go must still talk to it.

/** @type {Widget | undefined} */
let shown;
let working = false;
let changes = 0;
/** @type {{code: string, message: string} | undefined} */
let failure;

/**
 * @param {string} query
 * @param {Invocation} [invocation]
 */
async function draw(query, invocation) {
  const { result } = await askServer(`/widgets?${query}`);
  await shown?.remove();
  shown = new Widget(result, invocation, () => changes++);
}

/** @param {{tool?: string, arguments: string, uri: string}} step */
async function perform(step) {
  if (step.tool) {
    const tool = await findTool(step.tool, 'model');
    const { result, widget } = await callTool(step.tool, step.arguments);
    if (widget) await draw(`uri=${encodeURIComponent(widget)}`, { tool, input: JSON.parse(step.arguments), result });
  } else {
    const { widget } = await readResource(step.uri);
    if (widget) await draw(`uri=${encodeURIComponent(widget)}&held`);
  }
}

addEventListener('message', (event) => shown?.hear(event));

document.addEventListener('ask-host', (event) => {
  const question = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  if (question.tool || question.uri) {
    working = true;
    perform(question).catch((error) => {
      // The server's refusal is the step's outcome, and is recorded like a result.
      if (!(error instanceof Refusal)) failure = { code: error.code ?? 'mcp_malformed', message: error.message };
    }).finally(() => {
      working = false;
    });
  }
  const state = { busy: working ? 'the step to end' : shown?.busy, changes, failure, exchanges: exchanges.slice(question.from) };
  /** @type {HTMLElement} */ (document.getElementById('answer')).textContent = JSON.stringify(state);
  failure = undefined;
});
