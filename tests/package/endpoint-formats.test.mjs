// What `openai()` and `anthropic()` send, and how they read what comes back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, compile, openai, openaiResponses } from "redexa";
import { ask, chunk, completion, events, KEY, serve, whole } from "./support/endpoint.mjs";

const USAGE = { inputTokens: 7, outputTokens: 3 };
const LABELS = { type: "string", enum: ["billing", "tech"] };
const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const SEARCH = { name: "search", description: "Looks.", parameters: object({ input: LABELS }) };
const message = (content, reason = "end_turn") => ({
  type: "message",
  content,
  stop_reason: reason,
  usage: { input_tokens: 7, output_tokens: 3 },
});

/** Makes one call through a custom `fetch`, whose reply arrives a byte at a time. */
async function exchange(api, reply, request = ask(), options = {}) {
  const bytes = Buffer.from(typeof reply === "string" ? reply : JSON.stringify(reply));
  const result = { deltas: [] };
  const fetch = (url, { headers, body }) => {
    Object.assign(result, { url, headers, sent: JSON.parse(body) });
    return new Response(ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte))));
  };
  const model = api({ baseURL: "http://models.test/v1", model: "small", fetch, ...options });
  const context = typeof reply === "string" ? { onDelta: (it) => result.deltas.push(it) } : {};
  result.reply = await model(request, context);
  return result;
}

test("a request has only what was set, and the agent's model wins", async (t) => {
  const { seen, options } = await serve(t, whole(completion("Héllo")));
  const model = openai(options);
  assert.deepEqual(await model(ask()), { text: "Héllo", usage: USAGE });
  await model(ask({ model: "large", temperature: 0 }));
  assert.equal(seen[0].url, "/v1/chat/completions");
  assert.equal(seen[0].headers.authorization, `Bearer ${KEY}`);
  const { messages } = ask();
  assert.deepEqual(seen[0].body, { model: "small", messages, max_tokens: 50 });
  assert.deepEqual(seen[1].body, { model: "large", messages, max_tokens: 50, temperature: 0 });
});

test("a base URL may be written as people write it", async () => {
  for (const [api, baseURL, url] of [
    [openai, " http://a.test/v1/ \n", "http://a.test/v1/chat/completions"],
    [openai, new URL("http://a.test/v1/chat/completions"), "http://a.test/v1/chat/completions"],
    [openai, "http://a.test/x?version=1", "http://a.test/x/chat/completions?version=1"],
    [anthropic, "http://a.test", "http://a.test/v1/messages"],
    [anthropic, "http://a.test/v1/", "http://a.test/v1/messages"],
  ]) {
    const reply = api === openai ? completion("") : message([]);
    assert.equal((await exchange(api, reply, ask(), { baseURL })).url, url);
  }
});

test("the environment's key goes only to its provider", async (t) => {
  process.env.OPENAI_API_KEY = KEY;
  t.after(() => delete process.env.OPENAI_API_KEY);
  const own = await exchange(openai, completion(""), ask(), { baseURL: undefined });
  assert.equal(own.url, "https://api.openai.com/v1/chat/completions");
  assert.equal(own.headers.authorization, `Bearer ${KEY}`);
  assert.equal(own.sent.max_completion_tokens, 50);
  const other = await exchange(openai, completion(""), ask(), { baseURL: "http://models.test/v1" });
  assert.equal(other.headers.authorization, undefined);
  // The key is then a proxy's, which OpenAI must not get.
  process.env.OPENAI_BASE_URL = "http://proxy.test/v1";
  t.after(() => delete process.env.OPENAI_BASE_URL);
  const proxied = await exchange(openai, completion(""), ask(), { baseURL: undefined });
  assert.equal(proxied.url, "http://proxy.test/v1/chat/completions");
  assert.equal(proxied.headers.authorization, `Bearer ${KEY}`);
});

