/**
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/**
 * A copy of a template, showing one product.
 * @param {string} selector
 * @param {import("./api.js").Product} product
 */
export function stamp(selector, product) {
  const copy = document.importNode(/** @type {HTMLTemplateElement} */ (find(selector)).content, true);
  find(".art", copy).classList.add(product.id);
  find("use", copy).setAttribute("href", `#${product.id}`);
  find(".name", copy).textContent = product.name;
  return copy;
}

/**
 * @param {string} selector
 * @param {(form: FormData) => Promise<void>} handle
 */
export function onSubmit(selector, handle) {
  const form = /** @type {HTMLFormElement} */ (find(selector));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await handle(new FormData(form));
  });
}
