// Sends a person's mouse, touch and keyboard to the stage.
/** @import { Send } from "./live-socket.js" */

const onMac = /Mac|iPhone|iPad/.test(navigator.userAgent);
const buttons = ["left", "middle", "right"];
/** Keys that stay with the person's own browser, and those that an input method has taken. */
const keptKeys = /^(F5|F11|F12|Dead|Process|Unidentified|AltGraph)$/;

/**
 * The stage's browser runs on Linux, where Control does what Command does on a Mac.
 * @param {MouseEvent | KeyboardEvent} event
 */
function modifiersOf(event) {
  const typesCharacter = event instanceof KeyboardEvent && [...event.key].length === 1 &&
    (event.getModifierState("AltGraph") || (onMac && event.altKey && !event.metaKey && !event.ctrlKey));
  if (typesCharacter) return 0;
  return (event.altKey ? 1 : 0) | (event.ctrlKey || (onMac && event.metaKey) ? 2 : 0) | (!onMac && event.metaKey ? 4 : 0) | (event.shiftKey ? 8 : 0);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLTextAreaElement} keys takes the keyboard for the canvas
 * @param {Send} send
 * @param {() => boolean} active whether input is wanted now
 */
export function forwardPointer(canvas, keys, send, active) {
  const scale = () => canvas.width / canvas.getBoundingClientRect().width;
  /** @param {MouseEvent} event */
  const at = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: (event.clientX - left) * scale(), y: (event.clientY - top) * scale(), modifiers: modifiersOf(event) };
  };
  let held = "";
  /** @type {PointerEvent | null} */
  let finger = null;

  canvas.addEventListener("mousedown", (event) => {
    if (!active() || !buttons[event.button]) return;
    event.preventDefault();
    keys.style.translate = `${event.offsetX}px ${event.offsetY}px`;
    // On a phone the focus would raise the keyboard at every tap.
    if (!finger) keys.focus({ preventScroll: true });
    // The release of an earlier press can be lost to a window of the person's own.
    if (held) send({ kind: "up", ...at(event), button: held });
    held = buttons[event.button];
    send({ kind: "down", ...at(event), button: held, clicks: event.detail });
  });
  addEventListener("mousemove", (event) => {
    if (held || (active() && event.target === canvas)) send({ kind: "move", ...at(event) });
  });
  addEventListener("mouseup", (event) => {
    if (held !== buttons[event.button]) return;
    send({ kind: "up", ...at(event), button: held });
    held = "";
  });
  canvas.addEventListener("contextmenu", (event) => active() && event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    if (!active()) return;
    event.preventDefault();
    const unit = [1, 40, canvas.height][event.deltaMode];
    send({ kind: "wheel", ...at(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
  }, { passive: false });

  canvas.addEventListener("pointerdown", (event) => { finger = event.pointerType === "touch" ? event : null; });
  canvas.addEventListener("pointermove", (event) => {
    if (!active() || event.pointerId !== finger?.pointerId) return;
    send({ kind: "wheel", ...at(event), dx: (finger.clientX - event.clientX) * scale(), dy: (finger.clientY - event.clientY) * scale() });
    finger = event;
  });
}

/**
 * @param {HTMLTextAreaElement} keys
 * @param {Send} send
 */
export function forwardKeyboard(keys, send) {
  /** @type {Map<string, string>} the keys that are down, by their place on the keyboard */
  const down = new Map();
  /** @param {KeyboardEvent} event */
  const keyOf = (event) => (onMac && event.key === "Meta" ? "Control" : event.key);

  keys.addEventListener("keydown", (event) => {
    const modifiers = modifiersOf(event);
    const pastes = (modifiers & 2 && event.key.toLowerCase() === "v") || (event.shiftKey && event.key === "Insert");
    if (event.isComposing || event.keyCode === 229 || keptKeys.test(event.key) || pastes) return;
    event.preventDefault();
    if (event.shiftKey && event.key === "Escape") {
      keys.blur();
      return;
    }
    down.set(event.code, keyOf(event));
    send({ kind: "keydown", key: keyOf(event), modifiers });
  });
  keys.addEventListener("keyup", (event) => {
    if (down.delete(event.code)) send({ kind: "keyup", key: keyOf(event), modifiers: modifiersOf(event) });
  });
  keys.addEventListener("blur", () => {
    for (const key of down.values()) send({ kind: "keyup", key });
    down.clear();
  });

  keys.addEventListener("paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text) send({ kind: "paste", text });
  });
  keys.addEventListener("compositionupdate", ({ data }) => send({ kind: "compose", text: data }));
  keys.addEventListener("compositionend", ({ data }) => {
    send({ kind: data ? "text" : "compose", text: data });
    keys.value = "";
  });
  // A phone's keyboard and an emoji picker send no keys.
  keys.addEventListener("beforeinput", (event) => {
    if (event.isComposing || event.inputType.includes("Composition")) return;
    event.preventDefault();
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (event.data) send({ kind: "text", text: event.data });
    else if (key) for (const kind of ["keydown", "keyup"]) send({ kind, key });
  });
}
