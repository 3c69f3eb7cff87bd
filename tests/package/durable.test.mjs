// Journals in files, under real processes and real faults.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compile, fileStore, memoryStore, resume } from "redexa";
import { echo, recorded } from "./support/host.mjs";
import { CLI, exec, redexa, scratch, start } from "./support/process.mjs";

const ORDER = `
tool look: Str -> Str readonly
tool reserve: Str -> Str idempotent
tool charge: Str -> Str
let main = look >> reserve >> charge >> look`;

/** Each tool logs its call. The call numbered STALL then says so, and waits for a line on stdin. */
const TOOLS = `
import { once } from "node:events";
import { appendFileSync } from "node:fs";
let calls = 0;
const tool = (name) => async (text) => {
  appendFileSync("calls.log", name + " ");
  if (++calls === Number(process.env.STALL)) {
    console.error("stalled");
    await once(process.stdin, "data");
  }
  return text + "-" + name;
};
export const look = tool("look"), reserve = tool("reserve"), charge = tool("charge");`;

const HOST = ["--mock", "--tools", "tools.mjs"];
const RUN = ["run", "order.rdx", "x", "--journal", "run.jsonl", ...HOST];
const RESUME = ["resume", "run.jsonl", "--json", ...HOST];
const RESULT = "x-look-reserve-charge-look";

const folderFor = (t, source = ORDER) => scratch(t, { "order.rdx": source, "tools.mjs": TOOLS });
const read = (folder, name) => readFileSync(join(folder, name), "utf8");

async function stallAt(call, cwd, args) {
  const running = start(process.execPath, [CLI, ...args], { cwd, env: { STALL: call } });
  await running.said("stalled");
  return running;
}

async function killAt(call, cwd) {
  const { child, ended } = await stallAt(call, cwd, RUN);
  child.kill("SIGKILL");
  await ended;
}

for (const [call, expected] of [
  [1, "look look reserve charge look "],
  [2, "look reserve reserve charge look "],
  [4, "look reserve charge look look "],
]) {
  test(`SIGKILL in call ${call} repeats only that call, which is safe to repeat`, async (t) => {
    const cwd = folderFor(t);
    await killAt(call, cwd);
    assert.equal(JSON.parse((await redexa(cwd, RESUME)).stdout).value, RESULT);
    assert.equal(read(cwd, "calls.log"), expected);
  });
}

test("SIGKILL in an irreversible call leaves it in doubt until its outcome is given", async (t) => {
  const cwd = folderFor(t);
  await killAt(3, cwd);
  const paused = await redexa(cwd, RESUME);
  const [{ id, reason }] = JSON.parse(paused.stdout).waiting;
  assert.deepEqual([paused.status, reason], [3, "in_doubt"]);
  const settled = await redexa(cwd, [...RESUME, "--result", `${id}="paid"`]);
  assert.equal(JSON.parse(settled.stdout).value, "paid-look");
  assert.equal(read(cwd, "calls.log"), "look reserve charge look ");
});

test("of two processes that resume one file, one wins", async (t) => {
  const cwd = folderFor(t, "tool charge: Str -> Str\nflow main(x: Str) = charge(approve(x))");
  const [{ id }] = JSON.parse((await redexa(cwd, [...RUN, "--json"])).stdout).waiting;
  const winner = await stallAt(1, cwd, [...RESUME, "--approve", id]);
  const loser = await redexa(cwd, [...RESUME, "--approve", id]);
  winner.child.stdin.end("go\n");
  assert.deepEqual([loser.status, JSON.parse(loser.stdout).error.kind], [1, "conflict"]);
  assert.equal(JSON.parse((await winner.ended).stdout).value, "x-charge");
  assert.equal(read(cwd, "calls.log"), "charge ");
});

test("a full disk stops the run before the action", async (t) => {
  const cwd = folderFor(
    t,
    "tool charge: Str -> Str\ntool big: Str -> Str readonly\nlet main = big >> charge",
  );
  writeFileSync(join(cwd, "tools.mjs"), `${TOOLS}\nexport const big = () => "x".repeat(100_000);`);
  // The kernel refuses to let any file of the child grow past a few kilobytes.
  const limited = ["-c", 'ulimit -f 16 && exec "$@"', "sh", process.execPath, CLI, ...RUN];
  const { status, stderr } = await exec("sh", limited, { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /could not write `run.jsonl`/);
  assert.throws(() => read(cwd, "calls.log"), { code: "ENOENT" });
  assert.equal(JSON.parse((await redexa(cwd, RESUME)).stdout).status, "done");
  assert.equal(read(cwd, "calls.log"), "charge ");
});

test("an intent is durable before its call, and a result before the run goes on", async () => {
  const order = [];
  const writer = {
    append: async (_, durable) => order.push(durable ? "sync" : "write"),
    release: () => order.push("release"),
  };
  const journal = { read: async () => "", acquire: async () => writer };
  const tools = { charge: () => `${order.push("charge")}` };
  const model = () => `${order.push("model")}`;
  await compile("tool charge: Str -> Str\nagent a {}\nlet main = charge >> a").run("x", {
    model,
    tools,
    journal,
  });
  assert.deepEqual(
    order.filter((step) => step !== "write"),
    ["sync", "charge", "sync", "model", "sync", "release"],
  );
});

test("a journal cut at any byte resumes to the same result or to doubt, with no second charge", async () => {
  const source = "tool charge: Str -> Str\nagent a {}\nlet main = a >> Pair(a, charge) >> Fst >> a";
  const whole = await compile(source).run("λ", { model: echo, tools: { charge: () => "paid" } });
  const { journal } = whole;
  const intentEnd = journal.indexOf("\n", journal.indexOf("intent"));
  for (let length = journal.indexOf("\n") + 1; length <= journal.length; length++) {
    const store = memoryStore(journal.slice(0, length));
    const host = { model: echo, tools: { charge: recorded(() => "paid") } };
    const outcome = await resume(store, host);
    if (outcome.status === "done") assert.equal(outcome.value, whole.value);
    else assert.equal(outcome.waiting[0].reason, "in_doubt");
    assert.equal((await resume(store, host)).status, outcome.status);
    assert.equal(host.tools.charge.calls.length, length < intentEnd ? 1 : 0);
  }
});

test("a damaged or newer journal is refused with its line, and left untouched", async (t) => {
  const { journal } = await compile("agent a {}\nlet main = a >> a >> a").run("x", { model: echo });
  const path = join(scratch(t), "run.jsonl");
  for (const [text, message] of [
    [journal.split("\n").with(2, "{ oops").join("\n"), /line 3/],
    [journal.replace(/:1,/, ":99,"), /line 1.*(newer|version)/],
    ["notes, not a journal", /line 1/],
  ]) {
    writeFileSync(path, text);
    await assert.rejects(resume(fileStore(path), { model: echo }), { kind: "journal", message });
    assert.equal(readFileSync(path, "utf8"), text);
  }
});

test("an existing journal is never overwritten", async (t) => {
  const cwd = folderFor(t);
  await redexa(cwd, RUN);
  const before = [read(cwd, "run.jsonl"), read(cwd, "calls.log")];
  const { status, stderr } = await redexa(cwd, RUN);
  assert.notEqual(status, 0);
  assert.match(stderr, /not empty/);
  assert.deepEqual([read(cwd, "run.jsonl"), read(cwd, "calls.log")], before);
});
