// Someone with no credentials reads the demo's link, by keyboard and on a phone.
import assert from "node:assert/strict";
import { button, finish, given, heading, link, newPage, toast } from "./browser.mjs";

const page = await newPage({ permissions: ["clipboard-read", "clipboard-write"] });
const token = given.link.split("/").pop();
page.on("request", (request) => assert.ok(!request.headers().referer?.includes(token), `${request.url()} was told the link`));
await page.goto(given.link);
await heading(page, "The check “total” fails at step 9");
await page.getByAltText("The page after step 9").evaluate((picture) => picture.decode());
assert.match(await page.locator("main").innerText(), /7 days left[^]*\$56\.00[^]*Calculating…[^]*totals\.js:23[^]*Observed[^]*Expected/);
assert.equal(await page.locator("nav[aria-label=Sections], [data-annotate]").count(), 0);

assert.match(await page.locator(".strip a").nth(2).getAttribute("title"), /^fill label "Password" .* \(a stand-in\)$/);

await page.locator(".strip [aria-current]").focus();
await page.keyboard.press("ArrowLeft");
await page.keyboard.press("ArrowLeft");
await page.getByAltText("The page after step 7").waitFor();
await page.locator("summary", { hasText: "/api/coupons/WELCOME10" }).click();
await page.getByText('"percent": null').waitFor();
await link(page, "DOM").click();
await page.frameLocator("iframe").getByText("Fresh from the greenhouse").waitFor();

await button(page, "Copy: Replay it").click();
await toast(page, "Copied");
assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `reprobox run ${given.link}`);
const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download card" }).click()]);
assert.match(download.suggestedFilename(), /^[0-9a-f]{12}\.card$/);

await page.setViewportSize({ width: 360, height: 700 });
assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
await finish();
