// The planted app without its faults.
const show = (id, text) => { document.getElementById(id).textContent = text; };

async function get(url, read) {
  try {
    const response = await fetch(url);
    return response.ok ? await response[read]() : null;
  } catch {
    return null;
  }
}

document.getElementById("search").addEventListener("input", async ({ target }) => {
  const query = target.value;
  const result = await get(`/api/search?q=${query}`, "text");
  if (query === target.value) show("result", result ?? "The search failed");
});

const orders = await get("/api/orders", "json");
if (orders) {
  show("latest", `Latest: ${orders[0]?.note ?? "no note"}`);
  for (const order of orders) {
    const item = document.createElement("li");
    item.textContent = order.note?.trim() ?? "no note";
    document.getElementById("orders").append(item);
  }
} else {
  show("latest", "The orders could not be loaded");
}
