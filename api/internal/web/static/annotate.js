// Drawing a box on a picture, and writing the note that goes with it. It needs annotate.css.
import { showTrouble } from "./ui.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = document.createElement(/** @type {string} */ (tag));
  Object.assign(made, properties).append(...children);
  return /** @type {HTMLElementTagNameMap[K]} */ (made);
}

/**
 * Lets the visitor draw a box over a picture, by pointer or by keyboard.
 * @param {HTMLElement} picture
 * @param {number} width the picture's own size, which the box is measured in
 * @param {number} height
 * @returns {Promise<Box | null>} null when they give up
 */
export function drawBox(picture, width, height) {
  const help = "Drag a box around what is wrong, or move one with the arrow keys, size it with Shift, and press Enter.";
  const outline = element("div", { className: "outline", hidden: true });
  const cancel = element("button", { type: "button", className: "button small" }, "Cancel");
  const surface = element("div", { className: "surface", tabIndex: 0, role: "application", ariaLabel: help }, outline);
  const hint = element("p", { className: "drawing-hint" }, element("span", {}, help), cancel);
  picture.scrollIntoView({ block: "center" });
  const place = () => {
    const at = picture.getBoundingClientRect();
    Object.assign(surface.style, { left: `${at.left + scrollX}px`, top: `${at.top + scrollY}px`, width: `${at.width}px`, height: `${at.height}px` });
  };
  const resized = new ResizeObserver(place);
  resized.observe(document.body);
  place();
  document.body.append(surface, hint);
  surface.focus({ preventScroll: true });

  // The corners are shares of the picture's width and height.
  let [from, to] = [[0.4, 0.4], [0.6, 0.6]];
  const within = (/** @type {number} */ share) => Math.min(1, Math.max(0, share));
  const measure = (/** @type {number} */ w, /** @type {number} */ h) => ({
    x: Math.min(from[0], to[0]) * w, y: Math.min(from[1], to[1]) * h, width: Math.abs(to[0] - from[0]) * w, height: Math.abs(to[1] - from[1]) * h,
  });
  const paint = () => {
    const box = measure(100, 100);
    outline.hidden = false;
    Object.assign(outline.style, { left: `${box.x}%`, top: `${box.y}%`, width: `${box.width}%`, height: `${box.height}%` });
  };
  const pointOf = (/** @type {PointerEvent} */ event) => {
    const at = surface.getBoundingClientRect();
    return [within((event.clientX - at.left) / at.width), within((event.clientY - at.top) / at.height)];
  };

  return new Promise((resolve) => {
    const end = (/** @type {Box | null} */ box) => {
      resized.disconnect();
      surface.remove();
      hint.remove();
      resolve(box);
    };
    const accept = () => {
      const box = measure(width, height);
      if (box.width < 3 || box.height < 3) return;
      end({ x: Math.round(box.x), y: Math.round(box.y), width: Math.round(box.width), height: Math.round(box.height) });
    };
    cancel.onclick = () => end(null);
    surface.onpointerdown = (event) => {
      surface.setPointerCapture(event.pointerId);
      from = to = pointOf(event);
    };
    surface.onpointermove = (event) => {
      if (!surface.hasPointerCapture(event.pointerId)) return;
      to = pointOf(event);
      paint();
    };
    surface.onpointerup = accept;
    surface.onkeydown = (event) => {
      const move = { ArrowLeft: [-0.02, 0], ArrowRight: [0.02, 0], ArrowUp: [0, -0.02], ArrowDown: [0, 0.02] }[event.key];
      if (event.key === "Escape") end(null);
      else if (event.key === "Enter") accept();
      else if (!move) return;
      event.preventDefault();
      if (!move) return;
      to = to.map((share, axis) => within(share + move[axis]));
      if (!event.shiftKey) from = from.map((share, axis) => within(share + move[axis]));
      paint();
    };
  });
}

/**
 * Asks for a note. The dialog stays, with its text, until save has succeeded.
 * @param {(note: string) => Promise<unknown>} save
 * @returns {Promise<boolean>} whether a note was saved
 */
export function askNote(save) {
  const text = element("textarea", { rows: 4, required: true, placeholder: "The total should be $56.00" });
  const trouble = element("p", { className: "notice bad", role: "alert", hidden: true });
  const cancel = element("button", { type: "button", className: "button push" }, "Cancel");
  const submit = element("button", { className: "button primary" }, "Save note");
  const form = element("form", { className: "stack" },
    element("h2", {}, "Add a note"), element("label", { className: "field" }, "What is wrong here?", text), trouble, element("div", { className: "row" }, cancel, submit));
  const dialog = element("dialog", { ariaLabel: "Add a note" }, form);
  cancel.onclick = () => dialog.close();
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaBusy === "true") return;
    submit.ariaBusy = "true";
    try {
      await save(text.value);
      dialog.close("saved");
    } catch (error) {
      showTrouble(form, error);
    }
    submit.ariaBusy = null;
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "saved");
    };
  });
}
