// Runs llama.cpp on loopback for as long as the tests do.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { needLlamaServer, needWeights } from "../../scripts/lib/model.mjs";
import { listen } from "../browser/site.mjs";

const free = await listen();
free.close();

/** The options of `openai()` or `anthropic()` that reach the model. */
export const endpoint = { baseURL: `${free.origin}/v1`, apiKey: randomUUID(), model: "smollm2" };

const flags = {
  "--model": needWeights(),
  "--host": "127.0.0.1",
  "--port": new URL(free.origin).port,
  "--api-key": endpoint.apiKey,
  "--ctx-size": 1024,
  "--parallel": 1,
  "--threads": 1,
  // The model's own template drops tools.
  "--chat-template-file": join(import.meta.dirname, "template.jinja"),
};
const server = spawn(
  needLlamaServer(),
  [...Object.entries(flags).flat(), "--jinja", "--no-webui"],
  {
    stdio: ["ignore", "ignore", "pipe"],
  },
);
after(() => server.kill());
let log = "";
server.stderr.on("data", (text) => {
  log += text;
});

while (!(await fetch(`${free.origin}/health`).catch(() => null))?.ok) {
  assert.equal(server.exitCode ?? server.signalCode, null, `llama-server stopped:\n${log}`);
  await setTimeout(100);
}
