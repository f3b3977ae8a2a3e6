import { on, toast } from "./ui.js";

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
