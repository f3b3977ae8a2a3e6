// A real browser, which remembers every script error and every breach of a page's policy.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

export const given = JSON.parse(process.env.GIVEN);
/** Ends a wait that hangs. No test depends on its length. */
export const patience = Number(given.patience);
const { chromium } = createRequire(`${given.modules}/`)("playwright-core");
export const browser = await chromium.launch({ executablePath: given.chromium, args: ["--font-render-hinting=none", "--disable-lcd-text"] });
const troubles = [];
/** What all pages have logged as errors, refused requests included. */
export const consoleErrors = [];

/** A toast goes by itself, maybe before a slow machine has looked. */
function rememberToasts() {
  globalThis.toasts = [];
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) if (target.id === "toasts") globalThis.toasts.push(...[...addedNodes].map((line) => line.textContent));
  }).observe(document, { childList: true, subtree: true });
}

/** The window of a test that is given a width. */
export const screen = given.width === "390" ? { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true } : { viewport: { width: 1280, height: 720 } };

export async function newPage(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(patience);
  await context.addInitScript(rememberToasts);
  const page = await context.newPage();
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && troubles.push(message.text()));
  page.on("console", (message) => message.type() === "error" && consoleErrors.push(message.text().replace(/^Failed to load resource: .*?(\d{3}|net::\w+).*/, "$1")));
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
  await typeInto(page.getByLabel("Token"), token);
  await page.keyboard.press("Enter");
  await heading(page, "Library");
  return page;
}

/** Demands that a page fits its window, and keeps a picture when REPROBOX_SHOTS names a folder. */
export async function fits(page, name) {
  const { width } = page.viewportSize();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth) <= width, `${name} is wider than ${width}`);
  if (process.env.REPROBOX_SHOTS) await page.screenshot({ path: `${process.env.REPROBOX_SHOTS}/${name}-${width}.png` });
}

/** Waits until the whole of an element is in the window. */
export async function inView(element) {
  await element.waitFor();
  await element.page().waitForFunction((shown) => {
    const { top, bottom } = shown.getBoundingClientRect();
    return top >= 0 && bottom <= globalThis.innerHeight + 1;
  }, await element.elementHandle());
}

/** Moves the focus to a control with Tab and Shift+Tab alone. */
async function tabTo(control) {
  const mostPresses = 150;
  await control.waitFor();
  for (let presses = 0; presses < mostPresses; presses++) {
    const key = await control.evaluate((wanted) => {
      const { activeElement: focused } = document;
      if (focused === wanted) return "";
      // A live stage takes Tab for its own page.
      if (focused.id === "keys") return "Shift+Escape";
      return focused.compareDocumentPosition(wanted) & focused.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab";
    });
    if (!key) return;
    await control.page().keyboard.press(key);
  }
  assert.fail(`Tab does not reach ${control}`);
}

/** Uses a control with the keyboard alone. */
export async function byKeyboard(control, key = "Enter") {
  await tabTo(control);
  await control.press(key);
}

/** Replaces a field's text with the keyboard alone. */
export async function typeInto(field, text) {
  await byKeyboard(field, "ControlOrMeta+a");
  await field.page().keyboard.type(text);
}
