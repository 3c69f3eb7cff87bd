// Pages in Chromium, served from a folder on loopback.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { launchChromium } from "../../../scripts/lib/chromium.mjs";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };

/** Opens the folder's `index.html`. The browser and the server end with the test `t`. */
export async function openPage(t, folder, { isPublic = false } = {}) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    readFile(join(folder, pathname)).then(
      (body) =>
        response.setHeader("content-type", TYPES[extname(pathname)] ?? "text/plain").end(body),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  // Chromium then treats the page as one from the internet, though it stays on loopback.
  const flags = isPublic ? [`--ip-address-space-overrides=${address}=public`] : [];
  const browser = await launchChromium(flags);
  t.after(() => browser.close().finally(() => server.close()));

  const page = await (await browser.newContext()).newPage();
  page.on("pageerror", (error) => t.diagnostic(error.message));
  await page.goto(`http://${address}/index.html`);
  return page;
}
