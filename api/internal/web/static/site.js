import { show } from "./follow.js";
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

// A button with data-call makes that REST call, and then goes to data-then and the answer's id.
on("click", "[data-call]", (button) => {
  const { call = "", body, confirm: question, done, then } = button.dataset;
  if (button.ariaBusy === "true" || (question && !confirm(question))) return;
  void busy(button, async () => {
    const [method, path] = call.split(" ");
    const answer = await rest(method, path, body && JSON.parse(body));
    if (done) toast(done);
    if (then) location.assign(then + (answer?.id ?? answer?.card.id ?? ""));
    else await show();
  });
});

on("click", "a[data-swap]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  void show(link.getAttribute("href") ?? "").then(() => {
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
});
addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));
