// A real browser, which remembers every script error and every breach of a page's policy.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

export const given = JSON.parse(process.env.GIVEN);
/** Ends a wait that hangs. No test depends on its length. */
export const patience = Number(given.patience);
const { chromium } = createRequire(`${given.modules}/`)("playwright-core");
export const browser = await chromium.launch({ executablePath: given.chromium, args: ["--font-render-hinting=none", "--disable-lcd-text"] });
const troubles = [];

export async function newPage(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && troubles.push(message.text()));
  return page;
}

process.on("uncaughtException", async (error) => {
  console.error(error, troubles);
  for (const page of browser.contexts().flatMap((context) => context.pages())) console.error(page.url(), await page.locator("body").innerText());
  await browser.close();
  process.exit(1);
});

export async function finish() {
  await browser.close();
  assert.deepEqual(troubles, []);
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name }).waitFor();

/** Calls the REST API with the admin's token. */
export async function rest(method, path, body) {
  const response = await fetch(given.server + path, { method, headers: { Authorization: `Bearer ${given.token}` }, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}