test("extra headers and fields are added, replace, merge or remove", async () => {
  const { headers, sent } = await exchange(openai, completion(""), ask({ temperature: 1 }), {
    apiKey: `\ufeff${KEY}\r\n`,
    stream: true,
    headers: { "X-Title": "Desk", "Content-Type": "application/json; charset=utf-8" },
    body: { seed: 1, temperature: null, max_tokens: null, stream_options: { extra: true } },
  });
  assert.deepEqual(headers, {
    authorization: `Bearer ${KEY}`,
    "content-type": "application/json; charset=utf-8",
    "x-title": "Desk",
  });
  assert.deepEqual(sent, {
    model: "small",
    messages: ask().messages,
    max_completion_tokens: 50,
    stream: true,
    seed: 1,
    stream_options: { include_usage: true, extra: true },
  });
});

test("an answer that is no object is wrapped, and unwrapped again", async () => {
  for (const text of ['{"value":"tech"}', '```json\n{ "value": "tech" }\n```']) {
    const { sent, reply } = await exchange(openai, completion(text), ask({ schema: LABELS }));
    const json_schema = { name: "answer", strict: true, schema: object({ value: LABELS }) };
    assert.deepEqual(sent.response_format, { type: "json_schema", json_schema });
    assert.equal(reply.text, '"tech"');
  }
  const bare = await exchange(openai, completion("tech"), ask({ schema: LABELS }));
  assert.equal(bare.reply.text, "tech");
  const own = ask({ schema: object({ value: LABELS }) });
  const kept = await exchange(openai, completion('{"value":"tech"}'), own);
  assert.equal(kept.reply.text, '{"value":"tech"}');
});

test("a schema outside the strict subset is sent as it is", async () => {
  const tree = { type: "array", items: { $ref: "#" } };
  const moved = object({ value: { type: "array", items: { $ref: "#/properties/value" } } });
  for (const [schema, expected = schema] of [
    [object({ a: LABELS }, [])],
    [object({ a: {} })],
    [{ type: "object", additionalProperties: LABELS }],
    [tree, moved],
  ]) {
    const { sent } = await exchange(openai, completion("{}"), ask({ schema }));
    assert.deepEqual(sent.response_format.json_schema.schema, expected);
    assert.equal(sent.response_format.json_schema.strict, false);
  }
});

test("the schema goes in the prompt on request, or where it would block tools", async () => {
  const messages = [{ role: "system", content: "Sort." }, ...ask().messages];
  for (const [more, options] of [[{ tools: [SEARCH] }], [{}, { schemaInPrompt: true }]]) {
    const request = ask({ schema: LABELS, messages, ...more });
    const { sent } = await exchange(openai, completion(""), request, options);
    assert.equal(sent.response_format, undefined);
    assert.equal(sent.messages.length, 2);
    assert.match(sent.messages[0].content, /^Sort\.\n\n.*JSON.*"billing"/);
  }
});

test("a stream is read whatever its line ends and however it is split", async () => {
  const usage = {
    prompt_tokens: 7,
    completion_tokens: 3,
    prompt_tokens_details: { cached_tokens: 4 },
    completion_tokens_details: { reasoning_tokens: 1 },
  };
  const pieces = [{ reasoning: "Hm" }, { content: "日本" }, { content: "語 🙂" }];
  const chunks = pieces.map((piece) => ({ ...chunk(piece), usage }));
  const text = `\ufeff: hello\n\n${events(...chunks, chunk({}, "stop"), { choices: [], usage })}`;
  for (const body of [text, text.replaceAll("\n", "\r\n"), text.replaceAll("\n", "\r").trimEnd()]) {
    const { sent, reply, deltas } = await exchange(openai, body);
    assert.equal(sent.stream, true);
    assert.deepEqual(deltas, [{ reasoning: "Hm" }, { text: "日本" }, { text: "語 🙂" }]);
    const counted = { ...USAGE, cachedTokens: 4, reasoningTokens: 1 };
    assert.deepEqual(reply, { text: "日本語 🙂", reasoning: "Hm", usage: counted });
  }
});

