// Sharing and renaming a card, and following its revisions.
import { show } from "./follow.js";
import { busy, on, rest, showTrouble, toast } from "./ui.js";

/**
 * @param {Element} form
 * @param {{url?: string, local_only?: boolean}} share empty before there is one
 */
function showLink(form, { url: link = "", local_only: local }) {
  form.querySelector("[data-local]")?.toggleAttribute("hidden", !local);
  form.querySelectorAll("[data-before]").forEach((part) => part.toggleAttribute("hidden", Boolean(link)));
  form.querySelector("[data-after]")?.toggleAttribute("hidden", !link);
  showTrouble(form, null);
  form.querySelector("pre")?.replaceChildren(link);
}

on("click", "[data-open=share]", () => document.querySelectorAll("[data-share]").forEach((form) => showLink(form, {})));

on("submit", "[data-share]", (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement)) return;
  void busy(event.submitter, async () => {
    try {
      showLink(form, await rest("POST", `/v1/cards/${form.dataset.share}/shares`, Object.fromEntries(new FormData(form))));
      form.reset();
      form.querySelector("button")?.focus();
      await show();
    } catch (error) {
      showTrouble(form, error);
    }
  });
});

on("submit", "[data-rename]", (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement)) return;
  void busy(form.querySelector(".primary"), async () => {
    try {
      const { id } = await rest("POST", `/v1/cards/${form.dataset.rename}/revisions`, { name: new FormData(form).get("name"), if_newest: true });
      form.closest("dialog")?.close();
      toast("Card renamed");
      await show(location.pathname.replace(/^\/cards\/\w+/, `/cards/${id}`));
    } catch (error) {
      showTrouble(form, error);
    }
  });
});

// Whoever looks at the newest revision goes on doing so. An experiment's result belongs to the one that it ran on.
if (!document.getElementById("newer") && !location.pathname.endsWith("/experiments")) {
  const moveOn = () => {
    const newer = document.getElementById("newer")?.getAttribute("href");
    if (newer && !document.querySelector("dialog[open]")) void show(newer);
  };
  document.addEventListener("updated", moveOn);
  document.addEventListener("close", moveOn, true);
}
