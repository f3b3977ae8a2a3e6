// A new owner signs in with the token, and fills the library from the demo and by drop.
import assert from "node:assert/strict";
import { button, finish, given, heading, link, newPage, rest, toast } from "./browser.mjs";

const page = await newPage();
await page.goto(`${given.server}/links`);
await page.getByLabel("Token").fill("wrong");
await page.keyboard.press("Enter");
await page.getByRole("alert").getByText("not a token").waitFor();
await page.getByLabel("Token").fill(given.token);
await page.keyboard.press("Enter");
await heading(page, "No links");

await link(page, "Library").click();
await button(page, "Capture the demo bug").click();
await page.waitForURL(/\/cards\/\w+$/);
await heading(page, "coupon-total");
const har = await rest("GET", `/v1/cards/${page.url().split("/").pop()}/har`);

await page.goto(given.server);
const drop = async (name, text) => page.dispatchEvent("main", "drop", {
  dataTransfer: await page.evaluateHandle(([name, text]) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([text], name));
    return dropped;
  }, [name, text]),
});
await drop("broken.card", "not a zip");
await toast(page, "Could not upload broken.card");
await drop("ticket-7.har", JSON.stringify(har));
await button(page, "Save the card").click();
await page.waitForURL(/\/cards\//);
assert.deepEqual((await rest("GET", "/v1/cards")).cards.map((card) => card.name), ["ticket-7", "coupon-total"]);

await button(page, "Sign out").click();
await heading(page, "Sign in");
await finish();
