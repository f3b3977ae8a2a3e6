// Runs the affected cards on the changed app, and those that fail on the base too.
import { show } from "./follow.js";
import { busy, on, rest } from "./ui.js";

/** Leaves room in the appliance's queue for others. */
const runsAtOnce = 4;

/**
 * @param {string} card
 * @param {{app: string, coverage?: boolean}} options
 * @returns {Promise<{id: string, status: string}>} the run, once it has ended
 */
async function replay(card, options) {
  const { id } = await rest("POST", "/v1/runs", { card, options });
  for (;;) {
    const run = await rest("GET", `/v1/runs/${id}?wait=25s`);
    if (run.status !== "queued" && run.status !== "running") return run;
  }
}

/** @param {string[]} cards @param {URLSearchParams} query @param {(done: number) => void} tell */
async function check(cards, query, tell) {
  const [app, base] = [query.get("app") ?? "", query.get("base") ?? ""];
  const waiting = cards.values();
  const work = async () => {
    for (const card of waiting) {
      const run = await replay(card, { app, coverage: true });
      const failed = run.status === "failed" || run.status === "stopped";
      query.append("run", failed && app !== base ? `${run.id}.${(await replay(card, { app: base })).id}` : run.id);
      tell(query.getAll("run").length);
      await show(`?${query}`);
    }
  };
  const ends = await Promise.allSettled(Array.from({ length: runsAtOnce }, work));
  for (const end of ends) if (end.status === "rejected") throw end.reason;
}

on("click", "[data-check]", (button) => {
  const form = /** @type {HTMLFormElement} */ (document.getElementById("change"));
  if (!form.reportValidity()) return;
  const cards = [...document.querySelectorAll("#affected [data-card]")].map((row) => row.getAttribute("data-card") ?? "");
  const query = new URLSearchParams(location.search);
  for (const name of ["app", "base"]) query.set(name, form[name].value);
  const notice = document.getElementById("checking");
  const tell = (/** @type {number} */ done) => document.getElementById("checked")?.replaceChildren(`Checked ${done} of ${cards.length}. Keep this page open.`);
  void busy(button, async () => {
    tell(0);
    notice?.toggleAttribute("hidden", false);
    await check(cards, query, tell).finally(() => notice?.toggleAttribute("hidden", true));
  });
});
