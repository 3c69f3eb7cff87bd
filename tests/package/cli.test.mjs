// The `redexa` command. What it does with journals under faults is in `durable.test.mjs`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { events, serve, whole } from "./support/endpoint.mjs";
import { CLI, redexa, scratch, start } from "./support/process.mjs";

const REFUND = `effect Money
tool refund: Int -> Str in Money
agent amount: Str -> Int { model: "gpt-4o-mini", max_tokens: 10, max_input_bytes: 1000 }
spec Careful = approve >> Money & at_most(2, Money)
flow main(request: Str) -> Str ~ Careful = refund(approve(amount(request)))
`;
const FILES = {
  "refund.rdx": REFUND,
  "hello.rdx": "agent main {}",
  "add.rdx": "flow main(a: Int, b: Int) -> Int = a + b",
  "same.rdx": "flow main(x: Str) -> Str = x",
  "typo.rdx": "agent search {}\nlet main = serach",
  "tools.mjs": 'export const refund = (cents) => "refunded " + cents;',
};
const MOCK = ["--mock", "--reply", "amount=250", "--tools", "tools.mjs"];

/** A way to run `redexa` among the files above. */
function cli(t, more) {
  const cwd = scratch(t, { ...FILES, ...more });
  return Object.assign((args, options) => redexa(cwd, args, options), { cwd });
}

test("check prints a manifest", async (t) => {
  const { status, stdout } = await cli(t)(["check", "refund.rdx"]);
  assert.equal(status, 0);
  for (const line of [
    /^refund\.rdx: ok$/m,
    /type +Str -> Str$/m,
    /effects .*Money/,
    /requests .*refund/,
    /deterministic +no$/m,
    /cost at most +2 calls, [\d,]+ tokens \(20 of output\), \$0\.000\d+$/m,
    /proved +approve >> Money$/m,
    /proved +at_most\(2, Money\)$/m,
  ]) {
    assert.match(stdout, line);
  }
});

test("check shows an error in its place, as text and as JSON", async (t) => {
  const run = cli(t);
  const text = await run(["check", "typo.rdx", "hello.rdx"]);
  assert.equal(text.status, 1);
  assert.match(text.stdout, /typo\.rdx:2:12[\s\S]*typo\.rdx: 1 error[\s\S]*hello\.rdx: ok/);
  const { ok, diagnostics } = JSON.parse((await run(["check", "typo.rdx", "--json"])).stdout);
  assert.deepEqual([ok, diagnostics.some(({ line }) => line === 2)], [false, true]);
});

test("a file with a byte-order mark, CRLF or UTF-16 gives the clean file's report", async (t) => {
  const saved = `\ufeff${REFUND.replaceAll("\n", "\r\n")}`;
  const run = cli(t, { "bom.rdx": saved, "wide.rdx": Buffer.from(saved, "utf16le") });
  const { stdout } = await run(["check", "refund.rdx", "bom.rdx", "wide.rdx", "--json"]);
  const [clean, ...others] = JSON.parse(stdout).map(({ path: _, ...report }) => report);
  assert.deepEqual(others, [clean, clean]);
});

test("input is text or JSON as its type calls for, from an operand or a pipe", async (t) => {
  const run = cli(t);
  assert.equal((await run(["run", "add.rdx", "[40, 2]"])).stdout, "42\n");
  assert.equal((await run(["run", "same.rdx", '{"a": 1}'])).stdout, '{"a": 1}\n');
  assert.equal((await run(["run", "same.rdx"], { input: "piped λ\n" })).stdout, "piped λ\n");
  const saved = Buffer.from("\ufeffone\r\ntwo\r\n\r\n", "utf16le");
  const { stdout } = await run(["run", "same.rdx", "--json"], { input: saved });
  assert.equal(JSON.parse(stdout).value, "one\ntwo");
  assert.match((await run(["run", "add.rdx", "--mock"])).stderr, /no input was given/);
});

