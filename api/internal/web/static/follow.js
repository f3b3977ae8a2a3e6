// Keeps a page up to date. The server holds each request until the page has changed.
import { morph } from "./morph.js";

const main = document.querySelector("main");
let asking = new AbortController();

/**
 * Shows another address of the same page, or the same one anew, and follows it from then on.
 * @param {string} [address]
 */
export async function show(address) {
  if (!main?.dataset.version) return;
  if (address) history.replaceState(null, "", address);
  asking.abort();
  const { signal } = (asking = new AbortController());
  await update("", signal);
  void keepUp(signal);
}

/** @param {AbortSignal} signal */
async function keepUp(signal) {
  while (main?.dataset.version && !signal.aborted && !document.hidden) await update(main.dataset.version, signal);
}

/**
 * @param {string} seen
 * @param {AbortSignal} signal
 */
async function update(seen, signal) {
  try {
    const response = await fetch(location.href, { signal, headers: { Accept: "text/html", "Reprobox-Seen": seen } });
    if (response.redirected || response.status === 404) {
      // The visitor is signed out, or what the page showed is gone.
      asking.abort();
      return location.reload();
    }
    if (!response.ok) throw new Error(response.statusText);
    document.body.classList.remove("offline");
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!main || !fresh || signal.aborted) return;
    morph(main, fresh);
    document.dispatchEvent(new Event("updated"));
  } catch {
    if (signal.aborted) return;
    document.body.classList.add("offline");
    await new Promise((resume) => setTimeout(resume, 2000));
  }
}

// A browser has few connections to a host, so a hidden page gives its own back.
document.addEventListener("visibilitychange", () => (document.hidden ? asking.abort() : void show()));
void keepUp(asking.signal);
