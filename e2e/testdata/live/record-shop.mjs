import assert from "node:assert/strict";
import { button, finish, given, mode, newPage, save, shot, tester } from "./visitor.mjs";

const page = await newPage();
await page.goto(given.page);
await mode(page, "Recording");
const { twin, see, click, type, press, paste, check } = await tester(page, given.app);

await see(button(twin, "Sign in"));
await click(twin.getByLabel("Email"));
await type(given.email);
await press("Tab");
await type(given.password);
await press("Enter");
await see(twin.locator("#products li").first());
await click(button(twin, "Add Fiddle-leaf fig"));
await see(twin.locator("#lines .art"));
await click(twin.getByLabel("Coupon"));
await paste("WELCOME10");
await click(button(twin, "Apply"));
await page.locator("#errors").getByText("TypeError").waitFor();
await twin.getByText("Calculating…").waitFor();
await check(twin.getByTestId("total"), "total", "$38.00");
await shot(page, "recording");
assert.ok(!(await page.content()).includes(given.password));

const review = await save(page, "coupon", "The total never comes.");
assert.match(review, /Replaced by stand-ins[^]*password/);
assert.ok(!review.includes(given.password));
await page.getByRole("heading", { name: "The card is saved" }).waitFor();
await finish();
