// A program chooses its own names and handlers, and must not satisfy the host's grant with them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, mock } from "redexa";

const TOOLS = "tool remove: Str -> Unit\ntool list: Str -> Str";
const host = { model: mock(), tools: { audit() {}, remove: assert.fail, list: () => "" } };

test("no effect, memory or agent stands in for the tool that a grant asks for", async () => {
  for (const [source, message] of [
    [`effect audit\n${TOOLS} in audit\nlet main = list >> remove`, /`audit` is an effect here/],
    [
      `memory audit: Int\n${TOOLS}\nflow main(x: Str) = audit.get(x, 1); remove(x)`,
      /is a memory here/,
    ],
    [`agent audit\n${TOOLS}\nlet main = audit >> remove`, /`audit` is an agent here/],
  ]) {
    for (const grant of ["audit >> remove", "remove followed_by audit"]) {
      await assert.rejects(compile(source).run("x", { ...host, grant }), {
        kind: "usage",
        message,
      });
    }
  }
});

test("to a grant, a handled action is a sequel only to a handled one", async () => {
  const run = (body) =>
    compile(`tool lock: Str -> Unit\ntool unlock: Str -> Unit\nflow main(x: Str) = ${body}`).run(
      "x",
      {
        grant: "lock followed_by unlock",
        tools: { lock() {}, unlock() {} },
      },
    );
  const faked = await run("lock(x); handle unlock(x) with { unlock(_) => resume () }");
  assert.equal(faked.error.kind, "unmet");
  const dry = (body) =>
    run(`handle (${body}) with { lock(_) => resume (), unlock(_) => resume () }`);
  assert.equal((await dry("lock(x); unlock(x)")).status, "done");
  assert.equal((await dry("lock(x)")).error.kind, "unmet");
});
