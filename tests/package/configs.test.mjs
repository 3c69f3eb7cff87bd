// The CLI on folders of configs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLI, scratch } from "./support/process.mjs";

const CREW = {
  "my crew/agents.yaml": "writer: { role: R, goal: G, backstory: B, llm: m, colour: red }",
  "my crew/tasks.yaml": "draft: { description: 'On {topic}', expected_output: E, agent: writer }",
};

/** A folder with these files, and a function that runs the CLI in it. */
function project(t, files) {
  const cwd = scratch(t, files);
  return [
    (...words) => spawnSync(process.execPath, [CLI, ...words], { cwd, encoding: "utf8" }),
    cwd,
  ];
}

test("a folder is checked program by program, and other files are passed over", (t) => {
  const others = {
    "venv/lib/site-packages/crewai/agents.yaml": "template: { role: R }",
    "bot.yml": "{ type: simple, systemPrompt: Hi. }",
    "tsconfig.json": "{ /* */ ",
    "package.json": "{}",
  };
  const [redexa] = project(t, { ...CREW, ...others });
  const { status, stdout } = redexa("check", ".", "--json");
  assert.equal(status, 0);
  assert.deepEqual(
    JSON.parse(stdout).map(({ format }) => format),
    ["lambdagent", "crewai"],
  );
  assert.match(redexa("run", ".", "--mock").stderr, /holds 2 programs/);
});

test("a folder's check names what it skipped, adds up, and can fail on warnings", (t) => {
  const files = {
    ...CREW,
    "a.rdx": "agent main {}",
    "typo.yaml": "{ name: a, instructions: Hi. }",
  };
  const [redexa] = project(t, files);
  const { status, stdout, stderr } = redexa("check", ".");
  assert.equal(status, 0);
  assert.match(stderr, /skipped, as no agent config: typo\.yaml\n/);
  assert.match(stdout, /\n2 programs: \d+ warnings?\n$/);
  assert.equal(redexa("check", ".", "--deny-warnings").status, 1);
  assert.equal(redexa("check", "a.rdx", "--deny-warnings").status, 0);
});

test("either file of a crew brings in the other", (t) => {
  const [redexa] = project(t, CREW);
  for (const file of Object.keys(CREW)) {
    const { stdout } = redexa("run", file, '{"topic":"tea"}', "--mock", "--json");
    assert.match(JSON.parse(stdout).value, /On tea/);
    assert.match(redexa("show", file).stdout, /You are R\. B/);
  }
});

test("an include can't leave the given folder, by a path or by a link", (t) => {
  const [redexa, cwd] = project(t, {
    "other.yaml": "{ name: other, instruction: Private. }",
    "app/root.yaml":
      "{ name: root, instruction: I, sub_agents: [config_path: ../other.yaml, config_path: link.yaml] }",
  });
  symlinkSync(join(cwd, "other.yaml"), join(cwd, "app/link.yaml"));
  const errors = (path) =>
    JSON.parse(redexa("check", path, "--json").stdout).diagnostics.filter(
      ({ code }) => code === "E403",
    );
  assert.equal(errors("app").length, 2);
  assert.equal(errors("app/root.yaml").length, 2);
  assert.equal(errors(".").length, 0);
  assert.match(redexa("check", "app").stderr, /skipped: app\/link\.yaml is a link/);
});

test("--sarif places each finding, and --allow leaves one out", (t) => {
  const [redexa] = project(t, CREW);
  const results = (...words) =>
    JSON.parse(redexa("check", ".", "--sarif", ...words).stdout).runs[0].results;
  const { level, locations } = results().find(({ ruleId }) => ruleId === "L027");
  assert.equal(level, "warning");
  assert.deepEqual(locations[0].physicalLocation, {
    artifactLocation: { uri: "my%20crew/agents.yaml" },
    region: { startLine: 1, startColumn: 51, endLine: 1, endColumn: 57 },
  });
  assert.deepEqual(results("--allow", "L000,L027"), []);
});

test("a config's key stays out of its journal, which still replays", (t) => {
  const key = "sk-live-0123456789";
  const config = `type: simple\nsystemPrompt: Help.\nmodel: { name: small, apiKey: "${key}" }`;
  const [redexa, cwd] = project(t, { "agent.yaml": config });
  const ran = redexa("run", "agent.yaml", "Hi", "--mock", "--journal", "run.jsonl");
  const journal = readFileSync(join(cwd, "run.jsonl"), "utf8");
  assert.ok(journal.includes("apiKey") && !journal.includes(key));
  assert.deepEqual([ran.status, redexa("replay", "run.jsonl").stdout], [0, ran.stdout]);
});

test("a loop with no bound pauses under the mock", (t) => {
  const [redexa] = project(t, { "a.rdx": "agent a\nlet main = Loop(a, \\x. false, infinity)" });
  const { waiting, cost } = JSON.parse(redexa("run", "a.rdx", "Hi", "--mock", "--json").stdout);
  assert.deepEqual([waiting[0].reason, cost.calls], ["budget", 100]);
});

test("credentials are masked in comments, queries, arguments and files that do not parse", (t) => {
  const key = (n) => `LEAK${n}aaaaaaaaaaaaaaaaaaaa`;
  const config = `type: simple
systemPrompt: "The key ${key(0).replace("LEAK", "KEPT")} is public."
# api_key: sk-${key(1)}
model: { name: small, baseUrl: "https://models.test/v1?key=${key(2)}", password: LEAK3pw }
server:
  url: https://tools.test/mcp?a=1&access_token=${key(4)}
  headers: { Ocp-Apim-Subscription-Key: ${key(5)}, X-Auth: Bearer ${key(6)} }
  env: { OPENAI_KEY: sk-${key(7)}, DB_PASS: ${key(8)} }
  args: ["--api-key", "${key(9)}", "--password", "LEAKword"]
  # 密钥 sk-LEAK0123456789
`;
  const [redexa] = project(t, {
    "a.yaml": config,
    "b.yaml": `type: simple\napi_key: "${key(1)}\n`,
  });
  const broken = redexa("check", "b.yaml").stdout;
  assert.match(broken, /api_key: "xxxx/);
  const { journal } = JSON.parse(redexa("run", "a.yaml", "Hi", "--mock", "--json").stdout);
  assert.match(journal, /KEPT0/);
  assert.doesNotMatch(journal + broken + redexa("check", "a.yaml").stdout, /LEAK/);
});

test("no finding prints a credential, and masking one changes nothing else", (t) => {
  const config = `type: simple
systemPrompt: Help.
model: { name: small, api_key: sk-live-0123456789, token: "hf_0123456789" }
database: "postgres://ada:hunter2hunter2@db/x"
password: systemPrompt
`;
  const [redexa] = project(t, {
    "a.yaml": config,
    "b.yaml": config.replace("small", "small, temperature: hot"),
  });
  for (const words of [
    ["check", "."],
    ["run", "b.yaml", "--mock"],
    ["show", "b.yaml"],
  ]) {
    const { stdout, stderr } = redexa(...words);
    assert.match(stdout + stderr, /xx-xxxx-xxxxxxxxxx/);
    assert.doesNotMatch(stdout + stderr, /0123456789|hunter2/);
  }
  const ran = redexa("run", "a.yaml", "Hi", "--mock", "--journal", "run.jsonl");
  assert.deepEqual([ran.status, redexa("replay", "run.jsonl").stdout], [0, ran.stdout]);
});
