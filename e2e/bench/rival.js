// Playwright replaying the HAR of a card, with the card's steps and the same Chromium.
// As a script: node rival.js SCENARIO.json FILE.har [REPLAYS [WORKERS]]
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';

export const executablePath = process.env.REPROBOX_CHROMIUM ?? '/usr/lib/chromium/chromium-headless-shell';
export const launch = () => chromium.launch({ executablePath });

function locate(page, { selector, target }) {
  if (selector) return page.locator(selector);
  if (target.role) return page.getByRole(target.role, { name: target.name, exact: true });
  if (target.testid) return page.getByTestId(target.testid);
  return target.label ? page.getByLabel(target.label, { exact: true }) : page.getByText(target.text, { exact: true });
}

async function expect(locator, { text, contains, count }) {
  // Asked without pause, so that no polling interval counts against Playwright.
  const holds = async () => {
    if (count !== undefined) return await locator.count() === count;
    if (text === undefined && contains === undefined) return locator.isVisible();
    const actual = (await locator.allInnerTexts()).join().replace(/\s+/g, ' ').trim();
    return contains === undefined ? actual === text : actual.includes(contains);
  };
  for (const end = Date.now() + 60_000; !await holds();) {
    if (Date.now() > end) throw new Error(`Playwright never saw ${text ?? contains ?? count} in ${locator}`);
  }
}

/** Returns the last screenshot. With runForMS, Playwright's clock is moved on in place of waiting. */
export async function replay(browser, { scenario, har }, runForMS) {
  const context = await browser.newContext({ viewport: scenario.viewport });
  await context.routeFromHAR(har, { notFound: 'abort' });
  const page = await context.newPage();
  if (runForMS) await page.clock.install();
  await page.goto(scenario.url);
  let picture;
  for (const step of scenario.steps) {
    if (step.action === 'capture') {
      picture = await page.screenshot();
    } else if (step.action === 'expect' || step.action === 'wait_for') {
      while (runForMS && await locate(page, step).innerText() !== step.text) await page.clock.runFor(runForMS);
      await expect(locate(page, step), step);
    } else {
      const method = step.action === 'select' ? 'selectOption' : step.action;
      await locate(page, step)[method](...step.value === undefined ? [] : [step.value]);
    }
  }
  await context.close();
  return picture;
}

if (import.meta.filename === process.argv[1]) {
  const [scenario, har, replays = 1, workers = 1] = process.argv.slice(2);
  let left = Number(replays);
  await Promise.all(Array.from({ length: Number(workers) }, async () => {
    const browser = await launch();
    while (left-- > 0) await replay(browser, { scenario: JSON.parse(readFileSync(scenario, 'utf8')), har });
    await browser.close();
  }));
}
