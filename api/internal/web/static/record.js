// Saving or discarding a draft.
import { element, show } from "./live-dom.js";
import { busy, on, rest } from "./ui.js";

const form = element("save", HTMLFormElement);
/** What has been written in the form outlasts a reload. */
const writtenKey = `review ${element("review").dataset.base}`;
for (const [name, text] of Object.entries(JSON.parse(sessionStorage.getItem(writtenKey) ?? "{}"))) {
  Object.assign(form.elements.namedItem(name) ?? {}, { value: text });
}
form.addEventListener("input", () => sessionStorage.setItem(writtenKey, JSON.stringify(Object.fromEntries(new FormData(form)))));

/**
 * The command that opened this page ends with the draft, and its server may too.
 * @param {string} title
 * @param {string} ownerPage
 */
function finish(title, ownerPage) {
  sessionStorage.removeItem(writtenKey);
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
  const { name, ...bug } = Object.fromEntries(new FormData(form));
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
