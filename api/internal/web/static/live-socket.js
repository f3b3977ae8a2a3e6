// The connection to a stage: input goes out, pictures and events come in.
import { keyHeader, withKey } from "./key.js";

/**
 * The messages of appliance/model/live.go.
 * @typedef {{kind: string} & Record<string, unknown>} Input
 * @typedef {(input: Input) => void} Send
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{action: string, text: string, status?: string, detail?: string, removed?: boolean}} Step
 * @typedef {{state: string, reason?: string, driving: boolean, paused: boolean, playing: boolean, tabs: string[], tab: number,
 *   steps: Step[], misses: {method: string, url: string, reason: string}[], errors: string[],
 *   miss_count: number, error_count: number}} Status
 * @typedef {{value: string, label: string, selected?: boolean, disabled?: boolean}} Choice
 * @typedef {{type: string, options?: Choice[], value?: string, min?: string, max?: string, step?: string}} Popup
 * @typedef {{kind: string, message?: string, default?: string, popup?: Popup}} Question
 * @typedef {{step: object, label: string, text: string, value?: string, checked?: boolean}} Picked
 * @typedef {{status?: Status, page_ms?: number, question?: Question, peeked?: Box, picked?: Picked,
 *   copied?: string, refusal?: string, ended?: string}} StageEvent
 */

const mostAttempts = 8;

/**
 * Connects, and connects again after a drop, until the stage ends.
 * @param {string} base the stage's page
 * @param {HTMLCanvasElement} canvas
 * @param {{opened: () => void, event: (event: StageEvent) => void, drawn: () => void, dropped: () => void, gone: () => void}} hear
 * @returns {Send}
 */
export function connect(base, canvas, hear) {
  const context = canvas.getContext("2d");
  /** @type {WebSocket} */
  let socket;
  let attempts = 0;
  let ended = false;
  let drawing = Promise.resolve();

  /** @type {Send} */
  const send = (input) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(input));
  };

  /** @param {ArrayBuffer} data */
  const draw = async (data) => {
    const picture = await createImageBitmap(new Blob([data])).catch(() => null);
    send({ kind: "seen" });
    if (!picture) return;
    context?.clearRect(0, 0, canvas.width, canvas.height);
    context?.drawImage(picture, 0, 0, canvas.width, canvas.height);
    picture.close();
    if (!ended) hear.drawn();
  };

  const reconnect = async () => {
    if (ended) return;
    hear.dropped();
    const gone = await fetch(base, { headers: keyHeader() }).then((page) => page.status >= 400 && page.status < 429, () => false);
    // The page says whether it was the stage that ended or the access to it, and keeps nothing of the card.
    if (gone) hear.gone();
    else if (++attempts > mostAttempts) hear.event({ ended: "The appliance does not answer. Reload the page to try again." });
    else setTimeout(open, 250 * attempts);
  };

  const open = () => {
    socket = new WebSocket(withKey(`${base}/socket`).replace("http", "ws"));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      attempts = 0;
      hear.opened();
    };
    socket.onclose = reconnect;
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) {
        drawing = drawing.then(() => draw(data));
        return;
      }
      /** @type {StageEvent} */
      const event = JSON.parse(data);
      ended ||= Boolean(event.ended);
      hear.event(event);
    };
  };
  open();
  return send;
}
