// node --expose-gc concurrent.mjs RUNS ROUNDS
// Holds that many runs open at once against a loopback server that fails one call in ten, checks
// each outcome, and prints the tally and the memory in use after each round.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { faultOf } from "./faults.mjs";
import { redexa, used } from "./measure.mjs";

const { compile, openai, resume } = redexa;
const [runs, rounds] = process.argv.slice(2).map(Number);
/** The runs that start together. More would overflow the server's queue of connections. */
const BATCH = 250;
const TRIES = 3;

const program = compile(`
  secret token
  memory chat { size: 4 }
  tool file: { text: Str, key: Secret } -> Str
  agent draft { system: "draft" }
  agent edit { system: "edit" }
  flow main(request: Str) =
    file({ text: approve(Memory(draft, chat)(request) + edit(request)), key: token })`);

/** The kind of error that a run must end in, if any. */
function errorOf(name) {
  for (const agent of ["draft", "edit"]) {
    for (let attempt = 1; ; attempt++) {
      const fault = faultOf(name, agent, attempt);
      if (!fault) break;
      if (!fault.isRetried || attempt === TRIES) return fault.kind;
    }
  }
}

const tally = { done: 0, failed: 0, mostHeld: 0 };
const server = fork(new URL("server.mjs", import.meta.url));
server.on("exit", (status) => assert.equal(status, 0, "the server stopped"));
const [{ port }] = await once(server, "message");
const baseURL = `http://127.0.0.1:${port}/v1`;

async function tell(message) {
  server.send(message);
  return (await once(server, "message"))[0];
}

async function one(round, index) {
  const [name, seen, filed] = [`<${round}.${index}>`, [], []];
  const host = {
    model: openai({ baseURL, apiKey: `key-${name}`, model: "small" }),
    tools: { file: (argument) => filed.push(argument) && `filed${name}` },
    secrets: { token: `secret-${name}` },
    onEvent: index % 2 ? (event) => seen.push(event) : undefined,
    approve: index % 3 ? () => true : undefined,
  };
  let outcome = await program.run(name, host);
  if (outcome.status === "paused") {
    outcome = await resume(outcome.journal, {
      ...host,
      answers: { [outcome.waiting[0].id]: true },
    });
  }

  const kind = errorOf(name);
  const sent = { text: `draft${name}edit${name}`, key: `secret-${name}` };
  const expected = kind ? ["failed", kind, undefined, []] : ["done", kind, `filed${name}`, [sent]];
  assert.deepEqual([outcome.status, outcome.error?.kind, outcome.value, filed], expected);
  const recorded = JSON.stringify([outcome, seen]);
  assert.deepEqual(new Set(recorded.match(/<\d+\.\d+>/g)), new Set([name]));
  assert.doesNotMatch(recorded, /(key|secret)-</);
  tally[outcome.status] += 1;
}

async function play(round) {
  const running = [];
  let { held } = await tell("hold");
  while (running.length < runs) {
    running.push(one(round, running.length));
    const isBatch = running.length % BATCH === 0 || running.length === runs;
    while (isBatch && held < running.length)
      ({ held } = await setTimeout(5).then(() => tell("count")));
  }
  tally.mostHeld = Math.max(tally.mostHeld, held);
  await tell("release");
  await Promise.all(running);
}

/** Lets the platform drop its connections, and what it keeps for each. */
async function settle() {
  Object.assign(tally, (await tell("hang up")).tally);
  while (process.getActiveResourcesInfo().includes("TCPSocketWrap")) await setTimeout(10);
  for (let turn = 0; turn < 3; turn++) await setTimeout(20, used());
}

const sizes = [];
for (let round = 0; round < rounds; round++) {
  await play(round);
  await settle();
  sizes.push(used());
}
server.disconnect();
console.log(JSON.stringify({ ...tally, sizes }));
