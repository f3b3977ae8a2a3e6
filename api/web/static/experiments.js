import { show } from "./follow.js";
import { busy, on, rest } from "./ui.js";

on("click", "[data-experiment]", (button) =>
  busy(button, async () => {
    const { id } = await rest("POST", `/v1/experiments/${button.dataset.experiment}`, { card: button.dataset.card });
    await show(`?shown=${id}`);
  }),
);
