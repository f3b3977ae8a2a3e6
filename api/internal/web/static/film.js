// The filmstrip: arrow keys, recorded bodies, the DOM's scale, and annotating a picture.
import { askNote, drawBox } from "./annotate.js";
import { show } from "./follow.js";
import { on, rest, toast } from "./ui.js";

const mostBodyBytes = 200_000;

on("keydown", ".strip a", (step, event) => {
  const strip = step.parentElement;
  const next = {
    ArrowLeft: step.previousElementSibling, ArrowRight: step.nextElementSibling,
    ArrowUp: step.previousElementSibling, ArrowDown: step.nextElementSibling, Home: strip?.firstElementChild, End: strip?.lastElementChild,
  }[event.key];
  if (!(next instanceof HTMLElement) || event.altKey || event.metaKey) return;
  event.preventDefault();
  next.focus();
  next.click();
});

document.addEventListener("toggle", ({ target }) => {
  if (!(target instanceof HTMLDetailsElement) || !target.open) return;
  for (const place of target.querySelectorAll("[data-body-of]")) {
    bodyAt(place.getAttribute("data-body-of") ?? "")
      .catch(() => "The body could not be loaded.")
      .then((text) => (place.textContent = text));
  }
}, true);

/** @param {string} address */
async function bodyAt(address) {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(response.statusText);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part; text.length <= mostBodyBytes && !(part = await reader.read()).done; ) text += part.value;
  void reader.cancel();
  if (text.includes("\0")) return "This body is not text. The card’s file holds it.";
  return text.length > mostBodyBytes ? `${text.slice(0, mostBodyBytes)}\n… The card’s file holds the rest.` : indentJSON(text);
}

/**
 * Lays JSON out token by token, since parsing it would round numbers and reorder keys.
 * @param {string} text
 */
function indentJSON(text) {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const line = () => `\n${"  ".repeat(Math.min(depth, 20))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + line();
    if (token === "}" || token === "]") return depth--, line() + token;
    return { ",": `,${line()}`, ":": ": " }[token] ?? (token.trim() && token);
  });
}

function fitSnapshot() {
  const frame = document.querySelector(".dom iframe");
  const holder = frame?.parentElement;
  if (!(frame instanceof HTMLIFrameElement) || !holder) return;
  const scale = Math.min(1, holder.clientWidth / Number(frame.width));
  frame.style.scale = String(scale);
  holder.style.height = `${Number(frame.height) * scale}px`;
}

/** @type {Element | null} */
let centred = null;
function centreStep() {
  const step = document.querySelector(".strip [aria-current]");
  const strip = step?.parentElement;
  if (!(step instanceof HTMLElement) || !strip || step === centred) return;
  // On a phone the strip is a list.
  const [left, top] = [step.offsetLeft - (strip.clientWidth - step.offsetWidth) / 2, step.offsetTop - (strip.clientHeight - step.offsetHeight) / 2];
  strip.scrollTo({ left, top, behavior: centred ? "smooth" : "instant" });
  centred = step;
}

on("click", "[data-annotate]", async (button) => {
  const picture = document.querySelector(".picture img");
  if (!(picture instanceof HTMLImageElement)) return;
  const target = JSON.parse(button.dataset.annotate ?? "");
  await picture.decode();
  const box = await drawBox(picture, picture.naturalWidth, picture.naturalHeight);
  if (box && (await askNote((note) => rest("POST", "/v1/annotations", { ...target, box, note })))) {
    toast("Note saved");
    await show();
  }
  button.focus();
});

// An agent's link asks for a note, as soon as there is a picture to draw on.
let asked = new URLSearchParams(location.search).has("annotate");

function settle() {
  fitSnapshot();
  centreStep();
  const button = document.querySelector("[data-annotate]");
  if (asked && button instanceof HTMLElement) {
    asked = false;
    button.click();
  }
}
document.addEventListener("updated", settle);
addEventListener("resize", () => {
  centred = null;
  settle();
});
settle();
