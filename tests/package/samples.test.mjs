// Runs the code samples of the README and the manual.
//
// - An `rdx` block must check, unless it is marked `rdx error`, when it must not.
// - A `js` block must run. A `console.log(…); // text` line must print that text.
// - A `console` block's `$ redexa …` lines must print what follows them.
// - No sample reaches the network: one that shows an endpoint must not call it.
// - A block with `title="name"` is also a file that the page's other samples can use.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check } from "redexa";
import { root } from "../../scripts/lib/shell.mjs";
import { CLI, exec, project, succeed, writeFiles } from "./support/process.mjs";

const FENCE = /^```(\w+)(.*)\n([\s\S]*?)^```$/gm;
const PRINTS = /console\.log\(.*\); \/\/ (.*)$/gm;

const offline = new URL("support/offline.mjs", import.meta.url);
const env = { PATH: process.env.PATH, NODE_OPTIONS: `--import=${offline}` };

const runners = {
  rdx({ code, info }) {
    const errors = check(code).diagnostics.filter(({ severity }) => severity === "error");
    assert.equal(errors.length > 0, /\berror\b/.test(info), errors[0]?.message);
  },

  async js({ code, line }, cwd) {
    writeFiles(cwd, { [`sample-${line}.mjs`]: code });
    const printed = await succeed(process.execPath, [`sample-${line}.mjs`], { cwd, env });
    for (const [, text] of code.matchAll(PRINTS)) {
      assert(printed.split("\n").includes(text), `expected the line ${text} in:\n${printed}`);
    }
  },

  async console({ code }, cwd) {
    for (const session of code.split(/^\$ /m).slice(1)) {
      const [command, ...expected] = session.split("\n");
      if (!/^(.*\| )?(npx )?redexa /.test(command)) continue;
      const script = `npx() { "$@"; }; redexa() { "${process.execPath}" "${CLI}" "$@"; }; exec 2>&1; ${command}`;
      const { stdout } = await exec("sh", ["-c", script], { cwd, env });
      assert.equal(stdout.trimEnd(), expected.join("\n").trimEnd());
    }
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
    for (const { 1: language, 2: info, 3: code, index } of text.matchAll(FENCE)) {
      const line = text.slice(0, index).split("\n").length;
      const title = info.match(/title="(.*?)"/)?.[1];
      if (title) writeFiles(cwd, { [title]: code });
      if (Object.hasOwn(runners, language)) {
        await t.test(`${page}:${line}`, () => runners[language]({ code, info, line }, cwd));
      }
    }
  });
}
