// The failing endpoint. It has a process of its own, and so its own allowance of sockets.
// It holds each call after the message "hold", and answers them all after "release".
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { chunk, completion, events, whole } from "../support/endpoint.mjs";
import { faultOf } from "./faults.mjs";

const [tally, tries] = [{ calls: 0, faults: 0 }, new Map()];
let held;

const server = createServer(async (request, response) => {
  const { messages, stream } = await json(request);
  const [agent, name] = [messages[0].content, messages.at(-1).content];
  assert.equal(request.headers.authorization, `Bearer key-${name}`);
  const attempt = (tries.get(agent + name) ?? 0) + 1;
  tries.set(agent + name, attempt);
  if (held) await new Promise((release) => held.push(release));

  const fault = faultOf(name, agent, attempt);
  tally.calls += 1;
  tally.faults += fault ? 1 : 0;
  const pieces = [chunk({ content: agent }), chunk({ content: name }, "stop"), "[DONE]"];
  (fault?.answer ?? whole(stream ? events(...pieces) : completion(agent + name)))(response);
});
// An idle connection that closed as it was taken again would be a fault that nobody planned.
Object.assign(server, { keepAliveTimeout: 0, requestTimeout: 0, headersTimeout: 0 });

const report = () => process.send({ port: server.address().port, held: held?.length, tally });
process.on("disconnect", () => process.exit());
process.on("message", (message) => {
  if (message === "hold") held = [];
  if (message === "hang up") server.closeAllConnections();
  if (message === "release") {
    for (const release of held) release();
    held = undefined;
  }
  report();
});
server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, report);
