// Sorting the library, and running or deleting several of its cards.
import { show } from "./follow.js";
import { busy, on, rest, toast } from "./ui.js";

const boxes = () => [...document.querySelectorAll(".pick")].filter((box) => box instanceof HTMLInputElement);
const picked = () => boxes().filter((box) => box.checked);
const cards = (/** @type {number} */ count) => (count === 1 ? "1 card" : `${count} cards`);

function showCount() {
  const { length } = picked();
  document.getElementById("selection")?.toggleAttribute("hidden", length === 0);
  document.getElementById("selected")?.replaceChildren(`${cards(length)} selected`);
}
on("change", ".pick", showCount);
document.addEventListener("updated", showCount);

on("click", "[data-pick]", (button) => {
  for (const box of boxes()) box.checked = button.dataset.pick === "all";
  showCount();
});

on("change", "#sort", (select) => {
  const query = new URLSearchParams(location.search);
  query.delete("cursor");
  if (select instanceof HTMLSelectElement) query.set("sort", select.value);
  void show(`/?${query}`);
});

on("click", "#run-picked", (button) => busy(button, async () => {
  for (const box of picked()) await rest("POST", "/v1/runs", { card: box.value });
  location.assign("/runs");
}));

on("click", "#delete-picked", (button) => busy(button, async () => {
  const doomed = picked();
  if (!confirm(`Delete ${cards(doomed.length)} for good? All revisions go, with their runs, experiments, notes, links and baselines.`)) return;
  for (const box of doomed) await rest("DELETE", `/v1/cards/${box.value}?all_revisions=true`);
  toast(`Deleted ${cards(doomed.length)}`);
  await show();
}));
