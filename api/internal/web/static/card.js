// Sharing a card, and following its revisions.
import { show } from "./follow.js";
import { busy, on, rest, showTrouble } from "./ui.js";

/**
 * @param {Element} form
 * @param {string} link empty before there is one
 */
function showLink(form, link) {
  form.querySelectorAll("[data-before]").forEach((part) => part.toggleAttribute("hidden", Boolean(link)));
  form.querySelector("[data-after]")?.toggleAttribute("hidden", !link);
  showTrouble(form, null);
  form.querySelector("pre")?.replaceChildren(link);
}

on("click", "[data-open=share]", () => document.querySelectorAll("[data-share]").forEach((form) => showLink(form, "")));

on("submit", "[data-share]", (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement)) return;
  void busy(event.submitter, async () => {
    try {
      showLink(form, (await rest("POST", `/v1/cards/${form.dataset.share}/shares`, Object.fromEntries(new FormData(form)))).url);
      form.querySelector("button")?.focus();
      await show();
    } catch (error) {
      showTrouble(form, error);
    }
  });
});

// Whoever looks at the newest revision goes on doing so. An experiment's result belongs to the one that it ran on.
if (!document.getElementById("newer") && !location.pathname.endsWith("/experiments")) {
  document.addEventListener("updated", () => {
    const newer = document.getElementById("newer")?.getAttribute("href");
    if (newer && !document.querySelector("dialog[open]")) void show(newer);
  });
}
