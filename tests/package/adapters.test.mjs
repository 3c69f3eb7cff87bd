// The adapters, against the real AI SDK provider, MCP SDK and OpenTelemetry SDK.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { aiSdk, compile, mcpDeclarations, mcpTools, openai, traced } from "redexa";
import { chunk, completion, events, KEY, serve, whole } from "./support/endpoint.mjs";
import { redexa } from "./support/process.mjs";

const SERVER = join(import.meta.dirname, "support/mcp-server.mjs");
const finder = compile(`tool find: Str -> Int readonly
  agent main: Str -> [Int] { system: "Find.", tools: [find] }`);
const CALL = {
  index: 0,
  id: "c1",
  type: "function",
  function: { name: "find", arguments: '{"input":"q"}' },
};

async function provider(t, ...answers) {
  const { seen, baseURL } = await serve(t, ...answers);
  const models = createOpenAICompatible({
    name: "local",
    baseURL,
    apiKey: KEY,
    supportsStructuredOutputs: true,
  });
  return { seen, options: { model: aiSdk(models("small")), tools: { find: () => 1 } } };
}

test("an AI SDK model calls a tool and gives a typed answer, after a retry", async (t) => {
  const busy = whole({ error: { message: "busy" } }, 429, { "retry-after": "0" });
  const { seen, options } = await provider(
    t,
    busy,
    whole(completion({ tool_calls: [CALL] }, "tool_calls")),
    whole(completion('{"value":[1]}')),
  );
  const { value, cost } = await finder.run("x", options);
  assert.deepEqual([value, cost.calls, cost.tokens, cost.estimated], [[1], 2, 20, false]);
  assert.deepEqual(seen[2].body.messages.at(-1), {
    role: "tool",
    tool_call_id: "c1",
    content: "1",
  });
  assert.equal(seen[2].body.response_format.json_schema.schema.type, "object");
});

test("an AI SDK model streams, and a cut reply or a refused key is an error", async (t) => {
  const stream = (reason) =>
    whole(events(chunk({ content: '{"value":' }), chunk({ content: "[2]}" }, reason), "[DONE]"));
  const refusal = whole({ error: { message: `bad key ${KEY}` } }, 401);
  const { options } = await provider(t, stream("stop"), stream("length"), refusal);
  const deltas = [];
  const run = () =>
    finder.run("x", { ...options, onEvent: ({ text }) => text && deltas.push(text) });
  assert.deepEqual([(await run()).value, deltas], [[2], ['{"value":', "[2]}"]]);
  assert.equal((await run()).error.kind, "truncated");
  const { error, journal } = await run();
  assert.deepEqual([error.kind, journal.includes(KEY)], ["auth", false]);
});

test("an MCP server's tools are declared, called, and left in doubt when it dies", async (t) => {
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [SERVER] }));
  t.after(() => client.close());
  const [declared, tools] = [await mcpDeclarations(client), await mcpTools(client)];
  assert.doesNotMatch(declared, /readonly/);
  assert.match(await mcpDeclarations(client, { trustAnnotations: true }), /readonly/);

  const run = (main, input) => compile(`${declared}\nlet main = ${main}`).run(input, { tools });
  assert.equal((await run("get_price >> \\price. price.cents + 1", { item: "tea" })).value, 4);
  const large = await tools.get_price({ item: 2n ** 60n }, {}).catch(({ message }) => message);
  assert.match(large, /integer past 2\^53/);
  const filter = (how) => run(Object.keys(tools)[1], { how });
  assert.equal((await filter("well")).value, "done well");
  assert.match((await filter("badly")).error.message, /done badly/);
  assert.equal((await filter("fatally")).waiting[0].reason, "in_doubt");

  const printed = await redexa(import.meta.dirname, ["mcp", "--", process.execPath, SERVER]);
  assert.equal(printed.stdout.trim(), declared.trim());
});

test("spans follow the GenAI conventions, and hold no text unless asked", async () => {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({
    spanProcessors: [new SimpleSpanProcessor(exporter)],
  }).getTracer("test");
  const usage = { inputTokens: 5, outputTokens: 2 };
  const model = ({ messages }) =>
    messages.length > 2
      ? "[3]"
      : { toolCalls: [{ name: "find", arguments: { input: "private" } }], usage };
  const tools = { find: () => Promise.reject(new RangeError("private")) };
  const spans = async (settings) => {
    exporter.reset();
    assert.deepEqual(
      (await finder.run("private", traced(tracer, { model, tools }, settings))).value,
      [3],
    );
    return exporter
      .getFinishedSpans()
      .map(({ name, status, attributes }) => ({ name, status, ...attributes }));
  };
  const [asked, called, ...rest] = await spans({ provider: "local" });
  assert.deepEqual(
    [asked.name, asked["gen_ai.agent.name"], asked["gen_ai.usage.input_tokens"]],
    ["chat", "main", 5],
  );
  assert.deepEqual(
    [called.name, called["error.type"], called.status.code],
    ["execute_tool find", "RangeError", 2],
  );
  assert.doesNotMatch(JSON.stringify([asked, called, rest]), /private/);
  assert.match(
    (await spans({ provider: "local", recordMessages: true }))[0]["gen_ai.input.messages"],
    /private/,
  );
});

