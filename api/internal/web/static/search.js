// Searching as the visitor types.
import { show } from "./follow.js";
import { on } from "./ui.js";

on("input", ".search input", (field) => {
  if (!(field instanceof HTMLInputElement)) return;
  const wanted = Object.entries({ q: field.value, sort: new URLSearchParams(location.search).get("sort") ?? "" }).filter(([, value]) => value);
  void show(location.pathname + (wanted.length ? `?${new URLSearchParams(wanted)}` : ""));
});
