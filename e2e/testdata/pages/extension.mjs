// A person with the extension in a whole Chromium. Each story prints the link that it ends with.
/* global chrome */
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const given = JSON.parse(process.env.GIVEN);
const { chromium } = createRequire(`${given.modules}/`)("playwright-core");
const context = await chromium.launchPersistentContext(given.profile, {
  executablePath: given.chromium,
  viewport: null,
  ignoreDefaultArgs: ["--disable-extensions"],
  args: [`--load-extension=${given.extension}`, "--window-size=1280,860"],
});
context.setDefaultTimeout(Number(given.patience));
const troubles = [];
context.on("weberror", (error) => error.page()?.url().startsWith("chrome-extension:") && troubles.push(error.error().message));
process.on("uncaughtException", async (error) => {
  console.error(error, troubles);
  for (const page of context.pages()) console.error(page.url(), await page.locator("body").innerText());
  await context.close();
  process.exit(1);
});

const worker = context.serviceWorkers()[0] ?? await context.waitForEvent("serviceworker");
const own = (name) => new URL(name, worker.url()).href;
const button = (page, name) => page.getByRole("button", { name, exact: true });
const shot = (page, name) => given.shots && page.screenshot({ path: `${given.shots}/${given.story}-${name}.png`, fullPage: true });

async function open(url) {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const home = await open(own("home.html"));
const tabOf = (page) => home.evaluate(async (url) => (await chrome.debugger.getTargets()).find((target) => target.url === url).tabId, page.url());

async function offerToken(token) {
  await home.getByLabel("Address").fill(given.server);
  await home.getByLabel("Token").fill(token);
  await button(home, "Pair").click();
}

async function pair() {
  await offerToken(given.token);
  await home.getByText("Paired with").waitFor();
}

/** No test can reach the toolbar, so this sends the event that its button does. */
async function record(page) {
  await page.bringToFront();
  const id = await tabOf(page);
  await Promise.all([page.waitForEvent("load"), worker.evaluate((tab) => chrome.action.onClicked.dispatch(tab), { id })]);
  return id;
}

async function popupOf(id) {
  const popup = await open(own(`popup.html?tab=${id}`));
  await popup.getByText("Nothing has left this browser").waitFor();
  return popup;
}

async function mark(id, page, element) {
  const popup = await popupOf(id);
  await button(popup, "Mark what is wrong").click();
  await page.bringToFront();
  await page.locator("reprobox-mark").waitFor({ state: "attached" });
  await element.hover();
  await shot(page, "marking");
  await element.click();
}

async function reviewAfter(act) {
  const [review] = await Promise.all([context.waitForEvent("page"), act()]);
  await button(review, "Send").waitFor();
  return review;
}

async function stop(id, note, name = "Stop and review") {
  const popup = await popupOf(id);
  await popup.getByLabel("Note").fill(note);
  await shot(popup, "popup");
  return reviewAfter(() => button(popup, name).click());
}

async function save(review) {
  await shot(review, "words");
  await button(review, "Send").click();
  await review.locator("#draft:visible, #trouble:visible").waitFor();
  await shot(review, "draft");
  assert.equal(await review.locator("#proof").innerText(), "It replays exactly");
  await button(review, "Save and get a link").click();
  await review.getByRole("heading", { name: "Saved" }).waitFor();
  await shot(review, "saved");
  console.log(await review.getByLabel("Link").inputValue());
  await home.reload();
  await home.getByText("Paired with").waitFor();
  assert.equal(await home.locator("#recordings li").count(), 0);
}

async function signIn() {
  const shop = await open(given.site);
  await shop.getByRole("textbox", { name: "Email" }).fill("sam@example.com");
  await shop.getByLabel("Password").fill(given.password);
  await button(shop, "Sign in").click();
  await button(shop, "Add Money plant").waitFor();
  return shop;
}

async function meetBug(shop) {
  await button(shop, "Add Fiddle-leaf fig").click();
  await button(shop, "Add Money plant").click();
  await shop.getByTestId("total").getByText("$66.00").waitFor();
  await shop.getByRole("textbox", { name: "Coupon" }).click();
  await shop.keyboard.type("WELCOME10");
  await button(shop, "Apply").click();
  await shop.getByTestId("coupon").getByText("applied").waitFor();
}

const stories = {
  async signedIn() {
    const shop = await signIn(), id = await record(shop);
    assert.equal(await home.evaluate((tabId) => chrome.action.getBadgeText({ tabId }), id), "REC");
    await meetBug(shop);
    await mark(id, shop, shop.getByTestId("total"));
    const review = await stop(id, "The total never comes");
    await review.getByLabel("The right text").fill("$56.00");

    // Nothing is lost while there is no appliance to send to.
    await button(review, "Send").click();
    await review.getByRole("alert").getByText("not paired yet").waitFor();
    await offerToken(given.admin);
    await home.getByRole("alert").getByText("can do more than record").waitFor();
    await pair();
    await shot(home, "home");
    await review.reload();
    await save(review);
  },

  async afterTheFact() {
    await pair();
    const shop = await signIn();
    await home.getByLabel("Site").fill(given.site);
    await button(home, "Add").click();
    await button(home, "Remove").waitFor();
    await shop.close();

    // The extension loads a new tab of the site again, to have all of it.
    const later = await context.newPage();
    let loads = 0;
    await Promise.all([later.waitForEvent("request", (request) => request.isNavigationRequest() && ++loads === 2), later.goto(given.site, { waitUntil: "commit" })]);
    await later.waitForFunction(() => "__reprobox" in globalThis);
    await meetBug(later);
    const id = await tabOf(later);

    const session = await context.newCDPSession(home);
    await session.send("ServiceWorker.enable");
    await session.send("ServiceWorker.stopAllWorkers");
    await mark(id, later, later.getByTestId("total"));
    const review = await stop(id, "It has just happened", "Save what just happened");
    await review.getByLabel("The right text").fill("$56.00");
    await save(review);
  },

  async provider() {
    await pair();
    const app = await open(given.site), id = await record(app);
    await app.getByRole("link", { name: "Sign in" }).click();
    await app.getByLabel("Password").click();
    await app.keyboard.type(given.password);
    await app.keyboard.press("Enter");
    await app.getByText("worker 42, shared tabs 42, socket hello, stream one two").waitFor();
    await app.frameLocator("iframe").getByRole("button", { name: "Count" }).click();
    await app.getByText("counted 1").waitFor();
    let loads = 0;
    const loadedAgain = context.waitForEvent("response", (response) => response.url().endsWith("/help.html") && ++loads === 2);
    const [help] = await Promise.all([context.waitForEvent("page"), loadedAgain, button(app, "Help").click()]);
    await help.waitForFunction(() => "__reprobox" in globalThis && document.readyState === "complete");
    await help.getByLabel("Topic").focus();
    await help.keyboard.press("ArrowDown");
    await app.getByText("topic fees").waitFor();
    await app.locator("canvas").click({ position: { x: 10, y: 10 } });
    await mark(id, app, app.locator("#said"));
    await (await popupOf(id)).getByText("1 mark").waitFor();
    const review = await reviewAfter(() => app.close());
    await review.getByText("Its tab was closed").waitFor();
    await review.getByLabel("It should").selectOption("same");
    await save(review);
  },
};

await stories[given.story]();
await context.close();
assert.deepEqual(troubles, []);
