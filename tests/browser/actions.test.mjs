// A run's actions: how they are shown, who answers them, and forks.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { DESK, openDebugger } from "./debugger.mjs";
import { listen } from "./site.mjs";

const SHOP = `tool stock: { item: Str } -> Int readonly
tool order: Int -> Str
flow main(item: Str) -> Str = order(stock({ item: item }) + 1)
`;

/** Fills in Replies and tools: a text is a script, and a pair is a way to answer and its address. */
async function answer({ page, press }, replies) {
  await press("More");
  await press("Replies and tools");
  for (const [name, reply] of Object.entries(replies)) {
    const row = page.getByRole("dialog").getByRole("group", { name, exact: true });
    const [way, text] = Array.isArray(reply) ? reply : [undefined, reply];
    if (way) await row.getByLabel("Answered").selectOption(way);
    if (text !== undefined) await row.getByRole("textbox").fill(text);
  }
  await press("Save");
}

/** A tool server on loopback, which keeps the calls that it gets. */
async function serveTools(t, respond) {
  const calls = [];
  const server = await listen(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "content-type, idempotency-key");
    if (request.method === "OPTIONS") return response.end();
    calls.push({
      path: request.url,
      key: request.headers["idempotency-key"],
      body: await json(request),
    });
    respond(request.url, response);
  });
  t.after(server.close);
  return { ...server, calls };
}

const trace = ({ region }) =>
  region("Actions")
    .locator("summary")
    .evaluateAll((all) =>
      all.map((it) => [...it.children].map((part) => part.textContent).join(" ")),
    );

async function fork({ region, press }, index) {
  await region("Actions").locator("summary").nth(index).click();
  await press("Edit the reply and fork");
}

