import assert from "node:assert/strict";
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { seal } from "../../scripts/site/seal.mjs";
import { drive } from "./debugger.mjs";
import { dist, serve } from "./server.mjs";
import { browser } from "./site.mjs";

const versionOf = (site) => readdirSync(site).find((name) => name.startsWith("v-"));

/** Another release of the site, whose script and styles each say so. */
function nextRelease(t) {
  const site = mkdtempSync(join(tmpdir(), "redexa-"));
  t.after(() => rmSync(site, { recursive: true }));
  cpSync(join(dist, versionOf(dist)), site, { recursive: true });
  const page = readFileSync(join(dist, "index.html"), "utf8");
  writeFileSync(join(site, "index.html"), page.replaceAll(versionOf(dist), "VERSION"));
  appendFileSync(join(site, "main.js"), "\nwindow.release = 'next';");
  appendFileSync(join(site, "site.css"), "\nbody { --release: next }");
  seal(site);
  return site;
}

test("the site works offline, and a new release replaces it whole or not at all", async (t) => {
  let read = (name) => readFile(join(dist, name));
  const server = await serve((name) => read(name));
  const context = await browser.newContext();
  t.after(() => context.close().finally(server.close));
  const { page, editor, press, result } = drive(await context.newPage());
  const release = async () => {
    await page.reload();
    await editor.waitFor();
    return page.evaluate(() =>
      [window.release, getComputedStyle(document.body).getPropertyValue("--release")].join(),
    );
  };
  /** Has the browser look for a new worker, and gives the state that it ends in. */
  const update = () =>
    page.evaluate(async () => {
      const registration = await (await navigator.serviceWorker.ready).update();
      const worker = registration.installing ?? registration.waiting ?? registration.active;
      while (!["activated", "redundant"].includes(worker.state)) {
        await new Promise((resolve) => worker.addEventListener("statechange", resolve));
      }
      return worker.state;
    });
  await page.goto(server.url);
  assert.equal(await update(), "activated");

  // A deployment that is half copied has one file that is not yet whole.
  const next = nextRelease(t);
  read = (name) => (name.endsWith(".css") ? Promise.resolve("body {") : readFile(join(next, name)));
  assert.equal(await update(), "redundant");
  // A server that does not answer is not waited for.
  const answers = [];
  read = () => new Promise((_, reject) => answers.push(reject));
  assert.equal(await release(), ",");
  for (const fail of answers) fail();

  read = (name) => readFile(join(next, name));
  assert.equal(await release(), "next,next");
  assert.equal(await update(), "activated");
  assert.deepEqual(await page.evaluate("caches.keys()"), [`${server.url} ${versionOf(next)}`]);

  server.close();
  assert.equal(await release(), "next,next");
  await press("Run");
  assert.match(await result(), /^Update the app/);
  await page.getByRole("link", { name: "Course" }).click();
  await press("Check");
  await page.getByText("Not yet.").waitFor();
});