test("streamed tool calls are joined, with or without indices", async () => {
  const start = (id, index) => ({
    index,
    id,
    function: { name: "search", arguments: '{"input":' },
  });
  const rest = (text, index) => ({ index, function: { arguments: `"${text}"}` } });
  for (const pieces of [
    [start("a", 0), start("b", 1), rest("x", 0), rest("y", 1)],
    [start("a"), rest("x"), start("b"), rest("y")],
    [start("a", 0), rest("x", 0), start("b", 0), rest("y", 0)],
  ]) {
    const chunks = pieces.map((piece) => chunk({ tool_calls: [piece] }));
    const { reply } = await exchange(openai, events(...chunks, chunk({}, "stop"), "[DONE]"));
    assert.deepEqual(reply.toolCalls, [
      { id: "a", name: "search", arguments: '{"input":"x"}' },
      { id: "b", name: "search", arguments: '{"input":"y"}' },
    ]);
  }
});

test("a tool turn goes back with what the provider wants echoed", async () => {
  const tools = [{ ...SEARCH, name: "检索" }];
  const called = { name: "t0-__", arguments: "{broken" };
  const call = { id: "a", type: "function", function: called, extra_content: { signature: "s" } };
  const turn = { content: null, reasoning_content: "Look.", tool_calls: [call] };
  const first = await exchange(openai, completion(turn), ask({ tools }));
  const renamed = { ...SEARCH, name: called.name, description: "检索: Looks." };
  assert.deepEqual(first.sent.tools, [{ type: "function", function: renamed }]);
  const { toolCalls, echo } = first.reply;
  assert.deepEqual([toolCalls[0].name, toolCalls[0].arguments], ["检索", "{broken"]);

  const messages = [
    ...ask().messages,
    { role: "assistant", content: "", toolCalls, echo },
    { role: "tool", content: "bad JSON", toolCallId: "a", isError: true },
  ];
  const { sent } = await exchange(openai, completion(""), ask({ tools, messages }));
  const mended = { ...call, function: { ...called, arguments: "{}" } };
  assert.deepEqual(sent.messages.slice(1), [
    { ...turn, role: "assistant", tool_calls: [mended] },
    { role: "tool", content: "bad JSON", tool_call_id: "a" },
  ]);
});

test("cut-offs, refusals and inline reasoning are told apart from answers", async () => {
  for (const [api, body, expected] of [
    [openai, completion("Par", "abort"), { text: "Par", stop: "truncated" }],
    [openai, completion("Par", "insufficient_system_resource"), { text: "Par", stop: "truncated" }],
    [openai, completion("Par", "length"), { text: "Par", stop: "truncated" }],
    [openai, completion({ content: null, refusal: "No." }), { text: "No.", stop: "refused" }],
    [openai, completion({}, "content_filter"), { text: "", stop: "refused" }],
    [openai, completion("<think>Hm</think>\n\nYes"), { text: "Yes", reasoning: "Hm" }],
    [openai, completion("Hm\n</think>\n\nYes"), { text: "Yes", reasoning: "Hm" }],
    [openai, completion("Close it with </think>."), { text: "Close it with </think>." }],
    [anthropic, message([], "max_tokens"), { text: "", stop: "truncated" }],
    [anthropic, message([], "refusal"), { text: "", stop: "refused" }],
  ]) {
    assert.deepEqual((await exchange(api, body)).reply, { ...expected, usage: USAGE });
  }
});

test("missing or zero usage is unknown, not free", async () => {
  for (const usage of [undefined, null, { prompt_tokens: 0, completion_tokens: 0 }]) {
    assert.deepEqual((await exchange(openai, { ...completion("A"), usage })).reply, { text: "A" });
  }
});

