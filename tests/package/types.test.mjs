// The package's types against what it really gives, and against the libraries that it adapts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { check, compile, derive, reduce } from "redexa";
import { script } from "./support/host.mjs";
import { project } from "./support/process.mjs";
import { typeErrors } from "./support/typescript.mjs";

const SOURCE = `
  memory chat { size: 4 }
  /// Finds.
  tool find: Str -> Int readonly
  agent ask: Str -> [Int] { model: "gpt-4o-mini", temperature: 0, tools: [find] }
  flow main(x: Str) ~ at_most(9, find) =
    approve(Pair(Memory(ask, chat), Loop(\\y. y + "", \\y. false, 1))(x))`;

async function samples() {
  const call = { toolCalls: [{ name: "find", arguments: { input: "x" }, echo: 1 }], echo: 2 };
  const usage = { inputTokens: 2, outputTokens: 2, cachedTokens: 1, reasoningTokens: 1 };
  const host = () => ({ model: script(call, { text: "[1]", usage }), tools: { find: () => "" } });
  const [program, events] = [compile(SOURCE), []];
  const ends = [undefined, true, false].map((decision) =>
    program.run("x", {
      ...host(),
      approve: () => decision,
      onEvent: (event) => events.push(event),
    }),
  );
  const [stepper, states] = [program.start("x", host()), []];
  while (await stepper.step()) states.push(stepper.state);
  const violating = "tool t: Str -> Str\nflow main(x: Str) ~ deny(t) = t(x)";
  return {
    Outcome: await Promise.all(ends),
    RunEvent: events,
    MachineState: states.filter((_, index) => index % 8 === 0),
    Report: [check(SOURCE, { derivations: true }), check(violating), check("let main = x")],
    Reduction: [reduce("(\\x y. x) y true", { trace: true })],
    Derived: [derive("Ω")],
  };
}

test("real values have the generated types, with no field missing and none over", async (t) => {
  const lines = Object.entries(await samples()).map(
    ([type, values]) => `${JSON.stringify(values)} satisfies redexa.${type}[];`,
  );
  const wrong = "({ file: 0, start: 0, end: 0, more: 0 }) satisfies redexa.Span;";
  const text = ['import type * as redexa from "redexa";', wrong, ...lines].join("\n");
  const errors = await typeErrors(project(t, { "values.mts": text }), "values.mts");
  assert.match(errors, /^values\.mts\(2,\d+\): error TS2353: [^\n]*\n$/);
});

test("the adapters take the real libraries' objects", async (t) => {
  const folder = project(t, {
    "adapters.mts": `
      import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
      import { Client } from "@modelcontextprotocol/client";
      import { trace } from "@opentelemetry/api";
      import { aiSdk, compile, mcpTools, traced } from "redexa";

      const model = aiSdk(createOpenAICompatible({ name: "local", baseURL: "" })("small"));
      const tools = await mcpTools(new Client({ name: "desk", version: "1" }));
      await compile("").run("", traced(trace.getTracer("desk"), { model, tools }, { provider: "" }));`,
  });
  assert.equal(await typeErrors(folder, "adapters.mts", "--skipLibCheck"), "");
});
