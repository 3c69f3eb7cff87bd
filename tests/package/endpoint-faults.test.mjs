// What becomes of a call when its endpoint misbehaves.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { inspect } from "node:util";
import { anthropic, compile, ModelError, openai } from "redexa";
import { ask, chunk, completion, events, KEY, serve, whole } from "./support/endpoint.mjs";

const error = (message, more) => ({ error: { message, ...more } });
const BEGUN = events(chunk({ content: "Par" }));
const cut = (text) => (response) => response.write(text, () => response.destroy());

/** The failure of a call, which never shows the key. */
async function failure(model, context) {
  const thrown = await model(ask(), context).then(assert.fail, (thrown) => thrown);
  assert.ok(thrown instanceof ModelError, inspect(thrown));
  assert.ok(!inspect(thrown).includes(KEY.slice(0, 10)), thrown.message);
  return { message: thrown.message, retryable: false, ...thrown.details };
}

const FAULTS = {
  "a wrong key": [
    whole(error(`Bad key ${KEY}`), 401),
    "auth",
    false,
    /401 \(Bad key \[redacted\]\); check the API key/,
  ],
  "a key at the end of a long page": [
    whole(`${"x".repeat(388)} ${KEY} ${"y".repeat(99)}`, 400),
    "bad_request",
    false,
    /…\)$/,
  ],
  "an unknown model": [
    whole({ error: "no such model" }, 404),
    "endpoint",
    false,
    /no such model.*model's name/,
  ],
  "too long a prompt": [
    whole(error("Long", { code: "context_length_exceeded" }), 400),
    "context_length",
    false,
    /shorten/,
  ],
  "no structured output": [
    whole([error("response_format is unknown")], 400),
    "bad_request",
    false,
    /schemaInPrompt/,
  ],
  "a rate limit": [whole(error("Slow down"), 429), "rate_limit", true, /429 \(Slow down\)/],
  "no credit": [whole(error("Pay", { type: "insufficient_quota" }), 429), "quota", false, /credit/],
  "a server's error": [
    whole("\u001b[2J<h1>Oops</h1>\n", 500),
    "server",
    true,
    /500 \(\[2J<h1>Oops<\/h1>\)/,
  ],
  "an error not to retry": [whole("", 503, { "x-should-retry": "false" }), "server", false, /503$/],
  "an error inside a 200": [
    whole(error("Busy", { code: 429 })),
    "rate_limit",
    true,
    /with an error \(Busy\)/,
  ],
  "an error mid-stream": [whole(BEGUN + events(error("Lost"))), "server", true, /\(Lost\)/],
  "a page that is no API": [whole("<!doctype html>"), "endpoint", false, /not JSON.*base URL/],
  "JSON that is no reply": [whole({ ok: true }), "endpoint", false, /has no message/],
  "a stream that ends early": [whole(BEGUN + events("[DONE]")), "network", true, /before its end/],
  "a cut stream": [cut(BEGUN), "network", true, /before its end \(.+\)/],
  "a cut body": [cut('{"choices":['), "network", true, /before its end/],
};

for (const [name, [answer, kind, retryable, message]] of Object.entries(FAULTS)) {
  test(`${name} is \`${kind}\``, async (t) => {
    const found = await failure(openai((await serve(t, answer)).options));
    assert.match(found.message, message);
    assert.deepEqual([found.kind, found.retryable], [kind, retryable]);
  });
}

test("Anthropic's overload mid-stream may pass, and is charged", async (t) => {
  const overload = { type: "error", ...error("Overloaded", { type: "overloaded_error" }) };
  const { options } = await serve(t, whole(events({ type: "message_start" }, overload)));
  const { kind, retryable, partial } = await failure(anthropic(options));
  assert.deepEqual([kind, retryable, partial], ["server", true, true]);
});

