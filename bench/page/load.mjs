// A first visit: what it downloads, and how soon it can be used.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { dist } from "../../tests/browser/server.mjs";

const ROUNDS = 5;

const kilobytes = (names) =>
  names.reduce(
    (sum, name) => sum + gzipSync(readFileSync(join(dist, name)), { level: 9 }).length,
    0,
  ) / 1000;

/** Opens the site with empty caches, and gives the time and the files that it took to be drawn. */
async function visit(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(url);
  const { time, addresses } = await page.evaluate(async () => {
    const { startTime } = await new Promise((resolve) => {
      const observer = new PerformanceObserver((list) => resolve(list.getEntries()[0]));
      observer.observe({ type: "mark", buffered: true });
    });
    const before = performance
      .getEntriesByType("resource")
      .filter((it) => it.startTime < startTime);
    return { time: startTime, addresses: before.map((it) => it.name) };
  });
  await page.close();
  const base = url.split("#")[0];
  return { time, names: ["index.html", ...new Set(addresses.map((it) => it.slice(base.length)))] };
}

export async function rows(page) {
  const [browser, url] = [page.context().browser(), page.url()];
  await page.close();
  const visits = [];
  for (let round = 0; round < ROUNDS; round++) visits.push(await visit(browser, url));
  const { time, names } = visits.sort((a, b) => a.time - b.time)[ROUNDS >> 1];
  const all = readdirSync(dist, { recursive: true }).filter((it) =>
    statSync(join(dist, it)).isFile(),
  );
  return [
    {
      label: "First load, gzipped, fonts included",
      figure: kilobytes(names),
      unit: "kB",
      target: 900,
    },
    {
      label: "The whole site, which then loads for use offline",
      figure: kilobytes(all),
      unit: "kB",
    },
    { label: "First visit, until it is drawn and usable", figure: time, unit: "ms", target: 1000 },
  ];
}
