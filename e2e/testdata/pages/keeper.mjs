// An owner edits, hardens, renames, sorts and deletes cards by keyboard, and others see only what their tokens may do.
import assert from "node:assert/strict";
import { button, byKeyboard, consoleErrors, finish, fits, given, heading, inView, link, rest, screen, signedIn, toast, typeInto } from "./browser.mjs";

const { server, card, app } = given;
const page = await signedIn(server, given.token, screen);
const asked = [];
page.on("dialog", (dialog) => (asked.push(dialog.message()), dialog.accept()));
const revisions = async () => (await rest("GET", `/v1/cards/${card}/revisions`)).total;

await byKeyboard(page.getByRole("link", { name: "Checkout shows no total" }));
await byKeyboard(button(page, "Run"));
await byKeyboard(button(page, "Promote to baseline"));
await page.locator(".head .badge", { hasText: "baseline" }).waitFor();
assert.equal(await page.locator("button:focus").count(), 0, "the focus has moved to another button");
await fits(page, "baseline");

// Both experiments run on an app that only the appliance reaches.
await byKeyboard(link(page, card.slice(0, 12)));
await byKeyboard(link(page, "Experiments"));
const [harden, shrink] = ["harden", "shrink"].map((kind) => page.locator(`[data-experiment=${kind}]`));
for (const form of [harden, shrink]) {
  await byKeyboard(form.getByText("Options"));
  await typeInto(form.getByRole("textbox", { name: "App" }), app);
}
const variants = [{ name: "no name", overlays: [{ pattern: "/api/me", body: "{}" }] }];
const [chooser] = await Promise.all([page.waitForEvent("filechooser"), byKeyboard(harden.getByLabel("Your own variants"), "Space")]);
await chooser.setFiles({ name: "own.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(variants)) });
await typeInto(harden.getByLabel("Most variants"), "1");
await byKeyboard(button(page, "Harden"));
await page.getByText("1 of 1 variants broke the page").waitFor();
await inView(page.getByText(`on ${app}`));
await fits(page, "hardened");
const finding = await page.locator(".findings pre").innerText();
assert.match(finding, /undefined/);
await byKeyboard(link(page, "See the run"));
await page.locator("#hardening").getByText(finding).waitFor();
await fits(page, "finding");
await byKeyboard(link(page, "Back to the experiment"));
await byKeyboard(shrink.getByText("Options"));
await typeInto(shrink.getByRole("textbox", { name: "App" }), app);
await typeInto(shrink.getByLabel("Most cuts"), "4");
await byKeyboard(button(page, "Shrink"));
await byKeyboard(link(page, "Open the shrunk card"));

// The new revision still shows what was done before it.
await page.locator("li", { hasText: "other revision" }).getByText("baseline", { exact: true }).waitFor();
await fits(page, "card");
await byKeyboard(link(page, "Experiments"));
await page.locator("#earlier").getByText("harden:").waitFor();
await fits(page, "experiments");

// Of two edits at once the later is refused and keeps its text. Saving twice saves once.
await byKeyboard(link(page, "Journey"));
const wait = JSON.stringify({ action: "wait", ms: 7 });
await byKeyboard(button(page, "Add a step"));
await typeInto(page.getByLabel("The step"), wait);
const theirs = await rest("POST", `/v1/cards/${page.url().split("/").at(-2)}/revisions`, { edits: [{ op: "insert", step: { action: "wait", ms: 3 } }] });
await byKeyboard(button(page, "Save as a revision"));
await page.getByRole("alert").getByText("the card was changed meanwhile").waitFor();
assert.equal(await page.getByLabel("The step").inputValue(), wait);
await fits(page, "conflict");
await page.keyboard.press("Escape");
await page.locator(`#editor[data-key="${theirs.id}"]`).waitFor({ state: "attached" });
await byKeyboard(button(page, "Add a step"));
assert.equal(await page.getByLabel("The step").inputValue(), wait);
await page.locator("#editor form").evaluate((form) => (form.requestSubmit(), form.requestSubmit()));
await page.locator(".steps").getByText("7 ms").waitFor();
assert.equal(await revisions(), 4);

await byKeyboard(button(page, "Rename"));
await typeInto(page.getByLabel("Name", { exact: true }), "A missing total");
await page.keyboard.press("Enter");
await heading(page, "A missing total");
await page.goto(`${server}/cards/${card}`);
await heading(page, "A missing total");

for (const [role, offered] of [["read", []], ["run", ["Open live", "Rename", "Run", "Share"]]]) {
  const other = await signedIn(server, (await rest("POST", "/v1/tokens", { name: role, role })).secret, screen);
  const controls = async (path) => {
    await other.goto(server + path);
    await other.locator("h1").waitFor();
    return (await other.locator("main :is(button:not([data-copy]), input:not([type=search]), a[href='/record'])").filter({ visible: true }).allInnerTexts()).map((text) => text.trim());
  };
  const onCard = await controls(`/cards/${card}`);
  await fits(other, `role-${role}`);
  assert.deepEqual(onCard.filter((name) => /^(Delete.*|Open live|Rename|Run|Share)$/.test(name)).sort(), offered);
  assert.deepEqual(await controls("/agents"), []);
  const withoutControls = role === "read" ? ["/", "/stages", "/links", `/cards/${card}`, `/cards/${card}/journey`, `/cards/${card}/experiments`] : [];
  for (const path of withoutControls) assert.deepEqual(await controls(path), [], path);
  await other.close();
}

// One revision goes, and then the card with all the others.
await byKeyboard(button(page, "Delete this revision"));
await toast(page, "Revision deleted");
assert.match(asked.at(-1), /runs, experiments/);
await byKeyboard(page.getByLabel("Sort by"), "ArrowDown");
await page.locator(".tiles > li:last-child", { hasText: "A missing total" }).waitFor();
await byKeyboard(page.getByLabel("Sort by"), "ArrowDown");
await page.locator(".tiles > li:first-child", { hasText: "A missing total" }).waitFor();
await byKeyboard(page.getByRole("link", { name: "A missing total" }));
await byKeyboard(button(page, "Delete card"));
await toast(page, "Card deleted");
assert.match(asked.at(-1), /4 revisions, runs, experiments/);

await page.getByRole("status").getByText("2 cards").waitFor();
await byKeyboard(page.getByLabel("Select greeting").last(), "Space");
await page.keyboard.press("End");
await page.waitForFunction(() => globalThis.scrollY + globalThis.innerHeight >= document.documentElement.scrollHeight - 1);
await inView(page.getByText("1 card selected"));
await fits(page, "selected");
await byKeyboard(button(page, "Select all"));
await page.getByText("2 cards selected").waitFor();
await fits(page, "library");
// A cover that is still on its way when its card goes would be refused.
await page.locator(".tile img").evaluateAll((covers) => Promise.all(covers.map((cover) => Object.assign(cover, { loading: "eager" }).decode())));
await byKeyboard(button(page, "Delete"));
await heading(page, "No cards yet");
await fits(page, "deleted");
assert.deepEqual([(await rest("GET", "/v1/cards")).total, (await rest("GET", "/v1/runs")).runs], [0, []]);
assert.deepEqual(consoleErrors, ["409"]);
await finish();
