import { on, rest, toast } from "./ui.js";

on("change", ".switch", async (setting) => {
  if (!(setting instanceof HTMLInputElement)) return;
  const { id, checked } = setting;
  try {
    await rest("PATCH", "/v1/settings/agents", { [id]: checked });
    toast("Saved");
  } catch (error) {
    setting.checked = !checked;
    toast(error);
  }
});
