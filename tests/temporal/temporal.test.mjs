// Runs on a real Temporal server, with workers in processes of their own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { compile, replay } from "redexa";
import { exportJournal } from "redexa/temporal";
import { host, TOKEN } from "./host.mjs";

const source = `
  secret token
  agent left {}
  agent right {}
  tool look: { key: Secret, text: Str } -> Str readonly
  tool send: Str -> Int
  flow main(x: Str) ~ approve >> send =
    let (a, b) = Pair(left >> \\text. look({ key: token, text: text }), right)(x) in
    (a, send(approve(b)))`;

const folder = mkdtempSync(join(tmpdir(), "redexa-"));
const [bundle, log] = [join(folder, "bundle.js"), join(folder, "log")];
const children = new Set();
let [port, server, client] = [];
const workers = [];

function launch(program, args, env) {
  const options = {
    cwd: import.meta.dirname,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  };
  const child = spawn(program, args, options);
  children.add(child.on("exit", () => children.delete(child)));
  return child;
}

async function kill(child, signal = "SIGKILL") {
  child.kill(signal);
  await once(child, "exit");
}

async function until(look) {
  for (const end = Date.now() + 120_000; Date.now() < end; await setTimeout(250)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`never true: ${look}`);
}

async function startServer() {
  const where = ["--ip=127.0.0.1", `--port=${port}`, `--db-filename=${join(folder, "db")}`];
  server = launch("temporal", ["server", "start-dev", "--headless", "--log-level=never", ...where]);
  const connection = await until(() =>
    Connection.connect({ address: `127.0.0.1:${port}` }).catch(() => {}),
  );
  await client?.connection.close();
  client = new Client({ connection });
  await until(() =>
    connection.workflowService.describeNamespace({ namespace: "default" }).catch(() => {}),
  );
}

async function startWorker() {
  const worker = launch(process.execPath, ["worker.mjs", `127.0.0.1:${port}`, bundle, log]);
  await once(worker.stdout, "data");
  workers.push(worker);
}

const start = (input, more) =>
  client.workflow.start("redexa", {
    taskQueue: "tests",
    workflowId: input.slice(0, 50),
    args: [{ source, input, heartbeatTimeout: 10, ...more }],
  });
const paused = (run) =>
  until(() =>
    run.query("status").then(
      ({ status, waiting }) => status === "paused" && waiting,
      () => {},
    ),
  );
const answer = (run, answers, budget) =>
  run.executeUpdate("answer", { args: [{ answers, budget }] });
const approve = async (run) => answer(run, { [(await paused(run))[0].id]: true });
const logged = (part) =>
  readFileSync(log, "utf8")
    .split("\n")
    .filter((line) => line.includes(part));
const inputs = (name, count) => Array.from({ length: count }, (_, index) => `${name}-${index}`);
const essence = ({ status, value, error, cost }) => ({
  status,
  value,
  error,
  calls: cost.calls,
  tokens: cost.tokens,
});

async function batch(t, name, count) {
  const [began, names] = [performance.now(), inputs(name, count)];
  const [queue, results] = [names.entries(), []];
  const lanes = Array.from({ length: 25 }, async () => {
    for (const [index, input] of queue) {
      const run = await start(input);
      await approve(run);
      results[index] = await run.result();
    }
  });
  await Promise.all(lanes);
  t.diagnostic(
    `${(count / ((performance.now() - began) / 1000)).toFixed(1)} runs a second with ${workers.length} worker(s)`,
  );
  const program = compile(source);
  const embedded = await Promise.all(
    names.map((input) => program.run(input, { ...host(), approve: () => true })),
  );
  assert.equal(embedded[0].status, "done");
  assert.deepEqual(results.map(essence), embedded.map(essence));
}

before(async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  port = probe.address().port;
  probe.close();
  const workflowsPath = fileURLToPath(import.meta.resolve("redexa/temporal/workflow"));
  writeFileSync(
    bundle,
    (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") })).code,
  );
  writeFileSync(log, "");
  await startServer();
  await startWorker();
});

after(async () => {
  await client?.connection.close();
  await Promise.all([...children].map((child) => kill(child)));
  rmSync(folder, { recursive: true });
});

