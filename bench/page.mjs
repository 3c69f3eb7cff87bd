// npm run bench:page -- [PART…] [--no-build]
//
// Measures the playground in headless Chromium, on loopback, and prints a Markdown table. A part is
// a file in `page/`. Its `rows(page)` is given a fresh page of the site, and gives
// `{ label, figure, unit, target }` for each thing that it measures.
import { readdirSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { launchChromium } from "../scripts/lib/chromium.mjs";
import { stop } from "../scripts/lib/shell.mjs";
import { buildSite } from "../scripts/lib/site.mjs";
import { serve } from "../tests/browser/server.mjs";

const options = { "no-build": { type: "boolean" } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const parts = readdirSync(join(import.meta.dirname, "page")).map((it) => it.replace(".mjs", ""));
const unknown = positionals.find((name) => !parts.includes(name));
if (unknown) stop(`no part \`${unknown}\`; choose from ${parts.join(", ")}`);
if (!values["no-build"]) buildSite();

const [site, browser] = [await serve(), await launchChromium()];
try {
  const machine = `${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0]}`;
  console.log(
    `Chromium ${browser.version()} on ${machine}\n\n| | Measured | Target |\n|---|---|---|`,
  );
  for (const part of positionals.length > 0 ? positionals : parts) {
    const viewport = { width: 1440, height: 900 };
    const context = await browser.newContext({ viewport, serviceWorkers: "block" });
    const page = await context.newPage();
    await page.goto(site.url);
    await page.getByRole("textbox", { name: "Program" }).waitFor();
    const { rows } = await import(`./page/${part}.mjs`);
    for (const { label, figure, unit, target } of await rows(page)) {
      const amount = (value) => `${Number(value.toPrecision(3)).toLocaleString("en-US")} ${unit}`;
      const verdict =
        target === undefined ? "" : amount(target) + (figure > target ? ", missed" : "");
      console.log(`| ${label} | ${amount(figure)} | ${verdict} |`);
    }
    await context.close();
  }
} finally {
  await browser.close();
  site.close();
}
