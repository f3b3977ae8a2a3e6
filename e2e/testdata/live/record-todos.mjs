import { finish, given, mode, newPage, save, tester } from "./visitor.mjs";

const page = await newPage();
await page.goto(given.page);
await mode(page, "Recording");
const { twin, see, click, dblclick, hover, type, press, compose, check } = await tester(page, given.app);
const row = (text) => twin.locator("#todo-list li", { hasText: text });

await see(twin.locator("h1"));
await click(twin.locator("#new-todo"));
await type("Call Sam");
await press("Enter");
await compose("ぎゅう", "牛乳");
await press("Enter");
await type("Water");
await press("Enter");
await dblclick(row("Call Sam").locator("label"));
await press("Control+a");
await type("Call Alex");
await press("Enter");
await click(row("Call Alex").locator(".toggle"));
await hover(row("Water").locator("label"));
await click(row("Water").locator(".destroy"));
await check(twin.locator("#todo-count strong"), "left", "1");

await save(page, "todos", "Nothing is wrong.");
await page.getByRole("heading", { name: "The card is saved" }).waitFor();
await finish();
