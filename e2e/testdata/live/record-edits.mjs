// A person who makes mistakes while recording, and whose terminal closes during the second recording.
import assert from "node:assert/strict";
import { button, finish, given, mode, newPage, onScreen, shot } from "./visitor.mjs";

const page = await newPage();
const step = (text) => page.locator("#steps li", { hasText: text });
const clickRow = async (row, options) => page.mouse.click(...(await onScreen(page, 50, 40 * row + 20)), options);

await page.goto(given.page);
await mode(page, "Recording");
await clickRow(1, { button: "right" });
await step("with the right button").waitFor();
await button(page, "Undo").click();
await button(page, "Restore step 1").waitFor();
await clickRow(0);
await step("click link").waitFor();
await page.waitForFunction(() => document.querySelector("#address input").value.endsWith("/two"));
await button(page, "Go back").click();
await button(page, "Reload").click();
await button(page, "Remove step 4").click();
await button(page, "Restore step 4").click();
await button(page, "Remove step 4").waitFor();

await button(page, "Add a note").click();
await page.mouse.move(...(await onScreen(page, 5, 45)));
await page.mouse.down();
await page.mouse.move(...(await onScreen(page, 190, 75)));
await page.mouse.up();
await page.getByRole("dialog").getByRole("textbox").fill("It should say Pay");
const noted = page.waitForResponse(/notes$/);
await page.getByRole("dialog").locator(".primary").click();
await noted;
await shot(page, "record-edits");

// While its script is slow to come, the review offers no field that would lose its text.
let hold;
const held = new Promise((resolve) => (hold = resolve));
await page.route("**/record.js", hold, { times: 1 });
await button(page, "Stop and review").click();
await page.getByText("Save the card").waitFor({ state: "attached" });
assert.equal(await page.locator("#save :is(input, textarea, button):visible").count(), 0);
await (await held).continue();
await page.getByLabel("What happened").fill("Typed before a reload");
await page.reload();
assert.equal(await page.getByLabel("What happened").inputValue(), "Typed before a reload");
await shot(page, "record-edits-review");
await button(page, "Save the card").click();
await page.getByRole("heading", { name: "The card is saved" }).waitFor();

await page.goto(given.second);
await mode(page, "Recording");
await clickRow(1);
await step("click button").waitFor();
process.kill(Number(given.pid), "SIGHUP");
await page.getByText("reprobox draft save").waitFor();
await shot(page, "record-rescue");
await finish();
