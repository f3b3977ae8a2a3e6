// An ordinary Playwright script. All that it knows of reprobox is one variable.
const assert = require('node:assert');
const { chromium } = require('playwright-core');

async function main([shell, mode]) {
  const browser = await chromium.launch({ executablePath: shell });
  try {
    const page = await browser.newPage(JSON.parse(process.env.REPROBOX_PLAYWRIGHT));
    await page.goto('/');
    await page.getByText('welcome').waitFor();
    if (mode !== 'state') {
      await page.getByText('0 notes').waitFor();
      await page.getByRole('button').click();
    }
    await page.getByText('1 notes').waitFor();
    assert.equal(await page.locator('#saved').textContent(), 'saved');
    assert.equal(await page.evaluate(() => fetch('/api/unrecorded').then(() => 'answered', () => 'failed')), 'failed');
    console.log('title:', await page.title());
  } finally {
    await browser.close();
  }
}
main(process.argv.slice(2));
