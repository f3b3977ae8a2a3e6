// Searching as the visitor types.
import { show } from "./follow.js";
import { on } from "./ui.js";

on("input", ".search input", (field) => {
  if (field instanceof HTMLInputElement) void show(location.pathname + (field.value ? `?${new URLSearchParams({ q: field.value })}` : ""));
});
