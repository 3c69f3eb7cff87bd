// Programs on a real model. At temperature 0 its answers repeat, but it is tiny: these test the
// wire and the machine, and ask it only what it knows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, compile, openai, openaiResponses } from "redexa";
import { openDebugger } from "../browser/debugger.mjs";
import { endpoint } from "./server.mjs";

const QUESTION = "What is the capital of France?";
const SHORT = "temperature: 0, max_tokens: 40";
const DESK = `
agent classify: Str -> "France" | "cake" { system: "Name the topic.", ${SHORT} }
agent atlas { system: "Answer in one short sentence.", ${SHORT} }
agent chef { system: "You give recipes.", ${SHORT} }

let main = Route(classify, {
  France: Guard(atlas, \\reply. length(reply) < 200, 1),
  cake: chef,
})
`;

/** Runs a program to its end, and gives its outcome and events. */
async function run(source, input, options) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const outcome = await compile(source).run(input, { onEvent, ...options });
  assert.equal(outcome.status, "done", outcome.error?.message);
  assert.ok(outcome.cost.tokens > 0 && !outcome.cost.estimated, "the server counted the tokens");
  return { ...outcome, events, of: (type) => events.filter((event) => event.type === type) };
}

test("a routed, guarded program", async () => {
  const { value, of } = await run(DESK, QUESTION, {
    model: openai({ ...endpoint, stream: false }),
  });
  assert.match(value, /Paris/);
  assert.deepEqual(
    of("result").map((event) => event.action),
    ["classify", "atlas"],
  );
});

for (const api of [openai, openaiResponses, anthropic]) {
  test(`${api.name}: a reply streams in pieces`, async () => {
    const { value, of } = await run(
      `agent a { system: "Answer in one short sentence.", ${SHORT} }\nlet main = a`,
      QUESTION,
      {
        model: api(endpoint),
      },
    );
    const pieces = of("delta").map((event) => event.text);
    assert.match(value, /Paris/);
    assert.ok(pieces.length > 3);
    assert.equal(pieces.join(""), value);
  });

  test(`${api.name}: a model calls a tool`, async () => {
    const source = `
      /// The weather in a city.
      tool weather: { city: "London" | "Paris" } -> Str readonly
      agent ask { system: "You answer by calling a tool.", tools: [weather], max_steps: 2, ${SHORT} }
      let main = ask`;
    const call = { id: "a", name: "weather", arguments: { city: "London" } };
    const example = [
      { role: "user", content: "What is the weather in London?" },
      { role: "assistant", content: "", toolCalls: [call] },
      { role: "tool", content: "rain", toolCallId: "a" },
      { role: "assistant", content: "The weather in London is rain." },
    ];
    // So small a model calls a tool only once it has seen that done.
    const model = ({ messages: [system, ...rest], ...request }, context) =>
      api({ ...endpoint, stream: api !== anthropic })(
        { ...request, messages: [system, ...example, ...rest] },
        context,
      );
    const asked = [];
    const weather = (argument) => asked.push(argument) && "snow";
    const { value } = await run(source, "What is the weather in Paris?", {
      model,
      tools: { weather },
    });
    assert.deepEqual(asked, [{ city: "Paris" }]);
    assert.match(value, /snow/);
  });
}

test("an answer has its record type", async () => {
  const source = `agent a: Str -> { capital: "Rome" | "Paris", sure: Bool } { ${SHORT} }\nlet main = a`;
  const { value } = await run(source, QUESTION, { model: openai(endpoint) });
  assert.deepEqual([value.capital, typeof value.sure], ["Paris", "boolean"]);
});

test("two agents use two formats in one run", async () => {
  const models = { classify: openai(endpoint), atlas: anthropic(endpoint) };
  const model = (request, context) => models[request.agent](request, context);
  assert.match((await run(DESK, QUESTION, { model })).value, /Paris/);
});

test("a cut-off reply and a wrong key are failures that say so", async () => {
  const program = compile("agent a { temperature: 0, max_tokens: 2 }\nlet main = a");
  const cut = await program.run(QUESTION, { model: openai(endpoint) });
  assert.equal(cut.error.kind, "truncated");
  const { error } = await program.run(QUESTION, {
    model: openai({ ...endpoint, apiKey: "wrong" }),
  });
  assert.match(error.message, /401.*check the API key/);
});

test("the playground runs the routed, guarded program", async (t) => {
  const { configure, press, result, reached } = await openDebugger(t, DESK, QUESTION);
  const { baseURL, model, apiKey } = endpoint;
  await configure("Endpoint", { "Base URL": baseURL, Model: model, "API key": apiKey });
  await press("Run");
  await press("Start the run");
  assert.match(await result(), /Paris/);
  const nodes = await reached();
  assert.deepEqual(
    ["classify", "atlas", "chef"].map((it) => nodes.includes(it)),
    [true, true, false],
  );
});