test("a request is handled, denied or committed, and shows its exact prompt", async (t) => {
  const view = await openDebugger(
    t,
    `/// Sends it.
tool send: { to: Str } -> Unit
tool log: Str -> Unit
agent clerk: Str -> { n: Int } { system: "Be <b>kind</b>.", user: "Q: {{input}}", tools: [send] }
flow main(x: Str) ~ deny(send) = handle log(x); clerk(x) with { log(_) => resume () }`,
  );
  await view.press("Run");
  await view.result();
  assert.deepEqual(await trace(view), [
    "log request handled",
    "clerk request commit result",
    "send request denied",
    "clerk request commit result",
  ]);
  const call = view.region("Actions").locator("details").last();
  await call.locator("summary").click();
  await call.getByText("tokens", { exact: true }).waitFor();
  assert.match(
    await call.textContent(),
    /systemBe <b>kind<\/b>\..*userQ: helloassistantsend\(.*tool.*denied.*may callsend\(.*Sends it\.schema\{/s,
  );
});

test("the waterfall shows what overlapped, and the chart the cost under its bound", async (t) => {
  const { page, region, press, result } = await openDebugger(
    t,
    `agent a { max_tokens: 100 }
let main = Pair(a, a) >> Fst >> If(\\x. true, a, a >> a)`,
  );
  await press("Run");
  await result();
  await press("Waterfall");
  const bars = () =>
    region("Actions")
      .locator("li rect:first-child")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
  const [first, second, third] = await bars();
  assert(first.left < second.left && second.left < first.right && second.right < third.left);

  await press("Cost");
  const chart = region("Actions").getByRole("figure").first();
  assert.equal(await chart.textContent(), "Calls3 of at most 4");
  assert.match(await chart.locator(".spent").getAttribute("d"), /V75H\d+V50H\d+V25H/);
  assert.match(await region("Actions").textContent(), /Tokens out\d+ of at most 400/);
  await page.getByRole("slider").fill("4");
  assert.equal(await chart.textContent(), "Calls0 of at most 4");
  await press("Waterfall");
  await region("Actions").getByRole("img", { name: "in flight" }).waitFor();
});

test("a long trace is shown a page at a time", async (t) => {
  const view = await openDebugger(t, 'agent a {}\nlet main = Loop(a >> \\_. "x", \\x. false, 70)');
  await view.press("Run");
  await view.result();
  assert.equal((await trace(view)).length, 30);
  await view.press("Go back to the 40 earlier requests");
  await view.press("Go back to the 10 earlier requests");
  assert.equal((await trace(view)).length, 10);
});

test("the mock follows a script, and an edited reply forks the run", async (t) => {
  const view = await openDebugger(t, DESK);
  const { page, region, press, result, reached } = view;
  await answer(view, { classify: "tech", tech: "A reply that is far too long.\nSecond.\nThird." });
  await page.reload();
  await press("Run");
  assert.equal(await result(), "Second.");

  // The script goes on from where the shared start left it.
  await fork(view, 2);
  assert.equal(await page.getByLabel("Your reply").inputValue(), "Second.");
  await page.getByLabel("Your reply").fill("Another that is far too long.");
  await press("Fork and run");
  await region("Result").getByText("Third.").waitFor();
  assert.equal((await trace(view))[2], "tech request commit result edited");

  await fork(view, 0);
  await page.getByLabel("Your reply").fill("billing");
  await press("Fork and run");
  await region("Result").getByText("Mock reply of billing").waitFor();
  assert(!(await reached()).includes("tech"));
  await page.getByRole("slider").fill("1");
  assert.deepEqual(await reached(), ["input", "Route"]);

  await press("Undo fork");
  assert.equal(await result(), "Third.");
  await press("Undo fork");
  assert.equal(await result(), "Second.");
});

test("a tool is scripted or answered by hand, with a result of its type", async (t) => {
  const view = await openDebugger(t, SHOP);
  const { page, region, press, result } = view;
  await answer(view, { stock: "many" });
  await page.getByRole("alert").getByText("Line 1 of stock").waitFor();
  await press("Cancel");
  await answer(view, { stock: ["by hand"], order: "Ordered." });
  await press("Run");
  const dialog = page.getByRole("dialog", { name: "Answer as stock" });
  assert.match(await dialog.textContent(), /\{"item":"hello"\}.*Its type is Int/);
  await dialog.getByRole("textbox").fill("many");
  await press("Reply");
  assert.match(await dialog.getByRole("textbox").evaluate((it) => it.validationMessage), /many/);
  await dialog.getByRole("textbox").fill("4");
  await press("Reply");
  assert.equal(await result(), "Ordered.");

  await press("Run");
  await press("Make it fail");
  await region("Result").getByText("tool_failed").waitFor();
});

test("a tool is called over HTTP, and a fork warns before it repeats the call", async (t) => {
  const { origin, calls } = await serveTools(t, (path, response) =>
    response.end(path === "/stock" ? "4" : "<b>Done</b>"),
  );
  const view = await openDebugger(t, SHOP, "tea");
  const { page, region, press, result } = view;
  await answer(view, { stock: ["over HTTP", "stock"] });
  await page.getByRole("alert").getByText("must start with").waitFor();
  await press("Cancel");
  await answer(view, {
    stock: ["over HTTP", `${origin}/stock`],
    order: ["over HTTP", `${origin}/order`],
  });
  await page.getByText("2 real tools").waitFor();
  await press("Run");
  assert.equal(await result(), "<b>Done</b>");
  assert.doesNotMatch(await region("Result").textContent(), /mock/);

  await fork(view, 0);
  await page.getByRole("alert").getByText("It may repeat order").waitFor();
  await page.getByLabel("Your reply").fill("9");
  await press("Fork and run");
  await region("Result").getByText("A reply was edited").waitFor();
  assert.deepEqual(
    calls.map(({ path, body }) => [path, body]),
    [
      ["/stock", { item: "tea" }],
      ["/order", 5],
      ["/order", 10],
    ],
  );
  assert.equal(new Set(calls.map(({ key }) => key)).size, 3);
});

test("a tool's address is not stored or shared, and no other program gets it", async (t) => {
  const { origin, calls } = await serveTools(t, (_, response) => response.end("1"));
  const view = await openDebugger(t, SHOP);
  const { page, region, press, result } = view;
  const wire = () => answer(view, { stock: ["over HTTP", `${origin}/stock`] });
  await wire();
  await press("Run");
  await result();
  assert(!JSON.stringify(await page.context().storageState()).includes(`${origin}/stock`));
  await press("Share");
  const link = await page.getByRole("dialog").getByRole("textbox").inputValue();
  await page.keyboard.press("Escape");

  const file = { name: "other.rdx", mimeType: "text/plain", buffer: Buffer.from(SHOP) };
  await page.getByLabel("Open files").setInputFiles(file);
  await page.getByText("1 real tool").waitFor({ state: "detached" });
  await wire();
  await page.goto(link);
  await page.getByText("1 real tool").waitFor({ state: "detached" });
  await region("Result").waitFor();
  await press("Run");
  await region("Result").getByText("The mock answered for a tool").waitFor();
  assert.equal(calls.length, 1);
});

test("a tool's HTTP error is named, and a lost answer leaves the call in doubt", async (t) => {
  const { origin, calls } = await serveTools(t, (path, response) => {
    if (path === "/lost") return response.destroy();
    if (path === "/moved") return response.writeHead(307, { location: "/elsewhere" }).end();
    response.writeHead(503).end("Out of order");
  });
  const view = await openDebugger(t, SHOP);
  for (const [path, expected] of [
    ["/down", /order failed: it answered 503: "Out of order"/],
    ["/moved", /may or may not have acted.*redirect/],
    ["/lost", /may or may not have acted.*CORS/],
  ]) {
    await answer(view, { order: ["over HTTP", origin + path] });
    await view.press("Run");
    assert.match(await view.region("Result").textContent(), expected);
  }
  assert.deepEqual([...new Set(calls.map(({ path }) => path))], ["/down", "/moved", "/lost"]);
});

test("a journal that ends early can be continued", async (t) => {
  const { page, region, press, stepTo, result } = await openDebugger(t, DESK);
  await stepTo("C-Reply");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Save journal")]);
  await page.getByLabel("Open journal").setInputFiles(await download.path());
  await region("Result").getByText("The recorded replies end here").waitFor();
  await press("Continue from here");
  assert.match(await result(), /Mock reply|guard/);
});

test("an endless run can be forked, and the fork paused", async (t) => {
  const view = await openDebugger(t, "agent a {}\nlet main = a >> Loop(Id, \\x. false, infinity)");
  const { page, press, cursor } = view;
  await press("Next action");
  await view.stepTo("C-Reply");
  await fork(view, 0);
  await press("Fork and run");
  await press("Pause");
  assert((await cursor()) < 10_000_000);
  await page.getByText("edited", { exact: true }).waitFor();
});