test("misuse exits with 2 and names its cause", async (t) => {
  const run = cli(t, {
    "latin.mjs": Buffer.from('\nexport const refund = () => "reçu";', "latin1"),
    "nul.rdx": "\n\nlet main = 1\0",
    "prices.json": '{ "m": { "input": "0.15", "output": 1 } }',
  });
  const cases = [
    [["run", "refund.rdx", "--mock", "--tools", "latin.mjs"], /line 2 of `latin.mjs` is not UTF-8/],
    [["check", "nul.rdx"], /line 3 of `nul.rdx` has a NUL/],
    [["check", "hello.rdx", "--prices", "prices.json"], /a price is a number/],
    [["run", "hello.rdx", "hi"], /needs a model; pass --mock, or an endpoint/],
    [["run", "hello.rdx", "hi", "--mock", "--model", "m"], /can't be used with --model/],
    [
      ["run", "refund.rdx", "hi", "--model", "m", "--base-url", "http://127.0.0.1:9"],
      /`refund`.*--tools FILE/,
    ],
    [["run", "add.rdx", "forty"], /takes \(Int, Int\), but the input is not JSON/],
    [["run", "add.rdx"], /INPUT is missing/],
    [["resume", "absent.jsonl"], /`absent.jsonl`: there is no such file/],
    [["check"], /PATH is missing/],
    [["chek"], /no command `chek`/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = await run(args);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test("a run pauses for approval, resumes, and replays", async (t) => {
  const run = cli(t, { "edited.rdx": REFUND.replace("amount(request)", "amount(request) + 1") });
  const paused = await run(["run", "refund.rdx", "please", "--journal", "run.jsonl", ...MOCK]);
  assert.equal(paused.status, 3);
  assert.match(paused.stderr, /1 waits for approval: refund 250[\s\S]*redexa resume run\.jsonl/);

  const resumed = await run(["resume", "run.jsonl", "--approve", "1", "--progress", ...MOCK]);
  assert.deepEqual([resumed.status, resumed.stdout], [0, "refunded 250\n"]);
  assert.match(resumed.stderr, /→ refund 250\n← refund "refunded 250"/);
  assert.equal((await run(["replay", "run.jsonl"])).stdout, "refunded 250\n");

  const edited = await run(["replay", "run.jsonl", "--program", "edited.rdx"]);
  assert.equal(edited.status, 1);
  assert.match(edited.stderr, /diverged: line \d+.*251/);
});

test("on a terminal, an approval is asked, and control characters stay text", async (t) => {
  const tools = `for (const stream of [process.stdin, process.stdout, process.stderr]) {
      Object.assign(stream, { isTTY: true, hasColors: () => false });
    }
    export const refund = () => "\\x1b[2Jdone";`;
  const { cwd } = cli(t, { "tools.mjs": tools });
  for (const [typed, status, stdout] of [
    ["what\ny\n", 0, "\\u001b[2Jdone\n"],
    ["n\n", 1, ""],
    ["", 3, ""],
  ]) {
    const { child, said, ended } = start(
      process.execPath,
      [CLI, "run", "refund.rdx", "x", ...MOCK],
      { cwd },
    );
    await said("for refund:\n250\nApprove?");
    child.stdin.end(typed);
    assert.deepEqual([(await ended).status, (await ended).stdout], [status, stdout]);
  }
});

test("an interrupt pauses the run", async (t) => {
  const tools = `export const main = () => new Promise((go) => {
    console.error("called");
    setTimeout(go, 60_000);
  });`;
  const { cwd } = cli(t, { "slow.rdx": "tool main: Str -> Str readonly", "tools.mjs": tools });
  const args = [CLI, "run", "slow.rdx", "x", "--tools", "tools.mjs", "--json"];
  const { child, said, ended } = start(process.execPath, args, { cwd });
  await said("called");
  child.kill("SIGINT");
  const { status, stdout } = await ended;
  assert.deepEqual([status, JSON.parse(stdout).waiting[0].reason], [3, "cancelled"]);
});

test("an endpoint gets only the key that is meant for it", async (t) => {
  const server = createServer(async (request, response) => {
    const content = `${(await json(request)).model} ${request.headers.authorization?.length ?? 0}`;
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const env = { OPENAI_BASE_URL: url, OPENAI_API_KEY: "a".repeat(13), LOCAL_KEY: "b".repeat(23) };
  const ask = async (...flags) =>
    (await cli(t)(["run", "hello.rdx", "hi", "--model", "m", ...flags], { env })).stdout;
  assert.equal(await ask(), "m 20\n");
  assert.equal(await ask("--base-url", url), "m 0\n");
  assert.equal(await ask("--base-url", url, "--key-env", "LOCAL_KEY"), "m 30\n");
});

test("each command has help with examples", async (t) => {
  const run = cli(t);
  const names = (await run(["--help"])).stdout.match(/(?<=^ {2})\w+/gm);
  assert(
    ["check", "run", "resume", "replay", "show", "reduce"].every((name) => names.includes(name)),
  );
  for (const name of names) {
    assert.match((await run([name, "--help"])).stdout, new RegExp(`Examples:\n  .*redexa ${name}`));
  }
});

test("reduce prints a normal form, or says why there is none", async (t) => {
  const run = cli(t, { "sum.lam": "add 2 3" });
  const { stdout, stderr } = await run(["reduce", "sum.lam"]);
  assert.deepEqual(
    [stdout, stderr],
    ["λf x. f (f (f (f (f x))))\n", "normal form after 6 steps: 5\n"],
  );
  const omega = await run(["reduce", "(\\x. x x) (\\x. x x)", "--json"]);
  assert.deepEqual([omega.status, JSON.parse(omega.stdout).status], [1, "cycle"]);
});

test("a run that pauses with no journal is saved, and can go on", async (t) => {
  const run = cli(t, { "ask.rdx": "flow main(x: Str) = approve(x)" });
  const { status, stderr } = await run(["run", "ask.rdx", "hi"], { env: { TMPDIR: run.cwd } });
  const [, journal] = stderr.match(/redexa resume (\S+)/);
  assert.deepEqual([status, statSync(journal).mode & 0o777], [3, 0o600]);
  assert.equal((await run(["resume", journal, "--approve", "0"])).stdout, "hi\n");
});

test("tools may be CommonJS, or a default export", async (t) => {
  const run = cli(t, {
    "t.rdx": "tool main: Str -> Str",
    "a.cjs": 'module.exports = { main: (text) => text + "!" };',
    "b.mjs": 'export default { main: (text) => text + "!" };',
  });
  for (const tools of ["a.cjs", "b.mjs"]) {
    assert.equal((await run(["run", "t.rdx", "hi", "--tools", tools])).stdout, "hi!\n");
  }
});

test("a reply streams in colour on a terminal, in the format that is asked for", async (t) => {
  const terminal = `Object.assign(process.stderr, { isTTY: true, hasColors: () => true });`;
  const output = [{ type: "message", content: [{ type: "output_text", text: "Hello" }] }];
  const { baseURL, seen } = await serve(
    t,
    whole(
      events(...["Hel", "lo"].map((delta) => ({ type: "response.output_text.delta", delta })), {
        type: "response.completed",
        response: { status: "completed", output },
      }),
    ),
  );
  const flags = ["--api", "responses", "--base-url", baseURL, "--model", "m", "--tools", "t.mjs"];
  const run = cli(t, { "t.mjs": terminal });
  const { stdout, stderr } = await run(["run", "hello.rdx", "hi", ...flags]);
  assert.deepEqual([stdout, seen[0].url, seen[0].body.stream], ["Hello\n", "/v1/responses", true]);
  assert(stderr.includes("main \x1b[2mHel\x1b[22m\x1b[2mlo\x1b[22m\n"), stderr);
});

test("each of several grants holds, and no other value is dropped", async (t) => {
  const redexa = cli(t);
  const grants = ["--grant", "deny(llm)", "--grant", "allow(llm)"];
  const denied = await redexa(["run", "hello.rdx", "Hi", "--mock", ...grants]);
  assert.match(denied.stderr, /denied by `deny\(llm\)`/);
  const twice = await redexa(["run", "same.rdx", "Hi", "--journal", "a", "--journal", "b"]);
  assert.equal(twice.status, 2);
  assert.match(twice.stderr, /--journal is given twice/);
});

test("a mock's run and a real one are never mixed in a journal", async (t) => {
  const redexa = cli(t, {
    "pay.rdx": "tool refund: Int -> Str\nflow main(n: Int) = refund(approve(n))",
  });
  await redexa(["run", "pay.rdx", "5", "--tools", "tools.mjs", "--journal", "real.jsonl"]);
  const dry = await redexa(["resume", "real.jsonl", "--approve", "0", "--mock"]);
  assert.equal(dry.status, 0);
  assert.match(dry.stderr, /dry run/);
  const real = await redexa(["resume", "real.jsonl", "--approve", "0", "--tools", "tools.mjs"]);
  assert.deepEqual([real.stdout, real.stderr], ["refunded 5\n", ""]);

  await redexa(["run", "refund.rdx", "Hi", "--mock", "--journal", "mock.jsonl"]);
  const mixed = await redexa(["resume", "mock.jsonl", "--approve", "1", "--model", "small"]);
  assert.deepEqual([mixed.status, /began under --mock/.test(mixed.stderr)], [2, true]);
  for (const words of [
    ["resume", "mock.jsonl", "--approve", "1"],
    ["replay", "mock.jsonl"],
  ]) {
    const { status, stderr } = await redexa(words);
    assert.deepEqual([status, stderr], [0, "mock: no model was called\n"]);
  }
});

test("a tool that prints, and never answers, leaves the JSON whole", async (t) => {
  const redexa = cli(t, {
    "pay.rdx": "tool refund: Int -> Str\nlet main = refund",
    "stuck.mjs": 'export const refund = () => new Promise(() => console.log("working"));',
  });
  const { status, stdout, stderr } = await redexa([
    "run",
    "pay.rdx",
    "5",
    "--tools",
    "stuck.mjs",
    "--json",
  ]);
  assert.deepEqual([status, JSON.parse(stdout).waiting[0].reason], [3, "in_doubt"]);
  assert.equal(stderr, "working\n");
});
