// A person in a real browser, at a live stage. The stage is only pixels, so the
// person has a twin of the app in another tab to tell where its elements are.
import { browser, button, heading, patience } from "../pages/browser.mjs";

export { button, finish, given, heading, newPage } from "../pages/browser.mjs";

/** Keeps a wide and a narrow picture when REPROBOX_SHOTS names a folder. */
export async function shot(page, name) {
  const folder = process.env.REPROBOX_SHOTS;
  if (!folder) return;
  const size = page.viewportSize();
  await page.screenshot({ path: `${folder}/${name}.png` });
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.screenshot({ path: `${folder}/${name}-narrow.png`, fullPage: true });
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(size);
}

export const mode = (page, text) => page.locator("#mode").getByText(text, { exact: true }).waitFor();

/** Where a point of the stage's viewport is in the visitor's window, once the stage takes input there. */
export async function onScreen(page, x, y) {
  await page.locator("#curtain").waitFor({ state: "hidden" });
  // A dialog that was just closed sends its answer with the next frame.
  await page.evaluate(() => new Promise(globalThis.requestAnimationFrame));
  const canvas = page.locator("canvas");
  const box = await canvas.boundingBox();
  const scale = box.width / Number(await canvas.getAttribute("width"));
  return [box.x + x * scale, box.y + y * scale];
}

export async function tester(page, app) {
  const twin = await (await browser.newContext({ viewport: { width: 1280, height: 720 } })).newPage();
  twin.setDefaultTimeout(patience);
  await twin.goto(app);

  const middle = async (element) => {
    await element.waitFor();
    const box = await element.boundingBox();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  /** Waits until the stage shows an element as the twin does. */
  const see = async (element) => {
    await element.waitFor();
    for (const deadline = Date.now() + patience; Date.now() < deadline;) {
      const box = await element.boundingBox();
      const picture = (await twin.screenshot({ clip: box })).toString("base64");
      if (await page.evaluate(looksAlike, [picture, box])) return;
    }
    throw new Error(`the stage never showed ${element}`);
  };
  const point = async (element, gesture) => {
    const [x, y] = await middle(element);
    await page.mouse[gesture](...(await onScreen(page, x, y)));
    await twin.mouse[gesture](x, y);
  };
  const both = (act) => Promise.all([page, twin].map(({ keyboard }) => act(keyboard)));
  return {
    twin,
    see,
    click: (element) => point(element, "click"),
    dblclick: (element) => point(element, "dblclick"),
    hover: (element) => point(element, "move"),
    type: (text) => both((keyboard) => keyboard.type(text)),
    press: (key) => both((keyboard) => keyboard.press(key)),
    async paste(text) {
      await page.context().grantPermissions(["clipboard-write"]);
      await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      await page.keyboard.press("Control+v");
      await twin.keyboard.insertText(text);
    },
    async compose(draft, text) {
      const session = await page.context().newCDPSession(page);
      await session.send("Input.imeSetComposition", { text: draft, selectionStart: draft.length, selectionEnd: draft.length });
      await both((keyboard) => keyboard.insertText(text));
    },
    async check(element, name, expected) {
      const at = await middle(element);
      await button(page, "Add a check").click();
      await page.mouse.click(...(await onScreen(page, ...at)));
      await page.getByLabel("Expected").fill(expected);
      await page.getByLabel("Name").fill(name);
      await shot(page, "check");
      await button(page, "Add the check").click();
      await page.locator("#steps").getByText(`text "${expected}"`).waitFor();
    },
  };
}

async function looksAlike([picture, { x, y }]) {
  const wanted = await createImageBitmap(new Blob([Uint8Array.fromBase64(picture)]));
  const pixels = (source, left, top) => {
    const context = new OffscreenCanvas(wanted.width, wanted.height).getContext("2d");
    context.drawImage(source, -left, -top);
    return context.getImageData(0, 0, wanted.width, wanted.height).data;
  };
  const [a, b] = [pixels(wanted, 0, 0), pixels(document.querySelector("canvas"), Math.floor(x), Math.floor(y))];
  // The stage sends JPEG while it moves, and a caret is at another phase in each.
  return a.filter((value, i) => Math.abs(value - b[i]) > 40).length < a.length / 40;
}

export async function save(page, name, observed) {
  await button(page, "Stop and review").click();
  await heading(page, "Review and save");
  await page.getByAltText("The page at the end of the recording").evaluate((picture) => picture.decode());
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("What happened").fill(observed);
  await shot(page, `review-${name}`);
  const review = await page.locator("main").innerText();
  await button(page, "Save the card").click();
  return review;
}
