// Serves the built site from a sub-path on loopback, and opens it in Chromium.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { launchChromium } from "../../scripts/lib/chromium.mjs";
import { serve } from "./server.mjs";

export { listen } from "./server.mjs";

const site = await serve();
export const browser = await launchChromium();
after(async () => {
  await browser.close();
  site.close();
});

/** The site's address. */
export const siteUrl = site.url;

/**
 * Opens the site with fresh storage. The test fails if the page throws, panics, asks for a file
 * that the site lacks, or breaks its Content-Security-Policy.
 */
export async function openPage(t, fragment = "", options = {}) {
  const viewport = { width: 1440, height: 900 };
  const context = await browser.newContext({
    viewport,
    reducedMotion: "reduce",
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    const text = message.text();
    // Chromium itself tries to style what `fill` puts over a selection. No script is behind that.
    if (text.includes("inline style") && message.location().url.split("#")[0] === siteUrl) return;
    if (/Content.Security.Policy|panicked/.test(text)) faults.push(text);
  });
  page.on("response", (response) => {
    if (response.url().startsWith(site.origin) && !response.ok()) faults.push(response.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(siteUrl + fragment);
  return page;
}

const axe = await readFile(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** Fails if axe finds a violation, or if the page is wider than its window. */
export async function audit(page) {
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    [],
  );
  const width = await page.evaluate("document.documentElement.scrollWidth");
  assert.equal(width, page.viewportSize().width);
}
