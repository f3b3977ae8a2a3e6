// Proves, on a run's page, where a failed check's value came from.
import { busy, on, rest } from "./ui.js";

/** @param {string} tag @param {string} className @param {string} text */
function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** @param {any} reply */
function linesOf(reply) {
  const lines = reply.answers.map((/** @type {any} */ field) => element("p", "mono",
    `${field.method} ${field.url} ${field.pointer} = ${field.value}${field.read_at ? `, read at ${field.read_at}` : ""}`));
  const settled = reply.unsettled ? "No field is proven to change it." : "No field of an answer changes it.";
  lines.unshift(element("p", "", lines.length ? `Proven in ${reply.replays} replays: it changes with these fields.` : settled));
  if (reply.written_at) lines.push(element("p", "mono", `Written at ${reply.written_at}`));
  if (reply.written_code) lines.push(element("pre", "source", reply.written_code));
  return [...lines, ...(reply.notes ?? []).map((/** @type {string} */ note) => element("p", "small muted", note))];
}

/** The replies so far, by step. @type {Map<string | undefined, unknown>} */
const replies = new Map();

function showReplies() {
  for (const button of document.querySelectorAll("[data-origin]")) {
    if (!(button instanceof HTMLElement) || !replies.has(button.dataset.origin)) continue;
    button.closest("li")?.querySelector("[role=status]")?.replaceChildren(...linesOf(replies.get(button.dataset.origin)));
    button.hidden = true;
  }
}

on("click", "[data-origin]", (button) => busy(button, async () => {
  const { origin: step, run: id } = button.dataset;
  const run = await rest("GET", `/v1/runs/${id}`);
  replies.set(step, await rest("POST", "/v1/questions", { card: run.card, options: run.options, origin: `step:${step}` }));
  showReplies();
}));

// The server's page does not know them.
document.addEventListener("updated", showReplies);
