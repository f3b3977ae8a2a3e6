// Uploading by button or by drop.
import { busy, on, rest, toast } from "./ui.js";

const picker = /** @type {HTMLInputElement} */ (document.getElementById("files"));
const veil = /** @type {HTMLElement} */ (document.getElementById("drop"));

/**
 * A card is stored as it is. A HAR file becomes a draft, which is reviewed before it is kept.
 * @param {File} file
 * @returns {Promise<string>} the page of what was made
 */
async function upload(file) {
  if (/\.card$/i.test(file.name) || (await file.slice(0, 2).text()) === "PK") return `/cards/${(await rest("POST", "/v1/cards", file)).id}`;
  const form = new FormData();
  form.set("har", file);
  form.set("options", JSON.stringify({ name: file.name.replace(/\.(har|json)$/i, "") }));
  return `/stages/${(await rest("POST", "/v1/imports", form)).id}`;
}

/** @param {File[]} files */
function uploadAll(files) {
  return busy(document.querySelector("[data-upload]"), async () => {
    for (const file of files) {
      try {
        const page = await upload(file);
        if (files.length === 1) location.assign(page);
        else toast(`Uploaded ${file.name}`);
      } catch (error) {
        toast(new Error(`Could not upload ${file.name}: ${error instanceof Error ? error.message : error}`));
      }
    }
  });
}

on("click", "[data-upload]", () => picker.click());
picker.addEventListener("change", () => {
  void uploadAll([...(picker.files ?? [])]);
  picker.value = "";
});

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files") || document.body.dataset.role === "read") return;
  event.preventDefault();
  veil.hidden = false;
});
veil.addEventListener("dragleave", () => (veil.hidden = true));
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  veil.hidden = true;
  void uploadAll([...event.dataTransfer.files]);
});
