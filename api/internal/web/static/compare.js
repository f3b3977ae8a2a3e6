// Picking two runs, and the slider between two frames.
import { on, toast } from "./ui.js";

on("input", ".slider input", (slider) => {
  if (slider instanceof HTMLInputElement) slider.parentElement?.style.setProperty("--split", `${slider.value}%`);
});

on("submit", "#pick", (form, event) => {
  if (form.querySelectorAll(":checked").length === 2) return;
  event.preventDefault();
  toast("Tick exactly two runs");
});
