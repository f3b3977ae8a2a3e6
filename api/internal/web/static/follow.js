// Keeps a page up to date. The server holds each request until the page has changed.
import { keyHeader } from "./key.js";
import { morph } from "./morph.js";

const main = document.querySelector("main");
let asking = new AbortController();
let failures = 0;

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

/** Stops following, until the next show. */
export const hold = () => asking.abort();

/** @param {AbortSignal} signal */
async function keepUp(signal) {
  // After a failure the server is asked to answer at once, or it would seem down for as long as it holds the request.
  while (main?.dataset.version && !signal.aborted && !document.hidden) await update(failures ? "" : main.dataset.version, signal);
}

/**
 * @param {string} seen
 * @param {AbortSignal} signal
 */
async function update(seen, signal) {
  try {
    const response = await fetch(location.href, { signal, headers: { ...keyHeader(), Accept: "text/html", "Reprobox-Seen": seen } });
    if (response.redirected || response.status === 404) {
      // The visitor is signed out, or what the page showed is gone.
      hold();
      return location.reload();
    }
    if (!response.ok) throw new Error(response.statusText);
    failures = 0;
    document.body.classList.remove("offline");
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!main || !fresh || signal.aborted) return;
    morph(main, fresh);
    document.dispatchEvent(new Event("updated"));
  } catch {
    // One failure says little: a change of network or a proxy's time limit breaks a held request too.
    if (signal.aborted || ++failures === 1) return;
    document.body.classList.add("offline");
    await new Promise((resume) => setTimeout(resume, 2000));
  }
}

// A browser has few connections to a host, so a hidden page gives its own back.
document.addEventListener("visibilitychange", () => (document.hidden ? hold() : void show()));
void keepUp(asking.signal);
