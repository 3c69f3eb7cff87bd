// What `openaiResponses()` sends, and how it reads what comes back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, openaiResponses } from "redexa";
import { ask, events, KEY, serve, whole } from "./support/endpoint.mjs";

const usage = {
  input_tokens: 9,
  output_tokens: 4,
  input_tokens_details: { cached_tokens: 2 },
  output_tokens_details: { reasoning_tokens: 1 },
};
const response = (output, more) => ({ status: "completed", error: null, output, usage, ...more });
const said = (text, more) => ({
  type: "message",
  content: [{ type: "output_text", text }],
  ...more,
});

test("an agent calls a tool, gets its reasoning back, and gives a typed answer", async (t) => {
  const thought = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "abc" };
  const bare = { type: "reasoning", id: "rs_0", summary: [] };
  const call = { type: "function_call", call_id: "c1", name: "find", arguments: '{"input":"q"}' };
  const last = response([said("Let me see.", { phase: "commentary" }), said('{"value":[1]}')]);
  const { seen, options } = await serve(t, whole(response([bare, thought, call])), whole(last));
  const program = compile(`tool find: Str -> Int readonly
    agent main: Str -> [Int] { system: "Find.", tools: [find], max_tokens: 60 }`);
  const outcome = await program.run("x", {
    model: openaiResponses(options),
    tools: { find: () => 1 },
  });
  assert.deepEqual([outcome.value, outcome.cost.tokens], [[1], 26]);

  const { url, headers, body } = seen[1];
  assert.deepEqual([url, headers.authorization], ["/v1/responses", `Bearer ${KEY}`]);
  assert.deepEqual(
    [body.store, body.include, body.max_output_tokens, body.text.format.type],
    [false, undefined, 60, "json_schema"],
  );
  assert.deepEqual([body.tools[0].type, body.tools[0].name], ["function", "find"]);
  assert.deepEqual(body.input, [
    { type: "message", role: "system", content: "Find." },
    { type: "message", role: "user", content: "x" },
    thought,
    call,
    { type: "function_call_output", call_id: "c1", output: "1" },
  ]);
});

test("a stream gives its pieces, and ends in the whole response or a failure", async (t) => {
  const pieces = [
    { type: "response.reasoning_summary_text.delta", delta: "Hm" },
    { type: "response.output_text.delta", delta: "Hi" },
  ];
  const read = async (...last) => {
    const { options } = await serve(t, whole(events(...pieces, ...last)));
    const deltas = [];
    return {
      deltas,
      ...(await openaiResponses(options)(ask(), { onDelta: (it) => deltas.push(it) })),
    };
  };
  assert.deepEqual(await read({ type: "response.completed", response: response([said("Hi")]) }), {
    deltas: [{ reasoning: "Hm" }, { text: "Hi" }],
    text: "Hi",
    usage: { inputTokens: 9, outputTokens: 4, cachedTokens: 2, reasoningTokens: 1 },
  });
  const cut = response([said("H")], {
    status: "incomplete",
    incomplete_details: { reason: "max_output_tokens" },
  });
  assert.equal((await read({ type: "response.incomplete", response: cut })).stop, "truncated");
  const refusal = response([{ type: "message", content: [{ type: "refusal", refusal: "No." }] }]);
  assert.equal((await read({ type: "response.completed", response: refusal })).stop, "refused");
  const error = { code: "server_error", message: "it broke" };
  await assert.rejects(read({ type: "response.failed", response: { error } }), /it broke/);
  await assert.rejects(read({ type: "error", ...error }), /it broke/);
  await assert.rejects(read(), /stopped before its end/);
});
