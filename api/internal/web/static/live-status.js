// Shows how a stage stands. All of its text comes from the page or the card, and is set as text.
/** @import { Status, Step } from "./live-socket.js" */
import { element, show } from "./live-dom.js";

/** @type {Record<string, string>} */
const tones = { ok: "good", failed: "bad", stopped: "warn" };

/** @param {string} text @param {string} [detail] */
function line(text, detail) {
  const item = document.createElement("li");
  const words = item.appendChild(document.createElement("span"));
  words.textContent = text;
  if (detail) words.appendChild(document.createElement("small")).textContent = detail;
  return item;
}

/** @param {number} number @param {boolean} removed */
function removeButton(number, removed) {
  const button = Object.assign(document.createElement("button"), { className: "button small quiet push", textContent: removed ? "Restore" : "Remove" });
  button.ariaLabel = `${button.textContent} step ${number}`;
  Object.assign(button.dataset, { edit: removed ? "restore" : "remove", number });
  return button;
}

/** @param {Step[]} steps @param {number} done @param {boolean} editable */
function showSteps(steps, done, editable) {
  const list = element("steps");
  const lines = steps.map(({ action, text, status, detail, removed = false }, index) => {
    const item = line(text, detail);
    item.className = action === "manual" ? "warn" : (tones[status ?? ""] ?? "waiting");
    item.classList.toggle("removed", removed);
    if (editable) item.append(removeButton(index + 1, removed));
    if (index === done) item.ariaCurrent = "step";
    return item;
  });
  const moved = list.dataset.done !== String(done);
  // A line that stays keeps the focus, and a click that has begun on it.
  const old = [...list.children];
  lines.forEach((item, index) => {
    if (old[index]?.isEqualNode(item)) lines[index] = /** @type {HTMLLIElement} */ (old[index]);
    else if (old[index]) old[index].replaceWith(item);
    else list.append(item);
  });
  for (const extra of old.slice(lines.length)) extra.remove();
  list.dataset.done = String(done);
  const latest = lines[Math.min(done, lines.length - 1)];
  if (moved && latest) list.scrollTop += latest.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom + 6;
}

/** @param {string} id @param {string} countID @param {number} count @param {HTMLElement[]} lines the latest of count */
function showLatest(id, countID, count, lines) {
  const list = document.getElementById(id);
  if (!list) return;
  element(countID).textContent = String(count);
  show(`#${countID}`, count > 0);
  if (list.textContent === lines.map((item) => item.textContent).join("")) return;
  list.replaceChildren(...lines);
  list.scrollTop = list.scrollHeight;
}

/** @param {Status} status */
function showLatestMiss({ misses, miss_count: count }) {
  const miss = misses.at(-1);
  show("#latest-miss", Boolean(miss));
  if (!miss) return;
  element("latest-miss-count").textContent = `${count} ${count === 1 ? "request" : "requests"} missed the card`;
  element("latest-miss-text").textContent = `${miss.method} ${miss.url.replace(/^\w+:\/\/[^/]*/, "")}`;
}

/** @param {Status} status */
function showTabs({ tabs, tab, driving }) {
  const open = tabs.flatMap((url, index) => {
    const button = Object.assign(document.createElement("button"), { textContent: url.replace(/^https?:\/\//, ""), disabled: !driving });
    button.dataset.tab = String(index);
    if (index === tab) button.ariaCurrent = "page";
    return url ? [button] : [];
  });
  element("tabs").replaceChildren(...open);
  show("#tabs", open.length > 1);
  const address = document.querySelector("#address input");
  if (address instanceof HTMLInputElement && address !== document.activeElement) address.value = tabs[tab];
}

/** @param {string} text @param {string} tone */
export function showMode(text, tone) {
  const mode = element("mode");
  if (mode.textContent !== text) Object.assign(mode, { textContent: text, className: `badge ${tone}` });
}

/** @param {boolean} driving */
export function showControl(driving) {
  show("[data-when=driving]", driving);
  for (const control of document.querySelectorAll("[data-needs-control]")) control.toggleAttribute("disabled", !driving);
  element("screen").classList.toggle("driving", driving);
}

/** @param {Status} status @param {boolean} recording */
export function showStatus(status, recording) {
  const { driving, paused, playing, state, steps } = status;
  const done = steps.filter((step) => step.status).length;
  if (!driving) showMode("Watching", "");
  else if (recording) showMode("Recording", "bad");
  else if (playing) showMode("Playing", "info");
  else showMode(paused ? "Paused" : "Live", paused ? "warn" : "good");
  showControl(driving);
  show("#take", !driving);
  show("#pause", driving && !paused);
  show("#run, #frame", paused);
  show("[data-needs-steps]", driving && state === "ready" && done < steps.length);
  for (const button of document.querySelectorAll("[data-needs-steps]")) button.ariaBusy = String(playing);
  show("#banner", state !== "ready");
  show("#resume", driving && state === "paused");
  const { reason = "" } = status;
  element("reason").textContent = state === "paused" ? `Do this in the page: ${reason.replace(/^manual /, "")}` : `The journey stopped: ${reason}`;
  element("progress").textContent = recording ? String(steps.filter((step) => !step.removed).length) : `${done} of ${steps.length}`;
  showSteps(steps, done, recording && driving);
  showTabs(status);
  showLatestMiss(status);
  showLatest("misses", "miss-count", status.miss_count, status.misses.map((miss) => line(`${miss.method} ${miss.url}`, miss.reason)));
  showLatest("errors", "error-count", status.error_count, status.errors.map((text) => line(text.slice(0, 500))));
}
