// Serves the built site from a sub-path on loopback, and opens it in Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";
import { launchChromium } from "../../scripts/lib/chromium.mjs";
import { root } from "../../scripts/lib/shell.mjs";

const FOLDER = "/some/folder/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Starts a server on loopback, and gives its origin and a way to stop it. */
export async function listen(respond) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${server.address().port}`, close };
}

const site = await listen(async (request, response) => {
  const { pathname } = new URL(request.url, site.origin);
  const name = pathname.slice(FOLDER.length) || "index.html";
  const body = await readFile(join(root, "dist", name)).catch(() => null);
  if (!pathname.startsWith(FOLDER) || !body) return response.writeHead(404).end();
  const type = TYPES[extname(name)] ?? "application/octet-stream";
  response.writeHead(200, { "content-type": type }).end(body);
});
const browser = await launchChromium();
after(async () => {
  await browser.close();
  site.close();
});

/** The site's address. */
export const siteUrl = site.origin + FOLDER;

/**
 * Opens the site with fresh storage. The test fails if the page throws, panics, asks for a file
 * that the site lacks, or breaks its Content-Security-Policy.
 */
export async function openPage(t, fragment = "", options = {}) {
  const viewport = { width: 1440, height: 900 };
  const page = await browser.newPage({ viewport, reducedMotion: "reduce", ...options });
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    const text = message.text();
    // Chromium itself tries to style what is typed over a selection. No script is behind that.
    if (text.includes("inline style") && message.location().url === siteUrl) return;
    if (/Content.Security.Policy|panicked/.test(text)) faults.push(text);
  });
  page.on("response", (response) => {
    if (response.url().startsWith(site.origin) && !response.ok()) faults.push(response.url());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(siteUrl + fragment);
  return page;
}
