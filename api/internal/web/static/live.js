// The live page: one stage, watched or driven.
/** @import { StageEvent, Status } from "./live-socket.js" */
import { askNote, drawBox } from "./annotate.js";
import { askCheck, isPicking, offerAdditions, showPeeked } from "./live-checks.js";
import { element, show } from "./live-dom.js";
import { forwardKeyboard, forwardPointer } from "./live-input.js";
import { answer } from "./live-questions.js";
import { connect } from "./live-socket.js";
import { showControl, showMode, showStatus } from "./live-status.js";
import { busy, on, rest, toast } from "./ui.js";

const { base = "", back = "", ...flags } = element("live").dataset;
const recording = "recording" in flags;
const canvas = element("picture-of-page", HTMLCanvasElement);
const keys = element("keys", HTMLTextAreaElement);
element("screen").style.setProperty("--width", `${canvas.width}px`);
element("screen").style.setProperty("--shape", String(canvas.width / canvas.height));

/** @type {Status | undefined} */
let status;
let wantsControl = "drives" in flags;
let hasSteps = false;
let annotating = false;
let annotatesAtOnce = new URLSearchParams(location.search).has("annotate");
/** Set once this page has ended the stage itself. */
let leaving = false;

const send = connect(base, canvas, {
  opened() {
    if (wantsControl) send({ kind: "control" });
    show("[data-when=connected]", true);
  },
  drawn() {
    show("#curtain", false);
    if (annotatesAtOnce) annotate();
    annotatesAtOnce = false;
  },
  dropped: () => cover("Reconnecting", "The connection dropped. Trying again…"),
  gone: () => leaving || location.reload(),
  event: hear,
});

/** @param {StageEvent} event */
function hear(event) {
  if (event.status) {
    if (status?.driving && !event.status.driving && wantsControl) {
      wantsControl = false;
      toast("Another window has taken control.");
    }
    status = event.status;
    hasSteps = status.steps.length > 0;
    showStatus(status, recording);
    showHint();
  }
  if (event.page_ms !== undefined) element("clock").textContent = `${(event.page_ms / 1000).toFixed(status?.paused ? 3 : 1)} s`;
  if (event.question) answer(event.question, send);
  if (event.peeked) showPeeked(event.peeked);
  if (event.picked) askCheck(event.picked, send);
  // A page on plain HTTP has no clipboard.
  if (event.copied) navigator.clipboard?.writeText(event.copied).catch(() => toast(new Error("Your browser did not allow the copy.")));
  if (event.refusal) toast(new Error(event.refusal));
  if (event.ended) end(event.ended);
}

/** @param {string} mode @param {string} text */
function cover(mode, text) {
  status = undefined;
  showMode(mode, "");
  showControl(false);
  show("#take, #banner, #run, #frame, [data-needs-steps], [data-when=connected]", false);
  show("#curtain", true);
  element("curtain-text").textContent = text;
  element("hint").textContent = "";
}

/** @param {string} why */
function end(why) {
  if (leaving) return;
  cover("Closed", why);
  show("#waiting", false);
  show("#again", true);
  show("#rescue", hasSteps);
  if (recording && why.startsWith("The stage was closed")) showDraft();
  if ("guest" in flags) void leaveWithLink();
}

/** A recording that has ended is a draft, which this address shows unless the command that served it has ended too. */
function showDraft() {
  const commandEndsMS = back ? 0 : 5000;
  setTimeout(() => fetch(base).then(() => location.reload(), () => {}), commandEndsMS);
}

/** A closed stage still shows its last picture and its steps, which must go when the link does. */
async function leaveWithLink() {
  const alive = await fetch(`${back}/alive`).then(({ status }) => status !== 404, () => true);
  if (alive) setTimeout(leaveWithLink, 2000);
  else location.reload();
}

function showHint() {
  let hint = "You are watching, which changes nothing on the stage.";
  if (isPicking()) hint = "Click the element to check, or aim with the arrow keys and press Enter. Escape cancels.";
  else if (status?.paused) hint = "The clock stands still. A click or a key moves it on by one frame.";
  else if (status?.driving && matchMedia("(pointer: coarse)").matches) hint = "Tap to click, swipe to scroll, and pinch to zoom. “Keyboard” lets you type.";
  else if (status?.driving) hint = "Click, scroll and type in the page. Shift+Escape gives your keyboard back.";
  element("hint").textContent = hint;
}

async function annotate() {
  if (annotating) return;
  annotating = true;
  // The note must be kept with the picture that it was drawn on.
  const holds = status?.driving && !recording && !status.paused;
  if (holds) send({ kind: "pause" });
  const box = await drawBox(canvas, canvas.width, canvas.height);
  if (box) await askNote((note) => rest("POST", `${base}/notes`, { box, note }));
  if (holds) send({ kind: "run" });
  annotating = false;
}

/** @param {HTMLElement} button @param {string} path @param {() => void} then */
function leave(button, path, then) {
  return busy(button, async () => {
    leaving = true;
    try {
      await rest("POST", `${base}/${path}`);
      then();
    } catch (error) {
      leaving = false;
      throw error;
    }
  });
}

forwardPointer(canvas, keys, send, () => Boolean(status?.driving) && !annotating && !isPicking());
forwardKeyboard(keys, send);
if (recording) offerAdditions(send, showHint);

on("click", "[data-send]", ({ dataset: { send: kind = "" } }) => {
  if (kind === "control" || kind === "watch") wantsControl = kind === "control";
  send({ kind });
});
on("click", "[data-tab]", (button) => send({ kind: "tab", tab: Number(button.dataset.tab) }));
on("click", "[data-edit]", ({ dataset: { edit: kind = "", number } }) => send({ kind, number: Number(number) }));
on("click", "#undo", () => {
  const number = 1 + (status?.steps.findLastIndex((step) => !step.removed) ?? -1);
  if (number) send({ kind: "remove", number });
});
on("click", "#keyboard", () => keys.focus());
on("click", "#annotate", annotate);
on("click", "#stop", (button) => leave(button, "stop", () => location.assign(base)));
on("click", "[data-end]", (button) => leave(button, "close", () => {
  if (back) location.assign(back);
  cover("Closed", "The stage is closed. You can close this tab.");
  show("#waiting", false);
}));
on("submit", "#address", (form, event) => {
  event.preventDefault();
  const typed = form.querySelector("input")?.value.trim() ?? "";
  send({ kind: "goto", text: typed.startsWith("/") ? new URL(typed, status?.tabs[status.tab]).href : typed });
  keys.focus({ preventScroll: true });
});
on("submit", "form[method=post]", () => { leaving = true; });
