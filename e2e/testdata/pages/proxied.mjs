// An owner and a link's holder reach the appliance only through a proxy with TLS.
import assert from "node:assert/strict";
import { button, finish, given, heading, newPage, rest } from "./browser.mjs";

const [owner, guest] = [await newPage({ ignoreHTTPSErrors: true }), await newPage({ ignoreHTTPSErrors: true })];
for (const page of [owner, guest]) page.on("request", (request) => assert.ok(/^(https|blob):/.test(request.url()), request.url()));
const isLive = (page) => page.locator("#mode").getByText("Live").waitFor();

const card = `/cards/${given.card}`;
await owner.goto((await rest("POST", "/v1/sign-ins", { next: card })).url);
await owner.waitForURL(given.public + card);
assert.deepEqual((await owner.context().cookies()).map(({ secure, httpOnly }) => [secure, httpOnly]), [[true, true]]);
await owner.getByAltText("The page after step 1").evaluate((picture) => picture.decode());
await button(owner, "Share").click();
await button(owner, "Create link").click();
const address = await owner.getByRole("dialog").getByText("/s/").textContent();
assert.ok(address.startsWith(`${given.public}/s/`), address);
await owner.keyboard.press("Escape");
await button(owner, "Open live").click();
await isLive(owner);

await guest.goto(address);
await button(guest, "Open live").click();
await isLive(guest);

// Signing out in one tab ends the live stage in another.
const tab = await owner.context().newPage();
await tab.goto(`${given.public}/runs`);
await button(tab, "Sign out").click();
await heading(owner, "Sign in");
await finish();
