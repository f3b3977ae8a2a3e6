// Starting a harden or a shrink.
import { show } from "./follow.js";
import { busy, on, rest } from "./ui.js";

/** @param {FormDataEntryValue | null} chosen */
const textOf = async (chosen) => (chosen instanceof File && chosen.name ? chosen.text() : undefined);

/** @param {FormData} fields */
async function hardenOptions(fields) {
  const [openapi, variants] = [await textOf(fields.get("openapi")), await textOf(fields.get("variants"))];
  if (openapi === "") throw new Error("The OpenAPI file is empty. Choose the one that describes the card's API.");
  try {
    return { only: fields.getAll("only"), openapi, variants: variants === undefined ? undefined : JSON.parse(variants) };
  } catch (cause) {
    throw new Error(`The file of your own variants is not JSON: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/** @param {FormData} fields */
const shrinkOptions = (fields) => ({ app_is_fixed: fields.has("app_is_fixed"), keep_answers: fields.has("keep_answers") });

on("submit", "[data-experiment]", (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement)) return;
  const { experiment, card } = form.dataset;
  const fields = new FormData(form);
  void busy(event.submitter, async () => {
    const own = experiment === "harden" ? await hardenOptions(fields) : shrinkOptions(fields);
    const { id } = await rest("POST", `/v1/experiments/${experiment}`, { card, options: { app: fields.get("app") }, budget: Number(fields.get("budget")), ...own });
    form.querySelector("details")?.removeAttribute("open");
    await show(`?shown=${id}`);
    // On a phone the result lies below both forms.
    const result = document.getElementById(`experiment-${id}`);
    result?.focus();
    result?.scrollIntoView();
  });
});
