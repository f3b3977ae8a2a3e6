// Adding, changing and removing a journey's steps.
import { show } from "./follow.js";
import { busy, on, rest, showTrouble, toast } from "./ui.js";

const example = JSON.stringify({ action: "expect", name: "total", selector: "#total", text: "$42.00" }, null, 2);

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
      showTrouble(form, error);
    }
  });
});
