// An owner takes a card that is full of markup through every page.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { button, finish, given, heading, link, newPage, rest, toast } from "./browser.mjs";

const { markup, server } = given;
const page = await newPage();
page.on("dialog", (dialog) => (assert.equal(dialog.type(), "confirm"), dialog.accept()));

/** Demands that a page shows the markup as text, here and on a phone. */
async function plain(shown = page, where = "main") {
  await shown.locator(where).getByText(markup).filter({ visible: true }).first().waitFor();
  await shown.waitForLoadState("domcontentloaded");
  assert.equal(await shown.locator(".planted").count(), 0, shown.url());
  await shown.setViewportSize({ width: 360, height: 700 });
  assert.ok(await shown.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${shown.url()} is wider than a phone`);
  await shown.setViewportSize({ width: 1440, height: 900 });
}

// The library shows a new card by itself, and searches as one types.
await page.goto(given.signIn);
await heading(page, "No cards yet");
const upload = await fetch(`${server}/v1/cards`, { method: "POST", headers: { Authorization: `Bearer ${given.token}` }, body: await readFile(given.file) });
const { id } = await upload.json();
await plain();
assert.equal(await page.locator(".tile img").evaluate((cover) => cover.decode().then(() => cover.naturalWidth)), 320);
await page.getByRole("searchbox").pressSequentially("absent");
await heading(page, "No card fits");
assert.equal(await page.getByRole("searchbox").inputValue(), "absent");
await page.locator("#files").setInputFiles(given.file);
await page.waitForURL(`${server}/cards/${id}`);

// A note keeps its words, its element and its crop.
await button(page, "Annotate").click();
const area = await page.getByRole("application").boundingBox();
await page.mouse.move(area.x + 5, area.y + 5);
await page.mouse.down();
await page.mouse.move(area.x + 155, area.y + 75);
await page.mouse.up();
await page.getByLabel("What is wrong here?").fill(` ${markup}\n`);
await button(page, "Save note").click();
await plain(page, "#notes");
const [note] = (await rest("GET", `/v1/annotations?card=${id}`)).annotations;
assert.deepEqual([note.note, note.step, note.element.name, note.box], [` ${markup}\n`, 3, "Load", { x: 5, y: 5, width: 150, height: 70 }]);
assert.deepEqual(await page.locator(".crop img").evaluate((crop) => crop.decode().then(() => [crop.naturalWidth, crop.naturalHeight])), [150, 70]);

// An agent's link asks for a note, which the keyboard alone can give.
await page.goto((await rest("POST", "/v1/annotating", { run: note.run })).url);
await page.getByRole("application").waitFor();
for (const key of ["ArrowDown", "Shift+ArrowRight", "Enter"]) await page.keyboard.press(key);
await page.keyboard.type("By keyboard");
await page.keyboard.press("Control+Enter");
await page.locator("#notes").getByText("By keyboard").waitFor();
await plain();
await link(page, "Notes").click();
await plain();
await page.locator("li", { hasText: "By keyboard" }).getByRole("button", { name: "Resolve" }).click();
await page.getByText("By keyboard").waitFor({ state: "detached" });

// A link's holder sees text too, and the captured page runs nowhere.
await page.goto(`${server}/cards/${id}`);
await button(page, "Share").click();
await button(page, "Create link").click();
const address = await page.getByRole("dialog").getByText("/s/").textContent();
const guest = await newPage();
await guest.goto(`${address}?step=2`);
await guest.locator("summary", { hasText: "/items" }).click();
await guest.locator("[data-body-of]", { hasText: "<script class=planted>" }).waitFor();
await plain(guest);
assert.equal(await guest.title(), `${markup} · reprobox`);
const captured = (await rest("GET", `/v1/cards/${id}/exchanges`)).exchanges[0].response.body.sha256;
const raw = await guest.context().newPage();
await raw.goto(`${address}/dom/${captured}`);
await button(raw, "Load").waitFor();
assert.deepEqual(await raw.evaluate(() => [document.title, origin]), ["", "null"]);
assert.equal((await fetch(`${address}/blob/${captured}`)).headers.get("Content-Type"), "application/octet-stream");

// An open page dies with its link, and then tells nothing of the card.
await page.goto(`${server}/links`);
await plain();
await button(page, "Revoke").click();
await heading(guest, "This link is no longer active");
const revoked = await guest.content();
await guest.goto((await rest("POST", `/v1/cards/${id}/shares`, { expires_in: "1s" })).url);
await heading(guest, "This link is no longer active");
assert.equal(await guest.content(), revoked);
assert.ok(!revoked.includes("planted"));

// Two runs are compared, and the one without an overlay becomes the baseline.
const changed = await rest("POST", "/v1/runs", { card: id, options: { overlays: [{ name: markup, pattern: "/items*", body: '[{"name": "Fern"}]' }] } });
await page.goto(`${server}/runs`);
await plain();
for (const run of [changed.id, note.run]) await page.getByLabel(`Compare run ${run}`).check();
await button(page, "Compare").click();
await page.getByAltText("The frame before").waitFor();
await plain();
await page.getByText("Slider").click();
await page.getByRole("slider").fill("20");
assert.match(await page.locator(".slider img + img").evaluate((before) => getComputedStyle(before).clipPath), /80%/);
await page.getByText("Diff", { exact: true }).click();
await page.getByAltText("The pixels that differ").waitFor();
await button(page, "Promote to baseline").click();
await toast(page, "Baseline promoted");
await page.goto(`${server}/cards/${id}`);
await link(page, "Baseline").waitFor();
await button(page, "Run").click();
await page.getByText("The frames are those of the baseline").waitFor();
await plain();

await rest("POST", "/v1/stages", { card: id, step: 0 });
await link(page, "Stages").click();
await plain();
await link(page, "Agents").click();
await page.getByRole("switch", { name: "Replay control" }).uncheck();
await toast(page, "Saved");
assert.equal((await rest("GET", "/v1/settings/agents")).replay_control, false);

// Experiments show their results as they come.
await page.goto(`${server}/cards/${id}/experiments`);
const ownVariants = (text) => page.getByLabel("Your own variants").setInputFiles({ name: "own.json", mimeType: "application/json", buffer: Buffer.from(text) });
await page.getByText("Options").first().click();
await ownVariants("[{");
await button(page, "Harden").click();
await toast(page, "is not JSON");
await ownVariants(JSON.stringify([{ name: markup, overlays: [{ pattern: "/items*", body: "[]" }] }]));
await page.getByLabel("Most variants").fill("1");
await button(page, "Harden").click();
await page.getByText("1 of 1 variants broke the page").waitFor();
await button(page, "Save as a card").waitFor();
await plain(page, ".findings");
await button(page, "Shrink").click();
await heading(page, /^3 steps kept/);
await plain();
await link(page, "Open the shrunk card").click();

// The journey follows a revision from elsewhere, and makes its own.
await link(page, "Journey").click();
await page.waitForURL(/journey$/);
await plain();
const revision = await rest("POST", `/v1/cards/${page.url().split("/").at(-2)}/revisions`, { journey: [{ action: "click", selector: "button" }] });
await page.locator(`.diagram img[src*="${revision.id}"]`).waitFor();
await page.getByText("no positive check").first().waitFor();
await button(page, "Add a step").click();
await page.getByLabel("The step").fill('{"action": "expcet"}');
await button(page, "Save as a revision").click();
await page.getByRole("alert").getByText("expect").waitFor();
await page.getByLabel("The step").fill(JSON.stringify({ action: "expect", selector: "p", contains: "onerror" }));
await button(page, "Save as a revision").click();
await page.getByText("Nothing keeps this journey").waitFor();
await page.locator(".diagram img").evaluate((diagram) => diagram.decode());
for (const name of ["Playwright test", "Bug report", "HAR file", "Mermaid"]) {
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, name).click()]);
  assert.equal(await download.failure(), null);
}

// The library draws its journeys as one, and checks a change with the cards that it may affect.
await page.goto(`${server}/journeys`);
await page.locator(".diagram img").evaluate((diagram) => diagram.decode());
await link(page, "Check a change").click();
await page.getByLabel("Changed files").fill("src/unused.js");
await button(page, "Find the affected cards").click();
await plain(page, "#affected");
await button(page, "Run 1 card").click();
await plain(page, "#results");
await button(page, "Find the affected cards").click();
await plain(page, "#skipped");
await finish();