test("through the global API, each run's spans and requests stay in its own trace", async (t) => {
  const exporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(exporter)];
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  const tracer = trace.getTracer("test");
  const { options } = await serve(t, whole({ error: { message: `bad key ${KEY}` } }, 401));
  // This is what the instrumentation of an HTTP client does.
  function fetch(...args) {
    tracer.startSpan("POST").end();
    return globalThis.fetch(...args);
  }
  const host = { model: openai({ ...options, fetch }), tools: { find: (text) => text } };
  const program = compile("tool find: Str -> Str\nagent a {}\nlet main = find >> a");
  const run = (name) =>
    tracer.startActiveSpan(name, async (span) => {
      await program.run("x", traced(tracer, host, { provider: "local", recordMessages: true }));
      span.end();
    });
  await Promise.all(["one", "two"].map(run));

  const spans = exporter.getFinishedSpans();
  const lineage = ({ name, parentSpanContext }) => {
    const parent = spans.find((span) => span.spanContext().spanId === parentSpanContext?.spanId);
    return parent ? `${lineage(parent)}/${name}` : name;
  };
  const paths = ["", "/chat small", "/chat small/POST", "/execute_tool find"];
  assert.deepEqual(
    spans.map(lineage).sort(),
    ["one", "two"].flatMap((name) => paths.map((path) => name + path)),
  );
  const said = JSON.stringify(spans.map((span) => [span.attributes, span.events, span.status]));
  assert(said.includes('"error.type":"auth"') && !said.includes(KEY));
});

test("no error of an AI SDK provider quotes its key", async (t) => {
  const other = "AIzaSyA1b2C3d4E5f6G7h8I9j0";
  const { options } = await provider(
    t,
    whole({ error: { message: `${KEY}, ${other}: suspended` } }, 400),
  );
  const { error, journal } = await finder.run("x", options);
  assert.match(error.message, /\[redacted\], \[redacted\]: suspended/);
  assert.ok(![KEY, other].some((key) => journal.includes(key)));
});

test("an AI SDK provider gets names that it accepts, and in words a schema that it would drop", async (t) => {
  const call = { ...CALL, function: { ...CALL.function, name: "t0-__" } };
  const replies = [completion({ tool_calls: [call] }, "tool_calls"), completion('{"value":[1]}')];
  const { seen, baseURL } = await serve(t, ...replies.map((reply) => whole(reply)));
  const model = aiSdk(createOpenAICompatible({ name: "local", baseURL })("small"));
  const program = compile(`tool 检索: Str -> Int readonly
    agent main: Str -> [Int] { system: "Find.", tools: [检索] }`);
  assert.deepEqual((await program.run("x", { model, tools: { 检索: () => 7 } })).value, [1]);
  const { tools, messages } = seen[1].body;
  assert.deepEqual([tools[0].function.name, tools[0].function.description], ["t0-__", "检索"]);
  assert.match(messages[0].content, /^Find\.\n\n.*"value"/s);
  assert.deepEqual([messages[2].tool_calls[0].function.name, messages[3].content], ["t0-__", "7"]);
});

test("an MCP tool keeps its script, hides no built-in name, and loses no text", async () => {
  const results = {
    获取: {
      content: [
        { type: "resource", resource: { uri: "file:a", text: "A" } },
        { type: "resource_link", uri: "file:b" },
      ],
    },
    length: { content: [], structuredContent: { n: 1 } },
  };
  const tools = await mcpTools({
    listTools: async () => ({ tools: Object.keys(results).map((name) => ({ name })) }),
    callTool: async ({ name }) => results[name],
  });
  assert.equal(await tools.获取({}, {}), "A\n[resource_link file:b]");
  assert.equal(await tools.tool_length({}, {}), '{"n":1}');
});

test("the span of a call that times out ends as an error, though the call never does", async () => {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({
    spanProcessors: [new SimpleSpanProcessor(exporter)],
  }).getTracer("test");
  const options = { tools: { find: () => new Promise(() => {}) }, timeout: 0.01 };
  const program = compile("tool find: Str -> Int readonly\nlet main = find");
  const { error } = await program.run("x", traced(tracer, options, { provider: "none" }));
  const spans = exporter.getFinishedSpans().map(({ name, status }) => [name, status.code]);
  assert.deepEqual([error.kind, spans], ["timeout", [["execute_tool find", 2]]]);
});