test("secrets stay out of the history, a bad answer is refused, and the journal replays", async () => {
  const run = await start("one", { budget: { calls: 1 } });
  assert.equal((await paused(run))[0].reason, "budget");
  await answer(run, undefined, { calls: 2 });
  const [{ id, reason, action }] = await paused(run);
  assert.deepEqual(
    [reason, action, (await run.query("status")).cost.calls],
    ["approval", "send", 2],
  );
  await assert.rejects(answer(run, { 9: true }), ({ cause }) =>
    /`9` is not waiting/.test(cause.message),
  );
  await assert.rejects(answer(run, { [id]: { result: 1 } }), ({ cause }) =>
    /is an approval/.test(cause.message),
  );
  await answer(run, { [id]: true });
  const { value } = await run.result();
  assert.deepEqual(value, ["left(one) with [secret token] (true)", 10]);
  assert.deepEqual((await replay(await exportJournal(run))).value, value);
  const history = JSON.stringify(await run.fetchHistory());
  const payloads = [...history.matchAll(/"data":"([^"]*)"/g)]
    .map(([, data]) => atob(data))
    .join("");
  assert.ok(payloads.includes("[secret token]") && !(history + payloads).includes(TOKEN));
});

test("a bad program, a missing tool and an oversized request each fail with their cause", async () => {
  const fails = async (name, program, cause) =>
    assert.rejects((await start(name, { source: program })).result(), (error) =>
      cause.test(error.cause.message),
    );
  await fails("typo", "let main = nope", /nope/);
  await fails("absent", "tool post: Str -> Unit\nlet main = post", /`post`/);
  await fails("long", "flow main(x: Str) = 9007199254740993", /integer past 2\^53/);
  await fails(
    "large",
    "agent a {}\nlet main = Loop(\\(x: Str). x + x, \\x. false, 19) >> a",
    /limit on a payload/,
  );
});

test("cancelling the workflow aborts the call in flight", async () => {
  const run = await start("slow-cancelled", { heartbeatTimeout: 1 });
  await approve(run);
  await until(() => logged("send right(slow-cancelled)").length > 0);
  await run.cancel();
  await assert.rejects(run.result(), ({ cause }) => cause.name === "CancelledFailure");
  await until(() => logged("aborted right(slow-cancelled)").length > 0);
  assert.equal((await replay(await exportJournal(run))).waiting[0].reason, "in_doubt");
});

test("one worker gives the embedded runtime's outcomes", (t) => batch(t, "alone", 200));

test("two workers give the embedded runtime's outcomes", async (t) => {
  await startWorker();
  await batch(t, "shared", 200);
});

test("when a worker is killed, each run ends or is in doubt, and no call is made twice", async () => {
  const runs = await Promise.all(inputs("slow-killed", 20).map((input) => start(input)));
  await Promise.all(runs.map(paused));
  await Promise.all(runs.map(approve));
  await until(() => logged("send right(slow-killed").length >= 15);
  await kill(workers.pop());
  const ends = runs.map((run) =>
    until(() =>
      run.query("status").then(
        (now) => now.status !== "running" && now,
        () => {},
      ),
    ),
  );
  let doubts = 0;
  for (const [index, { status, waiting }] of (await Promise.all(ends)).entries()) {
    if (status === "paused") {
      assert.equal(waiting[0].reason, "in_doubt");
      await answer(runs[index], { [waiting[0].id]: { result: 0 } });
      doubts += 1;
    }
    assert.equal((await runs[index].result()).status, "done");
  }
  const sent = logged("send right(slow-killed");
  assert.ok(doubts > 0 && new Set(sent).size === sent.length);
});

test("a run that waits for approval outlives both workers and the server", async () => {
  await startWorker();
  await paused(await start("patient"));
  await Promise.all(workers.splice(0).map((worker) => kill(worker)));
  await kill(server, "SIGTERM");
  await startServer();
  await startWorker();
  const run = client.workflow.getHandle("patient");
  await approve(run);
  assert.equal((await run.result()).status, "done");
  assert.equal(logged("right(patient)").length, 1);
});

test("the example runs", async () => {
  const env = { TEMPORAL_ADDRESS: `127.0.0.1:${port}` };
  launch(process.execPath, ["example/worker.mjs"], env);
  const [printed] = await once(
    launch(process.execPath, ["example/client.mjs"], env).stdout,
    "data",
  );
  assert.match(String(printed), /^done \{"redexa":1/);
});
