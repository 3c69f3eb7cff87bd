// Whatever a host misspells is refused by name, before anything is called.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as api from "redexa";
import { echo, recorded } from "./support/host.mjs";
import { redexa, scratch } from "./support/process.mjs";

const { build, check, compile, mock, resume } = api;
const SOURCE = `secret token
  tool send_mail: { text: Str, key: Secret } -> Unit
  agent draft {}
  agent spare {}
  flow main(x: Str) = send_mail({ text: approve(draft(x)), key: token })`;
const program = compile(SOURCE);
const host = { model: mock(), tools: { send_mail() {} }, secrets: { token: "hunter2" } };

test("a misspelt agent, tool or secret is named, with the name that was meant", async () => {
  for (const [options, message] of [
    [{ model: mock({ replies: { darft: "Hi" } }) }, /`darft`.*did you mean `draft`/],
    [{ model: mock({ replies: { writer: "Hi" } }) }, /`writer`.*choose from draft$/],
    [{ tools: { sendMail() {} } }, /no tool `sendMail`; did you mean `send_mail`/],
    [{ tools: { sendMail() {} }, mockTools: true }, /no tool `sendMail`/],
    [
      { secrets: { tokne: "hunter2" } },
      /^the program has no secret `tokne`; did you mean `token`\?$/,
    ],
  ]) {
    await assert.rejects(program.run("x", { ...host, ...options }), { kind: "usage", message });
  }
});

test("a host may have more than a program needs", async () => {
  for (const options of [
    { model: mock({ replies: { draft: "Hi", other: "Hi" } }) },
    { model: mock({ replies: { spare: "Hi" } }) },
    { tools: { ...host.tools, send_mails() {} }, secrets: { ...host.secrets, tokens: "x" } },
    { tools: { search() {} }, mockTools: true },
  ]) {
    assert.equal((await program.run("x", { ...host, ...options })).status, "paused");
  }
});

test("each function refuses an option that it does not have", async () => {
  const { journal } = await program.run("x", host);
  const typo = { typo: true };
  for (const call of [
    () => program.run("x", typo),
    () => program.run("x", { ...host, budget: typo }),
    () => program.run("x", { ...host, prices: { small: typo } }),
    () => program.stream("x", typo),
    () => program.start("x", typo),
    () => compile({ files: { "a.rdx": SOURCE }, ...typo }),
    () => check(SOURCE, typo),
    () => mock(typo),
    () => resume(journal, typo),
    () => resume(journal, { ...host, answers: typo }),
    () => api.replay(journal, typo),
    () => api.fork(journal, typo),
    () => api.openai(typo),
    () => api.aiSdk({ specificationVersion: "v3" }, typo),
    () => api.traced({}, host, typo),
    () => api.mcpDeclarations({}, typo),
    () => api.toMermaid(SOURCE, typo),
    () => api.reduce("x", typo),
    () => build.tool("t", typo),
    () => build.agent("a", typo).compile(),
  ]) {
    await assert.rejects(async () => call(), {
      name: /^(Redexa|Compile)Error$/,
      message: /`typo`/,
    });
  }
});

test("an answer of the wrong form changes nothing", async () => {
  const send_mail = recorded();
  const { journal, waiting } = await program.run("x", host);
  for (const answer of ["yes", 1, { approved: true }, { result: true }, null]) {
    const options = { ...host, tools: { send_mail }, answers: { [waiting[0].id]: answer } };
    await assert.rejects(resume(journal, options), { kind: "usage" });
  }
  assert.deepEqual(send_mail.calls, []);
});

test("a resumed run refuses a setting that it would ignore", async () => {
  const priced = (modelId) => Object.assign((request) => echo(request), { modelId });
  const began = { ...host, model: priced("gpt-4o-mini"), timeout: 5 };
  const { journal } = await program.run("x", began);
  for (const same of [began, host, { ...began, model: priced("gpt-4o") }]) {
    assert.equal((await resume(journal, same)).status, "paused");
  }
  for (const change of [{ timeout: 6 }, { retries: 0 }, { schedule: "sequential" }]) {
    const message = new RegExp(`keeps the \`${Object.keys(change)}\``);
    await assert.rejects(resume(journal, { ...began, ...change }), message);
  }
  // Its calls would be charged at the cheaper model's price.
  const dearer = { ...began, model: priced("gpt-4o"), budget: { usd: 1 } };
  await assert.rejects(resume(journal, dearer), /keeps the `model`/);
});

test("the command refuses a reply for no agent, and a tool that the mock would hide", async (t) => {
  const cwd = scratch(t, {
    "a.rdx": "agent draft {}\ntool send: Str -> Str\nlet main = draft >> send",
    "tools.mjs": "export const sned = (text) => text;",
  });
  for (const [flags, message] of [
    [["--reply", "darft=Hi"], /did you mean `draft`/],
    [["--tools", "tools.mjs"], /did you mean `send`/],
  ]) {
    const { status, stderr } = await redexa(cwd, ["run", "a.rdx", "x", "--mock", ...flags]);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});
