import assert from "node:assert/strict";
import { test } from "node:test";
import { launchFirefox } from "../../scripts/lib/firefox.mjs";
import { serve } from "./server.mjs";

test("Firefox edits, runs and shares, and takes a lesson offline", async (t) => {
  const browser = await launchFirefox();
  const site = await serve();
  t.after(() => browser.close().finally(site.close));
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const press = (name) =>
    page.locator(`::-p-xpath(//*[self::button or self::a][normalize-space() = "${name}"])`).click();
  const shows = (label, text) => page.waitForSelector(`[aria-label="${label}"] ::-p-text(${text})`);
  const write = async (selector, text) => {
    await page.locator(selector).click();
    const modifier = process.platform === "darwin" ? "Meta" : "Control";
    await page.keyboard.down(modifier);
    await page.keyboard.press("a");
    await page.keyboard.up(modifier);
    await page.keyboard.type(text);
  };
  await page.goto(site.url);
  await press("Run");
  await shows("Result", "Update the app");

  await write(".editor", "let main = 6 * seven");
  await shows("Problems", "seven");
  await write(".editor", "let main = 6 * 7");
  await press("Run");
  await shows("Result", "42");
  await press("Share");
  const link = await (await page.waitForSelector('[aria-label="Link"]')).evaluate((it) => it.value);

  await page.waitForFunction("navigator.serviceWorker.controller?.state === 'activated'");
  site.close();
  await page.goto("about:blank");
  await page.goto(link);
  await shows("Result", "42");
  await press("Course");
  await write('[aria-label="λ-term"]', "flip = \\f a b. f b a\nflip g x y");
  await press("Check");
  await shows("Lesson", "Passed.");
  assert.deepEqual(faults, []);
});
