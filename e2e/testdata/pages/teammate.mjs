// Someone opens a link on a phone, finds the cause, uses the live stage, and loses the link.
import assert from "node:assert/strict";
import { button, byKeyboard, finish, fits, given, heading, newPage, rest, signedIn } from "./browser.mjs";

const { server, card } = given;
const owner = await signedIn(server, given.token);
await owner.goto(`${server}/cards/${card}`);
await byKeyboard(button(owner, "Share"));
await owner.getByLabel("Label").fill("Support desk");
await owner.keyboard.press("Enter");
await owner.getByText("opens on this machine only").waitFor();
const address = await owner.getByRole("dialog").getByText("/s/").textContent();
await fits(owner, "share");
await owner.goto(`${server}/links`);
await owner.getByText("never opened").waitFor();

const page = await newPage({ viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true });
async function inView(element) {
  await element.waitFor();
  const box = await element.boundingBox();
  assert.ok(box.y >= 0 && box.y + box.height <= page.viewportSize().height + 1, `${element} is at ${JSON.stringify(box)}`);
}
await page.goto(address);
await heading(page, "The check “total” fails at step 5");
await page.getByAltText("The page after step 5").waitFor();
await fits(page, "link");
const result = page.getByRole("region", { name: "Result" });
for (const text of ["Unavailable", "/api/total", "Could not load the total: 500"]) await inView(result.getByText(text).first());
await byKeyboard(result.locator("summary"));
await result.getByText("the tax service timed out").waitFor();
await page.locator(".details summary", { hasText: "/api/total" }).waitFor();

// The steps are a list, with all of their words.
const rows = await page.locator(".strip .words").evaluateAll((all) => all.map((words) => [words.getBoundingClientRect().x, words.scrollHeight <= words.clientHeight]));
assert.deepEqual(rows, Array(6).fill([rows[0][0], true]));
await byKeyboard(page.locator(".strip [aria-current]"), "ArrowUp");
await page.getByAltText("The page after step 4").waitFor();
assert.match(await owner.locator("li", { hasText: "last opened" }).innerText(), /Support desk[^]*by admin/);
await fits(owner, "links");

// One broken request is no outage, and the end of a real one shows at once.
await page.evaluate(() => new MutationObserver(() => (globalThis.seemedDown ||= document.body.classList.contains("offline"))).observe(document.body, { attributes: true }));
const follow = () => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
const isFollowing = (request) => request.headers()["reprobox-seen"];
await page.route(`${address}*`, (route) => route.abort(), { times: 1 });
await Promise.all([page.waitForRequest(isFollowing), follow()]);
assert.ok(!(await page.evaluate(() => globalThis.seemedDown)));
await page.route(`${address}*`, (route) => route.abort());
await follow();
await page.locator("body.offline").waitFor();
const [resumed] = await Promise.all([page.waitForResponse((answer) => "reprobox-seen" in answer.request().headers()), page.unrouteAll()]);
assert.equal(resumed.request().headers()["reprobox-seen"], "");
await page.locator("body:not(.offline)").waitFor();

// At the limit of stages there is a way on.
const taken = await rest("POST", "/v1/stages", { card, step: 0 });
await byKeyboard(button(page, "Open live here"));
await heading(page, "No live stage is free");
await fits(page, "full");
await rest("DELETE", `/v1/stages/${taken.id}`);
await byKeyboard(button(page, "Try again"));
await page.locator("#progress").getByText("4 of 5").waitFor();

await page.locator("#mode").getByText("Live").waitFor();
await button(page, "Keyboard").click();
await page.keyboard.press("?");
await inView(page.getByText("60 misses"));
assert.equal(await page.locator("#miss-count").textContent(), "60");
await fits(page, "live-miss");

// The stage closes first, and the tab still goes with the link.
const [stage] = (await rest("GET", "/v1/stages")).stages;
await rest("DELETE", `/v1/stages/${stage.id}`);
await page.locator("#mode").getByText("Closed").waitFor();
owner.on("dialog", (dialog) => (assert.match(dialog.message(), /Support desk/), dialog.accept()));
await byKeyboard(button(owner, "Revoke"));
await heading(page, "This link is no longer active");
assert.ok(!(await page.content()).includes("Checkout"));
await finish();
