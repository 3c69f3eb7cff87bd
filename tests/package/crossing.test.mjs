// Plain calls and outcomes cross the wasm boundary by short cuts, which must change no result.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, replay } from "redexa";

const prompt = ({ messages }) => messages.at(-1).content;

test("each call gets its own text, whichever text crossed last", async () => {
  const program = compile(`
    agent step {}
    tool echo: Str -> Str readonly
    tool keep: Str -> Bool readonly
    let main = Guard(step >> echo, keep, 2) >> Pair(step, echo >> step)`);
  for (const input of ["", "a", "naïve 日本語 🙂", "x".repeat(20_000)]) {
    for (const replies of [
      ["", "", "", ""],
      [input, "b", input, "b"],
      ["é", input, "é".repeat(9000), "c"],
    ]) {
      const seen = [];
      let [asked, kept] = [0, 0];
      const outcome = await program.run(input, {
        model: (request) => seen.push(prompt(request)) && replies[asked++],
        tools: { echo: (text) => seen.push(text) && text, keep: () => kept++ > 0 },
      });
      const [first, second, left, right] = replies;
      assert.deepEqual(seen, [input, first, input, second, second, second, second]);
      assert.deepEqual(outcome.value, [left, right]);
      assert.deepEqual(await replay(outcome.journal), outcome);
    }
  }
});

test("half of a surrogate pair is replaced, as it is in the journal", async () => {
  const program = compile("agent step {}\nlet main = step >> step");
  const seen = [];
  const model = (request) => seen.push(prompt(request)) && "b\ud83d";
  const outcome = await program.run("a\ude42", { model });
  assert.deepEqual([...seen, outcome.value], ["a\ufffd", "b\ufffd", "b\ufffd"]);
  assert.equal((await replay(outcome.journal)).value, outcome.value);
});

test("a plain outcome's cost is the machine's", async () => {
  for (const [model, usage] of [
    ["gpt-4o-mini", { inputTokens: 7, outputTokens: 5000 }],
    ["unpriced", undefined],
  ]) {
    const program = compile(`agent step { model: "${model}" }\nlet main = step >> step`);
    const stepper = program.start("hi", { model: () => ({ text: "there", usage }) });
    while (await stepper.step());
    assert.deepEqual(stepper.outcome.cost, stepper.state.cost);
    assert.equal(stepper.outcome.cost.overspent, Boolean(usage));
  }
});

test("a tool's id is its position, and a copy of its context keeps the key", async () => {
  const program = compile("tool send: Str -> Str\nlet main = send >> Pair(send, send) >> Fst");
  const copies = [];
  const send = (text, context) => copies.push({ ...context }) && text;
  const { journal } = await program.run("hi", { tools: { send } });
  const { run } = JSON.parse(journal.split("\n")[0]);
  const ids = ["0", "1.0.0", "1.1.0"];
  assert.deepEqual(
    copies.map(({ id, idempotencyKey, signal }) => [id, idempotencyKey, signal.aborted]),
    ids.map((id) => [id, `${run}/${id}`, false]),
  );
});

test("requests that repeat messages are whole, and a host may change each", async () => {
  const program = compile(`
    memory chat { size: 4 }
    tool look: { word: Str } -> [Str] readonly
    agent ask: Str -> { answer: Str } { system: "Be brief.", tools: [look] }
    agent other { system: "Be long." }
    let turn = Memory(ask >> \\reply. reply.answer, chat) >> Pair(other, other) >> Fst
    let main = Loop(turn, \\x. false, 5)`);
  const [sent, committed] = [[], []];
  const spoil = (data) => {
    for (const name of Object.keys(data)) {
      if (typeof data[name] === "object") spoil(data[name]);
      else data[name] = "spoilt";
    }
  };
  const model = (request) => {
    const turns = request.messages.filter(({ role }) => role === "tool").length;
    const toolCalls = [{ name: "look", arguments: { word: "same" } }];
    const reply = turns < 3 ? { toolCalls } : `{"answer":"${sent.length % 2}"}`;
    sent.push(structuredClone(request));
    const { agent } = request;
    spoil(request);
    return agent === "ask" ? reply : "again";
  };
  const onEvent = ({ request }) => request && committed.push(request);
  const outcome = await program.run("again", { model, tools: { look: () => ["a"] }, onEvent });
  assert.equal(outcome.cost.calls, 30);
  assert.deepEqual(sent, committed);
});
