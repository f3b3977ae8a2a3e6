import assert from "node:assert/strict";
import { button, finish, given, mode, newPage, shot, tester } from "./visitor.mjs";

const page = await newPage();
await page.goto(given.link);
await button(page, "Open live").click();
await mode(page, "Live");
await page.locator("#steps").getByText('found "Calculating…"').waitFor();
await shot(page, "link-live");
assert.equal(await button(page, "Add a note").count(), 0);

await button(page, "Restart").click();
await page.locator("#progress").getByText(/^0 of/).waitFor();
await button(page, "Pause").click();
await mode(page, "Paused");
await button(page, "Step").click();
await page.locator("#progress").getByText(/^1 of/).waitFor();
await button(page, "Run").click();
await mode(page, "Live");

const { twin, see, click, type, press } = await tester(page, given.app);
await click(twin.getByLabel("Email"));
await type("someone.else.with.a.long.name@example.com");
await see(twin.getByLabel("Email"));
await press("Tab");
await type("guess");
// The card has never heard of this visitor.
await click(button(twin, "Sign in"));
await page.locator("#misses").getByText("POST").waitFor();
await shot(page, "link-miss");

await button(page, "Restart").click();
await page.locator("#progress").getByText(/^0 of/).waitFor();
await button(page, "Play").click();
await page.locator("#errors").getByText("TypeError").waitFor();

const revoked = await fetch(given.revoke, { method: "DELETE", headers: { Authorization: `Bearer ${given.token}` } });
assert.equal(revoked.status, 204);
await page.getByRole("heading", { name: "This link is no longer active" }).waitFor();
await finish();
