// Runs the code samples of the README and the manual.
//
// - An `rdx` block must check, unless it is marked `rdx error`, when it must not.
// - A `js` block must run, and a `ts` block must pass a strict `tsc` too. A
//   `console.log(…); // text` line must print that text.
// - A `console` block's `$ redexa …` lines must print what follows them.
// - An `sh` block's `redexa` commands must succeed or pause, and its `npm` scripts must exist.
// - A `lam` block must reach a normal form, a `yaml` or `json` block must parse, and an `html`
//   block must load in Chromium with no error.
// - A block with `title="name"` is also a file that the page's other samples can use. Those in
//   `samples/` are there from the start.
// - No sample reaches the network: a stand-in answers for every endpoint.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { check, reduce } from "redexa";
import { root } from "../../scripts/lib/shell.mjs";
import { openPage } from "./support/page.mjs";
import { CLI, exec, project, succeed, writeFiles } from "./support/process.mjs";
import { typeErrors } from "./support/typescript.mjs";

const FENCE = /^```(\w+)(.*)\n([\s\S]*?)^```$/gm;
const PRINTS = /console\.log\(.*\); \/\/ (.*)$/gm;

const offline = new URL("support/offline.mjs", import.meta.url);
const env = { PATH: process.env.PATH, NODE_OPTIONS: `--import=${offline}` };

const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
// Graphviz need not be installed.
const SHELL = `npx() { "$@"; }; dot() { cat; }; redexa() { "${process.execPath}" "${CLI}" "$@"; }`;

async function runModule(code, printing, cwd) {
  writeFiles(cwd, { "sample.mjs": code });
  const printed = await succeed(process.execPath, ["sample.mjs"], { cwd, env });
  for (const [, text] of printing.matchAll(PRINTS)) {
    assert(printed.split("\n").includes(text), `expected the line ${text} in:\n${printed}`);
  }
}

const runners = {
  rdx({ code, info }) {
    const errors = check(code).diagnostics.filter(({ severity }) => severity === "error");
    assert.equal(errors.length > 0, /\berror\b/.test(info), errors[0]?.message);
  },

  js: ({ code }, cwd) => runModule(code, code, cwd),

  async ts({ code }, cwd) {
    writeFiles(cwd, { "sample.mts": code });
    assert.equal(await typeErrors(cwd, "sample.mts", "--skipLibCheck", "--types", "node"), "");
    await runModule(transformSync(code, { loader: "ts" }).code, code, cwd);
  },

  async console({ code }, cwd) {
    for (const session of code.split(/^\$ /m).slice(1)) {
      const [command, ...expected] = session.split("\n");
      const { stdout } = await exec("sh", ["-c", `${SHELL}; exec 2>&1; ${command}`], { cwd, env });
      assert.equal(stdout.trimEnd(), expected.join("\n").trimEnd());
    }
  },

  async sh({ code }, cwd) {
    for (const line of code.split("\n").filter((line) => /^[^#]/.test(line))) {
      const script = line.match(/^npm (?:run )?(\S+)/)?.[1];
      if (script) assert(script in scripts || ["install", "pack"].includes(script), line);
      else {
        assert.match(line, /^(.*\| )?(npx )?redexa /, "only these commands can be tried");
        const args = ["--norc", "-o", "pipefail", "-c", `${SHELL}; ${line}`];
        const { status, stderr } = await exec("bash", args, { cwd, env });
        assert(status === 0 || status === 3, stderr);
      }
    }
  },

  lam: ({ code }) => assert.equal(reduce(code).status, "normal"),

  json: ({ code }) => JSON.parse(code),

  yaml({ code }) {
    const { diagnostics } = check({ files: { "sample.yaml": code } });
    assert.equal(diagnostics.find((finding) => finding.code === "E400")?.message, undefined);
  },

  async html({ code }, cwd, t) {
    cpSync(new URL(import.meta.resolve("redexa/demo")), join(cwd, "demo.js"));
    writeFiles(cwd, { "index.html": `<!doctype html><meta charset="utf-8">${code}` });
    const page = await openPage(t, cwd);
    for (const demo of await page.locator("redexa-demo").all()) {
      await demo.getByRole("button", { name: "Step" }).click();
    }
    assert.deepEqual(await page.pageErrors(), []);
  },
};

const pages = readdirSync(root).filter((name) => name === "README.md");
pages.push(
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
);

for (const page of pages) {
  test(page, async (t) => {
    const text = readFileSync(join(root, page), "utf8");
    const cwd = project(t);
    cpSync(join(import.meta.dirname, "samples"), cwd, { recursive: true });
    cpSync(join(import.meta.dirname, "support/mcp-server.mjs"), join(cwd, "server.mjs"));
    cpSync(join(root, "static/examples/support-desk.rdx"), join(cwd, "desk.rdx"));
    for (const { 1: language, 2: info, 3: code, index } of text.matchAll(FENCE)) {
      const line = text.slice(0, index).split("\n").length;
      const title = info.match(/title="(.*?)"/)?.[1];
      if (title) writeFiles(cwd, { [title]: code });
      if (language === "text") continue;
      await t.test(`${page}:${line}`, (t) => {
        assert(Object.hasOwn(runners, language), `nothing can run a \`${language}\` block`);
        return runners[language]({ code, info }, cwd, t);
      });
    }
  });
}
