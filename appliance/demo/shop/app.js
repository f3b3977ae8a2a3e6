import { call, session, signIn } from "./api.js";
import { add, update } from "./basket.js";
import { find, onSubmit, stamp } from "./dom.js";
import { money } from "./totals.js";

/** @param {import("./api.js").Product} product */
function tile(product) {
  const copy = stamp("#product", product);
  find(".note", copy).textContent = product.note;
  find(".price", copy).textContent = money(product.cents);
  find("button", copy).ariaLabel = `Add ${product.name}`;
  find("button", copy).addEventListener("click", () => add(product));
  return copy;
}

/** @param {Error} [reason] */
function showSignIn(reason) {
  find("#welcome").hidden = false;
  find("#shop").hidden = true;
  find("#sign-in-error").textContent = reason?.message ?? "";
}

/** @param {import("./api.js").Product[]} products */
function showShop(products) {
  find("#welcome").hidden = true;
  find("#shop").hidden = false;
  find("#customer").textContent = `Hello, ${session()?.name}`;
  find("#products").replaceChildren(...products.map(tile));
  update();
}

onSubmit("#sign-in", async (form) => {
  find("#sign-in button").ariaBusy = "true";
  await signIn(form)
    .then(() => call("products"))
    .then(showShop, showSignIn);
  find("#sign-in button").ariaBusy = "false";
});

if (session()) call("products").then(showShop, showSignIn);
else showSignIn();
