// A model endpoint on loopback that answers as it is told to, and the replies that tests give it.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

// No test may see the endpoints or the keys of whoever runs it.
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC)_/.test(name)) delete process.env[name];
}

export const KEY = "sk-test-0123456789";

/** Answers each request with the next of `answers`, and then with the last one again. */
export async function serve(t, ...answers) {
  const seen = [];
  const server = createServer(async (request, response) => {
    if (request.method === "OPTIONS") return answers[0](response);
    seen.push({ url: request.url, headers: request.headers, body: await json(request) });
    answers[Math.min(seen.length, answers.length) - 1](response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  t.after(close);
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  return { seen, close, baseURL, options: { baseURL, apiKey: KEY, model: "small" } };
}

/** An answer of one body, as JSON unless it is text already. */
export function whole(body, status = 200, headers = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return (response) => response.writeHead(status, headers).end(text);
}

/** The text of server-sent events. */
export function events(...data) {
  const event = (it) => {
    const name = it.type ? `event: ${it.type}\n` : "";
    return `${name}data: ${typeof it === "string" ? it : JSON.stringify(it)}\n\n`;
  };
  return data.map(event).join("");
}

/** A whole Chat Completions reply. */
export function completion(message, reason = "stop") {
  const choices = [{ message: typeof message === "string" ? { content: message } : message }];
  choices[0].finish_reason = reason;
  return { choices, usage: { prompt_tokens: 7, completion_tokens: 3 } };
}

/** A piece of a streamed Chat Completions reply. */
export function chunk(delta, reason = null) {
  return { choices: [{ delta, finish_reason: reason }] };
}

/** A request as a run would make it. */
export function ask(more = {}) {
  return { agent: "helper", maxTokens: 50, messages: [{ role: "user", content: "Hi" }], ...more };
}
