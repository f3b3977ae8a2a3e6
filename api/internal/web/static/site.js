import { hold, show } from "./follow.js";
import { withKey } from "./key.js";
import { busy, on, rest, toast } from "./ui.js";

on("click", "[data-copy]", async (button) => {
  const source = button.previousElementSibling;
  if (!source) return;
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    toast("Copied");
  } catch {
    // A page on plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(source);
    toast(document.execCommand("copy") ? "Copied" : "Selected; copy it with your keyboard");
  }
});

// A button with data-call makes that REST call. It then goes to data-then and the id of what
// was made, or to data-leave if the call takes away what the page shows.
on("click", "[data-call]", (button) => {
  const { call = "", body, confirm: question, done, then, leave } = button.dataset;
  if (button.ariaBusy === "true" || (question && !confirm(question))) return;
  void busy(button, async () => {
    const [method, path] = call.split(" ");
    if (leave) hold();
    const answer = await rest(method, path, body && JSON.parse(body)).catch((error) => {
      void show();
      throw error;
    });
    if (leave) {
      sessionStorage.setItem("done", done ?? "");
      location.replace(leave);
    } else if (then) location.assign(then + (answer.id ?? answer.card.id));
    else {
      if (done) toast(done);
      return show();
    }
    // The button stays busy until the page is left, so that a second click does nothing.
    await new Promise((back) => addEventListener("pageshow", back, { once: true }));
  });
});

// A link's page needs no storage, which its holder's browser may block.
if ("role" in document.body.dataset && sessionStorage.getItem("done")) {
  toast(sessionStorage.getItem("done"));
  sessionStorage.removeItem("done");
}

// A download is no page, and so has no script that would ask again with the key.
for (const type of /** @type {const} */ (["click", "auxclick", "contextmenu"])) {
  on(type, "a[href^='/v1/']", (link) => link.setAttribute("href", withKey(link.getAttribute("href") ?? "")));
}

on("click", "a[data-swap]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = new URL(link.getAttribute("href") ?? "", location.href);
  const experiment = new URLSearchParams(location.search).get("experiment");
  if (experiment) address.searchParams.set("experiment", experiment);
  void show(address.href).then(() => {
    if (!link.closest("#film")) document.getElementById("film")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
});

on("click", "[data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open ?? "");
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
});
on("click", "[data-close]", (button) => button.closest("dialog")?.close());

// A form that opens a browser takes a moment, and must not be sent twice meanwhile.
addEventListener("submit", (event) => {
  if (event.defaultPrevented || !(event.target instanceof HTMLFormElement) || event.target.method !== "post") return;
  if (event.submitter?.ariaBusy === "true") event.preventDefault();
  event.submitter?.setAttribute("aria-busy", "true");
  event.target.action = withKey(event.target.action);
});
addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));
