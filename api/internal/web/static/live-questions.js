// Stands in for the windows that a headless browser does not draw: dialogs, popups and the file chooser.
/** @import { Choice, Question, Send } from "./live-socket.js" */
import { ask, element, show } from "./live-dom.js";
import { toast } from "./ui.js";

const mostBytes = 16 << 20;

/** @type {Record<string, string>} */
const titles = {
  alert: "The page says",
  confirm: "The page asks",
  prompt: "The page asks",
  beforeunload: "Leave this page?",
  popup: "Choose",
  file: "The page asks for a file",
};

const dialog = element("question", HTMLDialogElement);
const input = element("question-input", HTMLInputElement);

/** The question that is being shown. */
let shown = Promise.resolve();

/** @param {Question} question @param {Send} send */
export function answer(question, send) {
  // A newer question has taken the place of the one before.
  const outdated = dialog.open;
  if (outdated) dialog.close("outdated");
  shown = shown.then(() => put(question, send));
}

/** @param {Question} question @param {Send} send */
async function put({ kind, message = "", default: suggested = "", popup }, send) {
  const choosing = popup?.type === "select";
  element("question-title").textContent = (popup && message) || titles[kind];
  element("question-message").textContent = popup ? "" : message;
  const type = kind === "file" ? "file" : (popup?.type ?? "text");
  input.value = "";
  Object.assign(input, { type: choosing ? "text" : type, min: popup?.min ?? "", max: popup?.max ?? "", step: popup?.step ?? "", required: kind === "file" });
  input.value = popup?.value ?? suggested;
  element("question-options").replaceChildren(...(popup?.options ?? []).map(optionButton));
  show("#question-message", !popup && message !== "");
  show("#question-input", !choosing && /prompt|popup|file/.test(kind));
  show("#question-options", choosing);
  show("#question-accept", !choosing);
  show("#question-cancel", kind !== "alert");

  const accept = await ask("question");
  if (dialog.returnValue === "outdated") return;
  const file = accept ? input.files?.[0] : undefined;
  if (!file) send({ kind: "answer", accept, text: input.value });
  else if (file.size > mostBytes) toast(new Error(`${file.name} is larger than 16 MiB; upload it from a scenario instead.`));
  else send({ kind: "answer", accept, text: file.name, file: await base64(file) });
}

/** @param {Choice} option */
function optionButton({ value, label, selected = false, disabled = false }) {
  const button = Object.assign(document.createElement("button"), {
    className: "button quiet", textContent: label || "(blank)", value: "accept", disabled, autofocus: selected, ariaPressed: String(selected),
  });
  button.onclick = () => { input.value = value; };
  button.onkeydown = (event) => {
    const next = { ArrowDown: button.nextElementSibling, ArrowUp: button.previousElementSibling }[event.key];
    if (next instanceof HTMLElement) next.focus();
  };
  return button;
}

/** @param {File} file @returns {Promise<string>} */
function base64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(String(reader.result ?? "").replace(/^.*?base64,/, ""));
    reader.readAsDataURL(file);
  });
}
