import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { DESK, openDebugger } from "./debugger.mjs";
import { pack, share, unpack } from "./links.mjs";
import { listen, siteUrl } from "./site.mjs";

const KEY = "test-key-0123456789";

/** Opens the debugger on a loopback endpoint, which answers each call with `respond`. */
async function openOnEndpoint(t, program, respond) {
  const calls = [];
  const server = await listen(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "authorization, content-type");
    if (request.method === "OPTIONS") return response.end();
    calls.push({ url: request.url, key: request.headers.authorization, body: await json(request) });
    respond(response, calls.length);
  });
  t.after(server.close);
  const view = await openDebugger(t, program, "My screen is blank.");
  await view.configure("Endpoint", {
    "Base URL": `${server.origin}/v1`,
    Model: "tiny",
    "API key": KEY,
  });
  const start = async (name = "Run") => {
    await view.press(name);
    await view.press("Start the run");
  };
  return { ...view, calls, server, start };
}

function stream(response, content) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`);
}

function finish(response, content) {
  stream(response, content);
  const usage = { prompt_tokens: 10, completion_tokens: 3 };
  const choices = [{ index: 0, delta: {}, finish_reason: "stop" }];
  response.end(`data: ${JSON.stringify({ choices, usage })}\n\ndata: [DONE]\n\n`);
}

test("a routed, guarded program is stepped against an endpoint", async (t) => {
  const replies = ["tech", "A reply that is far too long.", "<b>Reboot</b>"];
  const { page, region, server, calls, press, start, stepTo, frames, node, reached, result } =
    await openOnEndpoint(t, DESK, (response, count) => finish(response, replies[count - 1]));
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));

  await start("Step");
  await page.getByText("Step 1 of").waitFor();
  await stepTo("C-Lam");
  assert.deepEqual([await frames(), await node()], [["RouteK", "HaltK"], "classify"]);
  await stepTo("C-GuardRetry");
  assert.deepEqual(await frames(), ["GuardK", "HaltK"]);
  assert.match(await region("Continuation").textContent(), /1 retry left/);
  await press("Run");
  assert.equal(await result(), "<b>Reboot</b>");
  assert.match(await region("Result").textContent(), /3 calls · 39 tokens/);
  assert.doesNotMatch(await region("Result").textContent(), /mock/);
  assert.deepEqual((await reached()).slice(0, 5), [
    "input",
    "Route",
    "classify",
    "Guard ≤ 3",
    "tech",
  ]);

  // Going over the past again calls nothing.
  await page.getByRole("slider").fill("0");
  await press("Run");
  assert.equal(await result(), "<b>Reboot</b>");
  assert.deepEqual(
    calls.map(({ url, key, body }) => [url, key, body.model, body.messages.at(-1).content]),
    Array(3).fill(["/v1/chat/completions", `Bearer ${KEY}`, "tiny", "My screen is blank."]),
  );
  const [download] = await Promise.all([page.waitForEvent("download"), press("Save journal")]);
  const journal = await readFile(await download.path(), "utf8");
  assert(replies.every((reply) => journal.includes(reply)) && !journal.includes(KEY));
  const call = region("Actions").locator("details").last();
  await call.locator("summary").click();
  assert.match(await call.textContent(), /systemYou fix things\.userMy screen is blank\./);
  assert.deepEqual(
    [...origins].filter((origin) => !siteUrl.startsWith(origin)),
    [server.origin],
  );
});

test("a reply shows as it streams in, and Reset ends the call", async (t) => {
  const responses = new EventEmitter();
  const { region, press, start } = await openOnEndpoint(
    t,
    "agent a {}\nlet main = a",
    (response) => {
      stream(response, "Once upon");
      response.on("close", () => responses.emit("closed"));
    },
  );
  await start();
  await region("Actions").getByText("Once upon").waitFor();
  await Promise.all([once(responses, "closed"), press("Reset")]);
});

test("a 401 is named, the text is kept, and the key is not", async (t) => {
  const { page, editor, start, result, text } = await openOnEndpoint(t, DESK, (response) => {
    response.writeHead(401, { "content-type": "application/json" });
    response.end(JSON.stringify({ error: { message: `Incorrect API key provided: ${KEY}` } }));
  });
  await start();
  assert.match(await result(), /401/);
  assert.match(await result(), /key/);
  assert(!(await page.locator("body").innerText()).includes(KEY));
  assert.equal(await text(), DESK);

  await page.reload();
  await editor.waitFor();
  assert(!JSON.stringify(await page.context().storageState()).includes(KEY));
  await page.getByRole("button", { name: "Model settings: Mock model" }).click();
  await page.getByRole("radio", { name: "Endpoint" }).check();
  assert.equal(await page.getByLabel("Model", { exact: true }).inputValue(), "tiny");
  assert.equal(await page.getByLabel("API key").inputValue(), "");
});

test("a dead endpoint is named, and so is a malformed address", async (t) => {
  const { page, server, configure, start, result, text } = await openOnEndpoint(t, DESK, () => {});
  server.close();
  await start();
  assert((await result()).includes(new URL(server.origin).host), await result());
  assert.equal(await text(), DESK);

  await configure("Endpoint", { "Base URL": "not an address" });
  await page.getByRole("dialog").getByRole("alert").filter({ hasText: "https://" }).waitFor();
});

test("the cost bound is shown before each real run, and nothing is sent unless it is accepted", async (t) => {
  const program = `agent a { model: "gpt-4o", max_tokens: 100, max_input_bytes: 1000 }
