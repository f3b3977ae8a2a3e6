// The elements of the live page and of the pages around a recording.

/**
 * @template {typeof HTMLElement} T
 * @param {string} id
 * @param {T} [type]
 * @returns {InstanceType<T>}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {InstanceType<T>} */ (found);
}

/** @param {string} selector @param {boolean} shown */
export function show(selector, shown) {
  for (const found of document.querySelectorAll(selector)) found.toggleAttribute("hidden", !shown);
}

/**
 * Opens a dialog, and tells whether it was accepted.
 * @param {string} id
 * @returns {Promise<boolean>}
 */
export function ask(id) {
  const dialog = element(id, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "accept"), { once: true }));
}
