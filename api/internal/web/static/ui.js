// What every page's script needs: REST, messages, and delegated events.
import { keyHeader } from "./key.js";

/**
 * Calls the appliance. A refusal is thrown with the problem's own words.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body] a file, a form, or a value to send as JSON
 * @returns {Promise<any>}
 */
export async function rest(method, path, body) {
  const raw = body === undefined || body instanceof Blob || body instanceof FormData;
  const response = await fetch(path, {
    method,
    body: raw ? body : JSON.stringify(body),
    headers: raw ? keyHeader() : { ...keyHeader(), "Content-Type": "application/json" },
  }).catch(() => {
    throw new Error("The appliance does not answer. Check that it is running, and try again.");
  });
  const answer = await response.json().catch(() => null);
  if (response.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  if (!response.ok) throw new Error(answer?.detail ?? `The appliance answered ${response.status}.`, { cause: response.status });
  return answer;
}

/** @param {unknown} message a text or an error */
function sentence(message) {
  const text = message instanceof Error ? message.message : String(message ?? "");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Shows a message for a few seconds, and an error for longer.
 * @param {unknown} message
 */
export function toast(message) {
  const line = document.createElement("p");
  const failed = message instanceof Error;
  line.textContent = sentence(message);
  line.classList.toggle("bad", failed);
  document.getElementById("toasts")?.append(line);
  setTimeout(() => line.remove(), failed ? 12000 : 2500);
}

/**
 * Handles an event on every element that fits a selector, now or later.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/**
 * Marks a button as busy while work goes on, and shows the work's error.
 * @param {Element | null} button
 * @param {() => Promise<unknown>} work
 */
export async function busy(button, work) {
  if (button?.ariaBusy === "true") return;
  button?.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    toast(error);
  } finally {
    button?.removeAttribute("aria-busy");
  }
}

/**
 * Shows an error inside a dialog's form, where a toast would lie under the dialog.
 * @param {Element} form
 * @param {unknown} error null takes it away
 */
export function showTrouble(form, error) {
  const place = form.querySelector("[role=alert]");
  place?.toggleAttribute("hidden", !error);
  place?.replaceChildren(sentence(error));
}
