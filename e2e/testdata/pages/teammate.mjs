// Someone opens a link, and by keyboard finds the cause, uses the live stage, and loses the link.
import assert from "node:assert/strict";
import { button, byKeyboard, consoleErrors, finish, fits, given, heading, inView, newPage, rest, screen, signedIn, typeInto } from "./browser.mjs";

const { server, card } = given;
const owner = await signedIn(server, given.token, screen);
await owner.goto(`${server}/cards/${card}`);
await byKeyboard(button(owner, "Share"));
await typeInto(owner.getByLabel("Label"), "Support desk");
await owner.keyboard.press("Enter");
await owner.getByText("opens on this machine only").waitFor();
const address = await owner.getByRole("dialog").getByText("/s/").textContent();
await fits(owner, "share");
await owner.keyboard.press("Escape");
await byKeyboard(owner.getByRole("link", { name: "Links" }));
await owner.waitForURL(/links$/);
await owner.getByText("never opened").waitFor();

const page = await newPage(screen);
await page.goto(address);
await heading(page, "The check “total” fails at step 5");
await page.getByAltText("The page after step 5").waitFor();
await fits(page, "link");
const result = page.getByRole("region", { name: "Result" });
for (const text of ["Unavailable", "/api/total", "Could not load the total: 500"]) await inView(result.getByText(text).first());
await byKeyboard(result.locator("summary"));
await result.getByText("the tax service timed out").waitFor();
await page.locator(".details summary", { hasText: "/api/total" }).waitFor();

// On a phone the steps are a list, with all of their words.
const rows = await page.locator(".strip .words").evaluateAll((all) => all.map((words) => [words.getBoundingClientRect().x, words.scrollHeight <= words.clientHeight]));
if (screen.isMobile) assert.deepEqual(rows, Array(6).fill([rows[0][0], true]));
await byKeyboard(page.locator(".strip [aria-current]"), "ArrowUp");
await page.getByAltText("The page after step 4").waitFor();
assert.match(await owner.locator("li", { hasText: "last opened" }).innerText(), /Support desk[^]*by admin/);
await fits(owner, "links");

assert.deepEqual(consoleErrors, []);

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
assert.doesNotMatch(await page.locator("main").innerText(), /max_stages/);
await fits(page, "full");
await rest("DELETE", `/v1/stages/${taken.id}`);
await byKeyboard(button(page, "Try again"));
await page.locator("#progress").getByText("4 of 5").waitFor();

await page.locator("#mode").getByText("Live").waitFor();
await byKeyboard(screen.isMobile ? button(page, "Keyboard") : page.getByLabel("Type into the live page"), screen.isMobile ? "Enter" : "Shift");
await page.keyboard.press("?");
await inView(page.getByText("60 requests missed the card"));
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
await fits(page, "revoked");
// The browser itself logs the requests that this story breaks or has refused.
assert.deepEqual(consoleErrors.filter((text) => !/^(net::ERR_FAILED|429|404)$/.test(text)), []);
await finish();