test("Anthropic gets its own headers, system prompt and subset of schemas", async () => {
  const messages = [{ role: "system", content: "Count." }, ...ask().messages];
  const request = ask({ messages, schema: { type: "integer", minimum: 1 } });
  const body = message([{ type: "text", text: '{"value":2}' }]);
  const { headers, sent, reply } = await exchange(anthropic, body, request, { apiKey: KEY });
  assert.deepEqual([headers["x-api-key"], headers["anthropic-version"]], [KEY, "2023-06-01"]);
  const schema = object({ value: { type: "integer", description: "minimum: 1" } });
  assert.deepEqual(sent, {
    model: "small",
    max_tokens: 50,
    output_config: { format: { type: "json_schema", schema } },
    system: "Count.",
    messages: [{ role: "user", content: [{ type: "text", text: "Hi" }] }],
  });
  assert.deepEqual(reply, { text: "2", usage: USAGE });

  const any = await exchange(anthropic, body, ask({ schema: {} }));
  assert.equal(any.sent.output_config, undefined);
  assert.match(any.sent.system, /JSON/);
});

test("Anthropic's streamed thinking and tool calls go back unchanged", async () => {
  const start = (index, content_block) => ({ type: "content_block_start", index, content_block });
  const delta = (index, delta) => ({ type: "content_block_delta", index, delta });
  const use = (id, input = {}) => ({ type: "tool_use", id, name: "search", input });
  const usage = { input_tokens: 1, cache_read_input_tokens: 4, cache_creation_input_tokens: 2 };
  const stream = events(
    { type: "message_start", message: { usage } },
    start(0, { type: "thinking", thinking: "" }),
    delta(0, { type: "thinking_delta", thinking: "Look." }),
    delta(0, { type: "signature_delta", signature: "s" }),
    { type: "ping" },
    start(1, use("a")),
    delta(1, { type: "input_json_delta", partial_json: '{"input"' }),
    delta(1, { type: "input_json_delta", partial_json: ':"x"}' }),
    start(2, use("b")),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 3 } },
    { type: "message_stop" },
  );
  const { reply, deltas } = await exchange(anthropic, stream, ask({ tools: [SEARCH] }));
  assert.deepEqual(deltas, [{ reasoning: "Look." }]);
  assert.deepEqual(reply.usage, { ...USAGE, cachedTokens: 4 });

  const messages = [
    ...ask().messages,
    { role: "assistant", content: "", toolCalls: reply.toolCalls, echo: reply.echo },
    { role: "tool", content: "found", toolCallId: "a" },
    { role: "tool", content: "no input", toolCallId: "b", isError: true },
  ];
  const { sent } = await exchange(anthropic, message([]), ask({ tools: [SEARCH], messages }));
  const thinking = { type: "thinking", thinking: "Look.", signature: "s" };
  const results = [
    { type: "tool_result", tool_use_id: "a", content: "found", is_error: false },
    { type: "tool_result", tool_use_id: "b", content: "no input", is_error: true },
  ];
  assert.deepEqual(sent.messages.slice(1), [
    { role: "assistant", content: [thinking, use("a", { input: "x" }), use("b")] },
    { role: "user", content: results },
  ]);
  assert.deepEqual(sent.tools[0].input_schema, SEARCH.parameters);
});

test("each agent may have its own endpoint, which gets only its own key and prompt", async (t) => {
  const text = (type, text) => [{ type, text }];
  const servers = {
    a: await serve(t, whole(completion("one"))),
    b: await serve(t, whole({ content: text("text", "two"), stop_reason: "end_turn" })),
    c: await serve(
      t,
      whole({
        status: "completed",
        output: [{ type: "message", content: text("output_text", "three") }],
      }),
    ),
  };
  const apis = { a: openai, b: anthropic, c: openaiResponses };
  const model = (request, context) => {
    const { agent } = request;
    return apis[agent]({ ...servers[agent].options, apiKey: `key-${agent}` })(request, context);
  };
  const program = compile("agent a {}\nagent b {}\nagent c {}\nlet main = a >> b >> c");
  assert.equal((await program.run("zero", { model })).value, "three");
  const heard = ({ seen }) => JSON.stringify(seen).match(/\/v1[\w/]+|key-\w|\b(zero|one|two)\b/g);
  assert.deepEqual(Object.values(servers).map(heard), [
    ["/v1/chat/completions", "key-a", "zero"],
    ["/v1/messages", "key-b", "one"],
    ["/v1/responses", "key-c", "two"],
  ]);
});
