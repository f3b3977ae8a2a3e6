// What a person adds to a recording by hand: checks, pictures and manual steps.
/** @import { Box, Picked, Send } from "./live-socket.js" */
import { ask, element, show } from "./live-dom.js";

const canvas = element("picture-of-page", HTMLCanvasElement);
/** How far an arrow key moves the picker, in the page's pixels. */
const stride = 16;

export const isPicking = () => document.getElementById("pick")?.ariaPressed === "true";

/** @param {Box} box */
export function showPeeked({ x, y, width, height }) {
  /** @param {number} part @param {number} whole */
  const share = (part, whole) => `${(100 * part) / whole}%`;
  Object.assign(element("outline").style, {
    left: share(x, canvas.width), top: share(y, canvas.height), width: share(width, canvas.width), height: share(height, canvas.height),
  });
  show("#outline", isPicking());
}

/** @param {Send} send @param {() => void} changed is told when picking begins or ends */
export function offerAdditions(send, changed) {
  const pick = element("pick");
  let aim = { x: canvas.width / 2, y: canvas.height / 2 };
  /** @param {boolean} picking */
  const setPicking = (picking) => {
    pick.ariaPressed = String(picking);
    element("screen").classList.toggle("picking", picking);
    show("#outline", false);
    changed();
  };
  /** @param {string} kind @param {MouseEvent} event */
  const pointAt = (kind, event) => {
    const scale = canvas.width / canvas.getBoundingClientRect().width;
    aim = { x: event.offsetX * scale, y: event.offsetY * scale };
    send({ kind, ...aim });
  };
  pick.onclick = () => setPicking(!isPicking());
  canvas.addEventListener("mousemove", (event) => isPicking() && pointAt("peek", event));
  canvas.addEventListener("click", (event) => {
    if (!isPicking()) return;
    pointAt("pick", event);
    setPicking(false);
  });
  addEventListener("keydown", (event) => {
    if (!isPicking()) return;
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (move) {
      const far = stride * (event.shiftKey ? 5 : 1);
      aim = { x: Math.min(Math.max(aim.x + move[0] * far, 0), canvas.width - 1), y: Math.min(Math.max(aim.y + move[1] * far, 0), canvas.height - 1) };
      send({ kind: "peek", ...aim });
    } else if (event.key === "Enter" || event.key === "Escape") {
      if (event.key === "Enter") send({ kind: "pick", ...aim });
      setPicking(false);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }, true);

  element("picture").onclick = () => send({ kind: "add", step: { action: "capture" } });
  element("add-manual").onclick = async () => {
    const text = element("manual-text", HTMLInputElement);
    text.value = "";
    if (await ask("manual")) send({ kind: "add", step: { action: "manual", value: text.value } });
  };
}

/** @param {Picked} picked @param {Send} send */
export async function askCheck({ step, label, text, value, checked }, send) {
  const kind = element("check-kind", HTMLSelectElement);
  const expected = element("check-expected", HTMLInputElement);
  const name = element("check-name", HTMLInputElement);
  /** @type {[string, string][]} */
  const kinds = [];
  if (checked !== undefined) kinds.push(["checked", "be checked"], ["unchecked", "be unchecked"]);
  else if (value !== undefined) kinds.push(["value", "have this value"]);
  else kinds.push(["text", "have exactly this text"], ["contains", "contain this text"]);
  kinds.push(["visible", "be visible"], ["absent", "not be there"], ["enabled", "be enabled"], ["disabled", "be disabled"]);
  kind.replaceChildren(...kinds.map(([key, words]) => new Option(words, key)));
  const takesText = () => /^(text|contains|value)$/.test(kind.value);
  kind.onchange = () => show("#check-expected-field", takesText());
  show("#check-expected-field", takesText());
  element("check-element").textContent = label;
  expected.value = value ?? text;
  name.value = "";

  const asked = ask("check");
  expected.focus();
  expected.select();
  if (!(await asked)) return;
  const condition = takesText() ? { [kind.value]: expected.value } : { state: kind.value };
  send({ kind: "add", step: { ...step, ...condition, name: name.value.trim() } });
}
