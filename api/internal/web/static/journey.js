// Adding, changing and removing a journey's steps.
import { show } from "./follow.js";
import { busy, on, rest, showTrouble, toast } from "./ui.js";

const example = JSON.stringify({ action: "expect", name: "total", selector: "#total", text: "$42.00" }, null, 2);

/** The text of a step that lost to another edit, which the editor offers again. @type {{op?: string, at: string, text: string} | undefined} */
let unsaved;

/**
 * @param {HTMLFormElement} form
 * @param {{op?: string, at: number, step?: unknown}} edit
 */
async function revise(form, edit) {
  const revision = await rest("POST", `/v1/cards/${form.dataset.card}/revisions`, { edits: [edit], if_newest: form.dataset.newest === "true" });
  form.closest("dialog")?.close();
  toast("Saved as a new revision");
  await show(`/cards/${revision.id}/journey`);
}

on("click", "[data-edit]", (button) => {
  const form = document.querySelector("#editor form");
  const { edit: op, at, step } = button.dataset;
  if (!(form instanceof HTMLFormElement)) return;
  // Whoever opened an older revision means to branch from it.
  form.dataset.newest = String(!document.getElementById("newer"));
  if (op === "remove") {
    if (confirm(`Remove step ${at}? The card keeps this revision too.`)) void busy(button, () => revise(form, { op, at: Number(at) }));
    return;
  }
  form.dataset.op = op;
  Object.assign(form.at, { value: at, readOnly: op === "replace" });
  form.step.value = step ? JSON.stringify(JSON.parse(step), null, 2) : example;
  if (unsaved && unsaved.op === op && (op === "insert" || unsaved.at === at)) form.step.value = unsaved.text;
  unsaved = undefined;
  showTrouble(form, null);
  form.closest("dialog")?.showModal();
  form.step.focus();
});

on("submit", "#editor form", (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement)) return;
  if (!form.closest("dialog")?.open) return;
  void busy(form.querySelector(".primary"), async () => {
    try {
      await revise(form, { op: form.dataset.op, at: Number(form.at.value), step: JSON.parse(form.step.value) });
    } catch (error) {
      const lost = error instanceof Error && error.cause === 409;
      unsaved = lost ? { op: form.dataset.op, at: form.at.value, text: form.step.value } : undefined;
      showTrouble(form, lost ? `${error.message}. Cancel shows that revision, and your text will be here when you open the editor again.` : error);
    }
  });
});
