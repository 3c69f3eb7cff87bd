// node --expose-gc concurrent.mjs RUNS ROUNDS
// Holds that many runs open at once against a loopback server that fails one call in ten, checks
// each outcome, and prints the tally and the memory in use after each round.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { chunk, completion, events, whole } from "../support/endpoint.mjs";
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

const refusal = (status) => whole({ error: { message: "no" } }, status, { "retry-after": "0" });
const FAULTS = [
  { kind: "server", isRetried: true, answer: refusal(500) },
  { kind: "rate_limit", isRetried: true, answer: refusal(429) },
  { kind: "network", isRetried: true, answer: (response) => response.destroy() },
  { kind: "bad_request", answer: refusal(400) },
  { kind: "server", answer: whole(events(chunk({ content: "half" }), { error: { code: 500 } })) },
];

/** The fault of one try of one call, for one in ten. */
function faultOf(name, agent, attempt) {
  const draw = createHash("md5").update(`${name} ${agent} ${attempt}`).digest().readUInt32LE();
  return FAULTS[draw % (10 * FAULTS.length)];
}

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

const tally = { calls: 0, faults: 0, done: 0, failed: 0, mostHeld: 0 };
const [tries, arrivals] = [new Map(), new EventEmitter()];
/** The calls that the server holds until every run of the round has one. */
let held;

const server = createServer(async (request, response) => {
  const { messages, stream } = await json(request);
  const [agent, name] = [messages[0].content, messages.at(-1).content];
  assert.equal(request.headers.authorization, `Bearer key-${name}`);
  const attempt = (tries.get(agent + name) ?? 0) + 1;
  tries.set(agent + name, attempt);
  if (held) await new Promise((release) => arrivals.emit("held", held.push(release)));

  const fault = faultOf(name, agent, attempt);
  tally.calls += 1;
  tally.faults += fault ? 1 : 0;
  const pieces = [chunk({ content: agent }), chunk({ content: name }, "stop"), "[DONE]"];
  (fault?.answer ?? whole(stream ? events(...pieces) : completion(agent + name)))(response);
});
// An idle connection that closed as it was taken again would be a fault that nobody planned.
Object.assign(server, { keepAliveTimeout: 0, requestTimeout: 0, headersTimeout: 0 });
await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
const baseURL = `http://127.0.0.1:${server.address().port}/v1`;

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
  held = [];
  while (running.length < runs) {
    running.push(one(round, running.length));
    const isBatch = running.length % BATCH === 0 || running.length === runs;
    while (isBatch && held.length < running.length) await once(arrivals, "held");
  }
  tally.mostHeld = Math.max(tally.mostHeld, held.length);
  const releases = held;
  held = undefined;
  for (const release of releases) release();
  await Promise.all(running);
}

/** Lets the platform drop its connections, and what it keeps for each. */
async function settle() {
  tries.clear();
  server.closeAllConnections();
  while (process.getActiveResourcesInfo().includes("TCPSocketWrap")) await setTimeout(10);
  for (let turn = 0; turn < 3; turn++) await setTimeout(20, used());
}

const sizes = [];
for (let round = 0; round < rounds; round++) {
  await play(round);
  await settle();
  sizes.push(used());
}
server.close();
console.log(JSON.stringify({ ...tally, sizes }));