test("a dead endpoint is named, without its query", async (t) => {
  const { baseURL, close } = await serve(t);
  close();
  const found = await failure(openai({ baseURL: `${baseURL}?key=${KEY}`, model: "small" }));
  assert.match(found.message, /could not reach http:\S+\/chat\/completions \(.*ECONNREFUSED/);
  assert.equal(found.kind, "network");
});

test("Retry-After is read in each of its forms", async (t) => {
  const wait = async (headers) => {
    const { options } = await serve(t, whole("", 429, headers));
    return (await failure(openai(options))).retryAfter;
  };
  assert.equal(await wait({ "retry-after": "7" }), 7);
  assert.equal(await wait({ "retry-after": "7", "retry-after-ms": "250" }), 0.25);
  assert.equal(await wait({ "retry-after": "soon" }), undefined);
  const inAnHour = await wait({ "retry-after": new Date(Date.now() + 3.6e6).toUTCString() });
  assert.ok(inAnHour > 3000 && inAnHour <= 3600, `${inAnHour}`);
});

test("a silent server times out, before its reply or within it", async (t) => {
  for (const answer of [() => {}, (response) => response.write(BEGUN)]) {
    const found = await failure(openai({ ...(await serve(t, answer)).options, timeout: 0.2 }));
    assert.match(found.message, /sent nothing for 0\.2 seconds/);
    assert.deepEqual([found.kind, found.retryable], ["timeout", true]);
  }
});

test("a finished stream that is held open is not waited for", async (t) => {
  const held = (response) => response.write(BEGUN + events(chunk({}, "stop"), "[DONE]"));
  assert.deepEqual(await openai((await serve(t, held)).options)(ask()), { text: "Par" });
});

test("an abort, or a listener that throws, closes the connection", async (t) => {
  const reason = new Error("enough");
  const raise = () => {
    throw reason;
  };
  for (const throws of [false, true]) {
    let closed;
    const { options } = await serve(t, (response) => {
      closed = once(response, "close");
      response.write(BEGUN);
    });
    const controller = new AbortController();
    const onDelta = throws ? raise : () => controller.abort(reason);
    await assert.rejects(openai(options)(ask(), { signal: controller.signal, onDelta }), reason);
    await closed;
  }
});

test("a redirect is not followed", async (t) => {
  const other = await serve(t, whole(completion("taken")));
  const { options } = await serve(t, whole("", 307, { location: `${other.baseURL}?k=${KEY}` }));
  for (const api of [openai, anthropic]) {
    assert.match((await failure(api(options))).message, /redirect \(http:\S+\/v1\); it is not/);
  }
  assert.deepEqual(other.seen, []);
});

test("a key in a header of the host's is hidden too", async (t) => {
  const { baseURL } = await serve(t, whole(error(`Bad token ${KEY}`), 403));
  const model = openai({ baseURL, model: "small", headers: { authorization: `Token ${KEY}` } });
  assert.match((await failure(model)).message, /Bad token \[redacted\]/);
});

test("a custom fetch may throw or return anything", async () => {
  const options = { baseURL: "http://models.test", apiKey: KEY, model: "small" };
  for (const [fetch, message] of [
    [() => Promise.reject(`no route for ${KEY}`), /no route for \[redacted\]/],
    [() => assert.fail("at once"), /at once/],
    [() => undefined, /did not return a Response/],
  ]) {
    assert.match((await failure(openai({ ...options, fetch }))).message, message);
  }
});

test("wrong settings are refused before any call, without being quoted", async () => {
  const baseURL = "http://models.test";
  for (const [options, message] of [
    [KEY, /an object of options/],
    [{ baseUrl: baseURL }, /no option `baseUrl`; choose from baseURL/],
    [{ baseURL: KEY }, /must be `http:\/\/` or `https:\/\/`/],
    [{ baseURL: `http://me:${KEY}@models.test` }, /user or password/],
    [{ baseURL, apiKey: `${KEY}…` }, /a character that no key has/],
    [{ baseURL, headers: KEY }, /`headers` must be a plain object/],
    [{ baseURL, headers: { a: `${KEY}\nb: c` } }, /one line/],
    [{ baseURL, timeout: 0 }, /above 0/],
    [{ baseURL, body: { max_tokens: 9999 } }, /budgets rely on/],
    [{ baseURL, body: { model: "dear" } }, /prices rely on/],
    [{ baseURL: " ", apiKey: KEY }, /`baseURL` is empty/],
  ]) {
    assert.throws(() => openai(options), { kind: "usage", message });
    assert.throws(
      () => openai(options),
      (thrown) => !inspect(thrown).includes(KEY),
    );
  }
  const unnamed = openai({ baseURL, fetch: assert.fail });
  assert.match((await failure(unnamed)).message, /no model is named for `helper`/);
});

test("a run retries what may pass, and keeps the key out of all that it records", async (t) => {
  const program = compile('agent a { system: "Help." }\nlet main = a');
  const now = { "retry-after": "0" };
  const [busy, down] = [429, 500].map((status) => whole(error(`Not now, ${KEY}`), status, now));
  for (const [answers, calls, end] of [
    [[busy, down, whole(completion("Yes"))], 3, "Yes"],
    [[down], 3, "server"],
    [[whole(error(`Bad key ${KEY}`), 401)], 1, "auth"],
    [[cut(BEGUN)], 1, "network"],
  ]) {
    const { seen, options } = await serve(t, ...answers);
    const heard = [];
    const outcome = await program.run("Hi", {
      model: openai(options),
      onEvent: (it) => heard.push(it),
    });
    assert.deepEqual([seen.length, outcome.value ?? outcome.error.kind], [calls, end]);
    assert.ok(!JSON.stringify([outcome, outcome.journal, heard]).includes(KEY));
  }
});
