// A real browser, which remembers every script error and every breach of a page's policy.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

export const given = JSON.parse(process.env.GIVEN);
/** Ends a wait that hangs. No test depends on its length. */
export const patience = Number(given.patience);
const { chromium } = createRequire(`${given.modules}/`)("playwright-core");
export const browser = await chromium.launch({ executablePath: given.chromium, args: ["--font-render-hinting=none", "--disable-lcd-text"] });
const troubles = [];

/** A toast goes by itself, maybe before a slow machine has looked. */
function rememberToasts() {
  globalThis.toasts = [];
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) if (target.id === "toasts") globalThis.toasts.push(...[...addedNodes].map((line) => line.textContent));
  }).observe(document, { childList: true, subtree: true });
}

export async function newPage(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(patience);
  await context.addInitScript(rememberToasts);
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
export const toast = (page, text) => page.waitForFunction((wanted) => globalThis.toasts.some((shown) => shown.includes(wanted)), text);

/** Waits for a heading, and for the rest of its page. */
export async function heading(page, name) {
  await page.getByRole("heading", { name }).waitFor();
  await page.waitForLoadState("domcontentloaded");
}

/** Calls the REST API with the admin's token. */
export async function rest(method, path, body) {
  const response = await fetch(given.server + path, { method, headers: { Authorization: `Bearer ${given.token}` }, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}

/** Returns a page that is signed in with a token. */
export async function signedIn(server, token, options) {
  const page = await newPage(options);
  await page.goto(`${server}/signin`);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await heading(page, "Library");
  return page;
}

/** Demands that a page fits a phone and a laptop, and keeps a picture of each when REPROBOX_SHOTS names a folder. */
export async function fits(page, name) {
  const size = page.viewportSize();
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width}`);
    if (process.env.REPROBOX_SHOTS) await page.screenshot({ path: `${process.env.REPROBOX_SHOTS}/${name}-${width}.png`, fullPage: true });
  }
  await page.setViewportSize(size);
}

/** Uses a control with the keyboard alone. */
export async function byKeyboard(control, key = "Enter") {
  await control.waitFor();
  await control.press(key);
}
