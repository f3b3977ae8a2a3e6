import { call } from "./api.js";
import { find, onSubmit, stamp } from "./dom.js";
import { discount, money } from "./totals.js";

/** @type {{product: import("./api.js").Product, count: number}[]} */
let lines = JSON.parse(localStorage.getItem("basket") ?? "[]");
/** @type {import("./totals.js").Coupon | null} */
let coupon = JSON.parse(localStorage.getItem("coupon") ?? "null");

/** @param {import("./api.js").Product} product */
export function add(product) {
  const line = lines.find((other) => other.product.id === product.id);
  if (line) line.count++;
  else lines.push({ product, count: 1 });
  update();
}

function showCalculating() {
  find("#total").textContent = "Calculating…";
  find("#total").ariaBusy = "true";
  find("#checkout").toggleAttribute("disabled", true);
}

export function update() {
  localStorage.setItem("basket", JSON.stringify(lines));
  localStorage.setItem("coupon", JSON.stringify(coupon));
  showCalculating();

  find("#lines").replaceChildren(
    ...lines.map(({ product, count }) => {
      const row = stamp("#line", product);
      find(".note", row).textContent = `${count} × ${money(product.cents)}`;
      find(".price", row).textContent = money(count * product.cents);
      return row;
    }),
  );
  const subtotal = lines.reduce((sum, { product, count }) => sum + count * product.cents, 0);
  find("#subtotal").textContent = money(subtotal);
  find("#applied").textContent = coupon ? `${coupon.code} applied: ${coupon.label}` : "";

  const off = Math.min(subtotal, discount(subtotal, coupon));
  find("#discount").textContent = off ? `−${money(off)}` : "–";
  find("#total").textContent = money(subtotal - off);
  find("#total").ariaBusy = "false";
  find("#checkout").toggleAttribute("disabled", lines.length === 0);
}

onSubmit("#coupon", async (form) => {
  showCalculating();
  find("#coupon-error").textContent = "";
  const code = String(form.get("coupon")).trim().toUpperCase();
  coupon = await call(`coupons/${encodeURIComponent(code)}`).catch((error) => {
    find("#coupon-error").textContent = error.message;
    return null;
  });
  update();
});

find("#checkout").addEventListener("click", () => {
  lines = [];
  coupon = null;
  update();
  find("#applied").textContent = "Thank you. Your plants are on their way.";
});
