// What the extension's pages share.

/** @param {string} id @returns {any} */
export const part = (id) => document.getElementById(id);

/** Makes an element. Its children are nodes or text, never markup. @param {string} tag @param {object} properties @param {(Node | string)[]} children @returns {any} */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} text */
export function tellTrouble(text) {
  Object.assign(part('trouble'), { textContent: text && text[0].toUpperCase() + text.slice(1), hidden: !text });
}

/** A handler that holds its button while it works, and shows what went wrong. @param {() => Promise<unknown>} work */
export const attempt = (work) => async (/** @type {Event} */ event) => {
  event.preventDefault();
  const button = /** @type {HTMLButtonElement} */ (event instanceof SubmitEvent ? event.submitter : event.currentTarget);
  button.disabled = true;
  tellTrouble('');
  await work().catch((error) => tellTrouble(error.message));
  button.disabled = false;
};
