// A person who records one click in an app whose server reprobox has started.
import { button, finish, given, mode, newPage, onScreen } from "./visitor.mjs";

const page = await newPage();
await page.goto(given.page);
await mode(page, "Recording");
await page.mouse.click(...(await onScreen(page, 50, 20)));
await page.locator("#steps li", { hasText: "click link" }).waitFor();
await page.waitForFunction(() => document.querySelector("#address input").value.endsWith("/order"));
await button(page, "Stop and review").click();
await button(page, "Save the card").click();
await page.getByRole("heading", { name: "The card is saved" }).waitFor();
await finish();