let main = a >> a`;
  const { page, calls, server, press, start, result } = await openOnEndpoint(
    t,
    program,
    (response) => finish(response, "Hi."),
  );
  const dialog = page.getByRole("dialog", { name: "Run on your endpoint?" });
  await press("Run");
  const bound = await dialog.textContent();
  assert(bound.includes(server.origin));
  assert.match(bound, /Callsat most 2.*Tokens outat most 200.*Priceat most \$0\.007/);
  await press("Cancel");
  assert.equal(calls.length, 0);
  await start();
  assert.equal(await result(), "Hi.");
  await press("Run");
  await dialog.waitFor();
  assert.equal(calls.length, 2);
});

test("a key is kept only on request, and a link holds neither it nor the endpoint", async (t) => {
  const view = await openOnEndpoint(t, "agent a {}\nlet main = a", (it) => finish(it, "Real."));
  const { page, editor, calls, server, press, start, result } = view;
  const isStored = async () => JSON.stringify(await page.context().storageState()).includes(KEY);
  const keep = async (wanted) => {
    await page.getByRole("button", { name: "Model settings" }).click();
    await page.getByRole("radio", { name: "Endpoint" }).check();
    assert.equal(await page.getByLabel("API key").inputValue(), KEY);
    await page.getByLabel("Keep the key").setChecked(wanted);
    await press("Save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };
  await keep(true);
  await start();
  await result();
  const link = await share(page, { replies: true });
  const held = JSON.stringify(unpack(link));
  assert(held.includes("Real.") && !held.includes(KEY) && !held.includes(server.origin));

  // Even with an endpoint and its key at hand, a link runs on the mock, whatever it asks for.
  const { program } = unpack(await share(page));
  const settings = { mode: "Endpoint", base_url: server.origin, endpoint: server.origin };
  await page.goto(siteUrl + pack({ program: { ...program, ...settings, settings } }));
  await page.reload();
  assert.match(await result(), /^Mock reply/);
  assert.equal(calls.length, 1);

  assert(await isStored());
  await keep(false);
  assert(!(await isStored()));
  await editor.fill(`// ${KEY}\nlet main = 1`);
  await press("Share");
  await page.getByRole("dialog").getByRole("alert").getByText("API key").waitFor();
  assert.equal(await page.getByRole("textbox", { name: "Link" }).count(), 0);
});

test("a key in the text reaches no file and no storage", async (t) => {
  const view = await openOnEndpoint(t, `// ${KEY}\nlet main = 1`, (it) => finish(it, "Real."));
  const { page, editor, press, start, result } = view;
  const isStored = async () => JSON.stringify(await page.context().storageState()).includes(KEY);
  const isRefused = async (name) => {
    await press(name);
    await page.getByRole("dialog", { name: "Not saved" }).getByText("API key").waitFor();
    await press("Close");
  };
  page.on("download", () => assert.fail("a file was saved"));
  assert(!(await isStored()), "typed before it was known to be the key");
  await editor.fill(`let main = \\(x: Str). x + "cut short: ${KEY}"`);
  await isRefused("Export as SVG");
  assert(!(await isStored()));
  await editor.fill("agent a {}\nlet main = a");
  await page.getByRole("textbox", { name: "Input" }).fill(KEY);
  await start();
  await result();
  await isRefused("Save journal");
  assert.equal(await result(), "Real.");
  assert(!(await isStored()));

  await page.getByRole("link", { name: "λ lab" }).click();
  await page.getByLabel("λ-term").fill(`I "${KEY}"`);
  await press("Export");
  assert(!(await page.getByLabel("Exported derivation").inputValue()).includes(KEY));
  assert(!(await isStored()));
});

test("a key does not follow the address to another origin, unless it was just typed", async (t) => {
  const { page, server, press } = await openOnEndpoint(t, DESK, () => {});
  const [address, key] = [page.getByLabel("Base URL"), page.getByLabel("API key")];
  const keyAt = async (url) => {
    await address.fill(url);
    return key.inputValue();
  };
  await page.getByRole("button", { name: "Model settings" }).click();
  assert.equal(await keyAt("http://127.0.0.1:1/v1"), "");
  assert.equal(await keyAt(""), "");
  assert.equal(await keyAt(`${server.origin}/v2`), KEY);
  await key.fill("another");
  assert.equal(await keyAt("http://127.0.0.1:1/v1"), "another");
  await press("Cancel");
});
