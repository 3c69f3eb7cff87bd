// `redexa fmt`, and `redexa show` as source and as declarations.
import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CompileError, check, format } from "redexa";
import { project, redexa, scratch, writeFiles } from "./support/process.mjs";
import { typeErrors } from "./support/typescript.mjs";

const UNTIDY = "let   main=\\(x:Str).x  // Kept.\n";
const TIDY = "let main = \\(x: Str). x // Kept.\n";

test("format lays a program out, and refuses one that does not parse", () => {
  assert.equal(format(UNTIDY), TIDY);
  assert.throws(
    () => format("let a =\n  (1"),
    (error) => error instanceof CompileError && error.diagnostics[0].line === 2,
  );
});

test("fmt rewrites the programs of a folder, and leaves the rest alone", async (t) => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const files = {
    "a.rdx": UNTIDY,
    "sub/b.rdx": crlf(UNTIDY),
    "bad.rdx": "let =",
    "c.yaml": "a:  1",
  };
  const folder = scratch(t, files);
  const read = (name) => readFileSync(join(folder, name), "utf8");

  const checked = await redexa(folder, ["fmt", "--check", "--json", "a.rdx", "sub"]);
  assert.equal(checked.status, 1);
  assert.deepEqual(JSON.parse(checked.stdout).changed, ["a.rdx", join("sub", "b.rdx")]);
  assert.equal(read("a.rdx"), UNTIDY);

  const { status, stderr } = await redexa(folder, ["fmt", "."]);
  assert.equal(status, 1);
  assert.match(stderr, /bad\.rdx:1:5/);
  assert.deepEqual(Object.keys(files).map(read), [TIDY, crlf(TIDY), "let =", "a:  1"]);
  assert.equal((await redexa(folder, ["fmt", "--check", "a.rdx", "sub"])).status, 0);
  assert.equal((await redexa(folder, ["fmt", "c.yaml"])).status, 2);
  assert.equal((await redexa(folder, ["fmt", "missing.rdx"])).status, 2);
  assert.equal((await redexa(folder, ["fmt", "-"], { input: UNTIDY })).stdout, TIDY);
});

test("fmt follows a link, keeps the file's mode and leaves no copy behind", async (t) => {
  const folder = scratch(t, { "a.rdx": UNTIDY });
  chmodSync(join(folder, "a.rdx"), 0o600);
  symlinkSync("a.rdx", join(folder, "link.rdx"));
  await redexa(folder, ["fmt", "link.rdx"]);
  assert.equal(readFileSync(join(folder, "a.rdx"), "utf8"), TIDY);
  assert.equal(statSync(join(folder, "a.rdx")).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(folder), ["a.rdx", "link.rdx"]);
});

test("show prints a config as source that checks", async (t) => {
  const config = "name: helper\ntype: simple\nsystemPrompt: You answer briefly.\n";
  const { stdout } = await redexa(scratch(t, { "agent.yaml": config }), ["show", "agent.yaml"]);
  assert.match(stdout, /system: "You answer briefly\."/);
  assert.equal(check(stdout).ok, true);
});

test("with a program's declarations, a wrong tool or input fails tsc", async (t) => {
  const folder = project(t, {
    "desk.rdx": `
      type Mail = { to: Str, "reply-to"?: Str, tags: ["a" | "b"] }
      type Tool = (Int, Any)
      /// Ends a comment: */
      tool send: Mail -> Unit
      tool count: Str -> Tool readonly
      tool unused: Str -> Str
      flow main(mail: Mail) -> Int = send(mail); Fst(count(mail.to))`,
  });
  const { stdout } = await redexa(folder, ["show", "desk.rdx", "--as", "dts"]);
  writeFiles(folder, {
    "desk.d.ts": stdout,
    "use.mts": `
      import { compile } from "redexa";
      import type { Mail, Signature } from "./desk.js";
      const program = compile<Signature>("");
      const mail: Mail = { to: "a", tags: ["b"] };
      const send = async (mail: Mail) => {};
      const outcome = await program.run(mail, { tools: { send, count: (to) => [to.length, null] } });
      outcome.value?.toFixed();
      // @ts-expect-error: the result has the wrong type.
      program.run(mail, { tools: { send, count: () => "one" } });
      // @ts-expect-error: a tool is missing.
      program.run(mail, { tools: { send } });
      // @ts-expect-error: there is no such label.
      program.run({ to: "a", tags: ["c"] });`,
  });
  assert.equal(await typeErrors(folder, "use.mts"), "");
});
