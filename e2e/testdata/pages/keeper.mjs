// An owner edits, hardens, renames, sorts and deletes cards, and others see only what their tokens may do.
import assert from "node:assert/strict";
import { button, byKeyboard, finish, fits, given, heading, link, rest, signedIn, toast } from "./browser.mjs";

const { server, card, app } = given;
const page = await signedIn(server, given.token);
const asked = [];
page.on("dialog", (dialog) => (asked.push(dialog.message()), dialog.accept()));
const refusals = [];
page.on("response", (answer) => answer.status() >= 400 && refusals.push(answer.status()));
const revisions = async () => (await rest("GET", `/v1/cards/${card}/revisions`)).total;

await page.goto(`${server}/cards/${card}`);
await byKeyboard(button(page, "Run"));
await byKeyboard(button(page, "Promote to baseline"));
await page.locator(".head .badge", { hasText: "baseline" }).waitFor();

// Both experiments run on an app that only the appliance reaches.
await page.goto(`${server}/cards/${card}/experiments`);
const [harden, shrink] = ["harden", "shrink"].map((kind) => page.locator(`[data-experiment=${kind}]`));
for (const form of [harden, shrink]) {
  await byKeyboard(form.getByText("Options"));
  await form.getByRole("textbox", { name: "App" }).fill(app);
}
const variants = [{ name: "no name", overlays: [{ pattern: "/api/me", body: "{}" }] }];
await harden.getByLabel("Your own variants").setInputFiles({ name: "own.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(variants)) });
await harden.getByLabel("Most variants").fill("1");
await byKeyboard(button(page, "Harden"));
await page.getByText("1 of 1 variants broke the page").waitFor();
await page.getByText(`on ${app}`).waitFor();
const finding = await page.locator(".findings pre").innerText();
assert.match(finding, /undefined/);
await byKeyboard(link(page, "See the run"));
await page.locator("#hardening").getByText(finding).waitFor();
await fits(page, "finding");
await byKeyboard(link(page, "Back to the experiment"));
await byKeyboard(shrink.getByText("Options"));
await shrink.getByRole("textbox", { name: "App" }).fill(app);
await shrink.getByLabel("Most cuts").fill("4");
await byKeyboard(button(page, "Shrink"));
await byKeyboard(link(page, "Open the shrunk card"));

// The new revision still shows what was done before it.
await page.locator("li", { hasText: "other revision" }).getByText("baseline", { exact: true }).waitFor();
await fits(page, "card");
await link(page, "Experiments").click();
await page.locator("#earlier").getByText("harden:").waitFor();
await fits(page, "experiments");

// Of two edits at once the later is refused and keeps its text. Saving twice saves once.
await link(page, "Journey").click();
const wait = JSON.stringify({ action: "wait", ms: 7 });
await byKeyboard(button(page, "Add a step"));
await page.getByLabel("The step").fill(wait);
const theirs = await rest("POST", `/v1/cards/${page.url().split("/").at(-2)}/revisions`, { edits: [{ op: "insert", step: { action: "wait", ms: 3 } }] });
await byKeyboard(button(page, "Save as a revision"));
await page.getByRole("alert").getByText("the card was changed meanwhile").waitFor();
assert.equal(await page.getByLabel("The step").inputValue(), wait);
await fits(page, "conflict");
await page.keyboard.press("Escape");
await page.locator(`#editor[data-key="${theirs.id}"]`).waitFor({ state: "attached" });
await byKeyboard(button(page, "Add a step"));
await page.getByLabel("The step").fill(wait);
await page.locator("#editor form").evaluate((form) => (form.requestSubmit(), form.requestSubmit()));
await page.locator(".steps").getByText("7 ms").waitFor();
assert.equal(await revisions(), 4);

await byKeyboard(button(page, "Rename"));
await page.getByLabel("Name", { exact: true }).fill("A missing total");
await page.keyboard.press("Enter");
await heading(page, "A missing total");
await page.goto(`${server}/cards/${card}`);
await heading(page, "A missing total");

for (const [role, offered] of [["read", []], ["run", ["Open live", "Rename", "Run", "Share"]]]) {
  const other = await signedIn(server, (await rest("POST", "/v1/tokens", { name: role, role })).secret);
  const controls = async (path) => {
    await other.goto(server + path);
    await other.locator("h1").waitFor();
    return (await other.locator("main :is(button:not([data-copy]), input:not([type=search]), a[href='/record'])").filter({ visible: true }).allInnerTexts()).map((text) => text.trim());
  };
  const onCard = await controls(`/cards/${card}`);
  await fits(other, `role-${role}`);
  assert.deepEqual(onCard.filter((name) => /^(Delete.*|Open live|Rename|Run|Share)$/.test(name)).sort(), offered);
  assert.deepEqual(await controls("/agents"), []);
  if (role !== "read") continue;
  assert.deepEqual(onCard, []);
  for (const path of ["/", "/stages", "/links", `/cards/${card}/journey`, `/cards/${card}/experiments`]) assert.deepEqual(await controls(path), [], path);
  await other.close();
}

// One revision goes, and then the card with all the others.
await byKeyboard(button(page, "Delete this revision"));
await toast(page, "Revision deleted");
assert.match(asked.at(-1), /runs, experiments/);
await page.getByLabel("Sort by").selectOption("oldest");
await page.locator(".tiles > li:last-child", { hasText: "A missing total" }).waitFor();
await page.getByLabel("Sort by").selectOption("name");
await page.locator(".tiles > li:first-child", { hasText: "A missing total" }).waitFor();
await byKeyboard(page.getByRole("link", { name: "A missing total" }));
await byKeyboard(button(page, "Delete card"));
await toast(page, "Card deleted");
assert.match(asked.at(-1), /4 revisions, runs, experiments/);

await page.getByRole("status").getByText("2 cards").waitFor();
await byKeyboard(page.getByLabel("Select greeting").first(), "Space");
await byKeyboard(button(page, "Select all"));
await page.getByText("2 cards selected").waitFor();
await fits(page, "library");
// A cover that is still on its way when its card goes would be refused.
await page.locator(".tile img").evaluateAll((covers) => Promise.all(covers.map((cover) => Object.assign(cover, { loading: "eager" }).decode())));
await byKeyboard(button(page, "Delete"));
await heading(page, "No cards yet");
assert.deepEqual([(await rest("GET", "/v1/cards")).total, (await rest("GET", "/v1/runs")).runs], [0, []]);
assert.deepEqual(refusals, [409]);
await finish();
