// Which calls fail, and how. The server and its client each work that out alike.
import { createHash } from "node:crypto";
import { chunk, events, whole } from "../support/endpoint.mjs";

const refusal = (status) => whole({ error: { message: "no" } }, status, { "retry-after": "0" });
const FAULTS = [
  { kind: "server", isRetried: true, answer: refusal(500) },
  { kind: "rate_limit", isRetried: true, answer: refusal(429) },
  { kind: "network", isRetried: true, answer: (response) => response.destroy() },
  { kind: "bad_request", answer: refusal(400) },
  { kind: "server", answer: whole(events(chunk({ content: "half" }), { error: { code: 500 } })) },
];

/** The fault of one try of one call, for one in ten. */
export function faultOf(name, agent, attempt) {
  const draw = createHash("md5").update(`${name} ${agent} ${attempt}`).digest().readUInt32LE();
  return FAULTS[draw % (10 * FAULTS.length)];
}
