// Saving or discarding a draft.
import { element, show } from "./live-dom.js";
import { busy, on, rest } from "./ui.js";

/**
 * The command that opened this page ends with the draft, and its server may too.
 * @param {string} title
 * @param {string} ownerPage
 */
function finish(title, ownerPage) {
  if ("owner" in element("review").dataset) {
    location.assign(ownerPage);
    return;
  }
  element("done-title").textContent = title;
  show("#review", false);
  show("#done", true);
  element("done").focus();
}

on("submit", "#save", (_, event) => {
  event.preventDefault();
  const { name, ...bug } = Object.fromEntries(new FormData(element("save", HTMLFormElement)));
  busy(event.submitter, async () => {
    const saved = await rest("POST", `${element("review").dataset.base}/save`, { name, bug });
    finish("The card is saved", `/cards/${saved.id}`);
  });
});

on("click", "#discard", (button) => busy(button, async () => {
  if (!confirm("Discard this draft? Nothing of it is kept.")) return;
  await rest("POST", `${element("review").dataset.base}/close`);
  finish("The recording is discarded", "/");
}));
